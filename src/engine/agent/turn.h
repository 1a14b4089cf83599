/*
 * The agent's loop, on a thread of its own: ask the model, run its calls, and again, until it has
 * nothing more to call. These functions are for the main thread.
 */
#ifndef ENGINE_AGENT_TURN_H
#define ENGINE_AGENT_TURN_H

#include "engine/session.h"

#define MESSAGE_MAX (8 << 20)

/* Stores a message, which starts a turn or steers the running one. id may be NULL. */
bool turn_submit(struct session *session, const char *text, const char *id, struct message *why);

/* Goes on after a stop, a failure or a crash. */
bool turn_resume(struct session *session, struct message *why);

/* Returns at once, and says whether there was a turn to stop. Queued messages stay queued. */
bool turn_stop(struct session *session);

#endif
