/*
 * One request to the model: streamed to the session's clients, and stored however it ends.
 */
#ifndef ENGINE_AGENT_ASK_H
#define ENGINE_AGENT_ASK_H

#include "engine/model/reply.h"
#include "engine/session.h"

/*
 * On the turn's thread; `attempt` counts the failures just before. Returns OUTCOME_OK, _FAILED with
 * reply->fault, _INTERRUPTED or _DROPPED. The caller frees the reply.
 */
enum outcome ask_model(struct session *session, const struct config *config, int attempt,
                       struct reply *reply);

#endif
