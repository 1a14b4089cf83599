/*
 * A call waiting for the user's word, for as long as that takes and whether or not anyone watches.
 */
#ifndef ENGINE_AGENT_APPROVAL_H
#define ENGINE_AGENT_APPROVAL_H

#include "engine/session.h"

/*
 * On the turn's thread. Returns OUTCOME_OK, OUTCOME_REFUSED with the user's reason (if any) in a
 * new *reason, or OUTCOME_NOT_RUN if a stop or an edit withdrew the question.
 */
enum outcome approval_ask(struct session *session, const struct event *question, char **reason);

/* Fills an empty event with the question that waits, if one does. */
void approval_copy(struct session *session, struct event *question);

/* With a NULL id, answers whichever call waits. */
bool approval_answer(struct session *session, const char *id, bool allow, const char *reason,
                     struct message *why);

#endif
