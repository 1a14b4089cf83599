/*
 * The agent's loop, on a thread of its own: ask the model, run its calls, and again, until it has
 * nothing more to call. These functions are for the main thread.
 */
#ifndef ENGINE_AGENT_TURN_H
#define ENGINE_AGENT_TURN_H

#include "engine/session.h"

/*
 * Stores a message, which starts a turn or steers the running one. The aside goes with it to the
 * model, but is not shown as the user's words. It and id may be NULL.
 */
bool turn_submit(struct session *session, const char *text, const char *aside, const char *id,
                 struct message *why);

/* Goes on after a stop, a failure or a crash. */
bool turn_resume(struct session *session, struct message *why);

/* Returns at once, and says whether there was a turn to stop. Queued messages stay queued. */
bool turn_stop(struct session *session);

#endif
