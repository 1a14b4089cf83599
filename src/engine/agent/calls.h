/*
 * The calls of one reply, in order: each is checked, judged, stored, run, and answered exactly
 * once.
 */
#ifndef ENGINE_AGENT_CALLS_H
#define ENGINE_AGENT_CALLS_H

#include "engine/session.h"

/* On the turn's thread. */
void calls_run(struct session *session, const call_list *calls);

#endif
