/*
 * The files that a user names with @, read as read_file would read them.
 */
#ifndef ENGINE_CONTEXT_ATTACH_H
#define ENGINE_CONTEXT_ATTACH_H

#include "engine/session.h"

/*
 * Adds the files among `names` to a message: their text to detail, and their names to `attached`.
 * A name that is no file is only a word. One that the rules deny is an error. Those that they would
 * ask about are not read but listed in `guarded`, unless that is NULL because the user has agreed.
 */
bool attach_files(struct session *session, const struct strv *names, struct buf *detail,
                  struct strv *attached, struct buf *guarded, struct message *why);

#endif
