/*
 * The names of a project's files, for completing an @.
 */
#ifndef ENGINE_CONTEXT_FILES_H
#define ENGINE_CONTEXT_FILES_H

#include "engine/session.h"

/* Starts looking for those that match; the session's clients get a `files` event. */
bool files_find(struct session *session, const char *query, struct message *why);

#endif
