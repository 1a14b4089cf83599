/*
 * The files that a user names with @: finding them, and reading them as read_file would.
 */
#ifndef ENGINE_CONTEXT_ATTACH_H
#define ENGINE_CONTEXT_ATTACH_H

#include "engine/session.h"

/*
 * Adds the files among `names` to a message: their text to detail, and their names to `attached`.
 * A name that is no file is only a word. One that the rules deny is an error. One that they would
 * ask about is left out and sets `question`, unless that is NULL because the user has agreed.
 */
bool attach_files(struct session *session, const struct strv *names, struct buf *detail,
                  struct strv *attached, struct message *question, struct message *why);

/* Starts looking for files whose names match; the session's clients get a `files` event. */
bool attach_find(struct session *session, const char *query, struct message *why);

#endif
