#include "engine/agent/approval.h"

enum outcome
approval_ask(struct session *s, const struct event *question, char **reason)
{
	enum outcome outcome;

	pthread_mutex_lock(&s->mutex);
	record_copy(&event_schema, &s->question, question);
	s->answer = OUTCOME_NONE;
	if (!flag_raised(&s->drop) && session_record_locked(s, &s->question, 1, NULL)) {
		session_set_state_locked(s, SESSION_WAITING);
		while (s->answer == OUTCOME_NONE && !flag_raised(&s->drop))
			pthread_cond_wait(&s->changed, &s->mutex);
		session_set_state_locked(s, SESSION_RUNNING);
	}
	outcome = s->answer != OUTCOME_NONE ? s->answer : OUTCOME_NOT_RUN;
	*reason = s->answer_reason;
	s->answer_reason = NULL;
	record_free(&event_schema, &s->question);
	pthread_mutex_unlock(&s->mutex);
	return outcome;
}

void
approval_copy(struct session *s, struct event *question)
{
	pthread_mutex_lock(&s->mutex);
	record_copy(&event_schema, question, &s->question);
	pthread_mutex_unlock(&s->mutex);
}

bool
approval_answer(struct session *s, const char *id, bool allow, const char *reason,
                struct message *why)
{
	struct event event = {.type = EVENT_ANSWER,
	                      .outcome = allow ? OUTCOME_OK : OUTCOME_REFUSED,
	                      .text = str_or(reason, NULL)};
	bool ok;

	pthread_mutex_lock(&s->mutex);
	event.id = s->question.id;
	if (event.id == NULL || s->answer != OUTCOME_NONE || flag_raised(&s->drop))
		ok = message_set(why, N_("nothing is waiting for approval"));
	else if (id != NULL && !str_eq(id, event.id))
		ok = message_set(
			why, N_("that call has been answered already, and another one is waiting"));
	else if ((ok = session_record_locked(s, &event, 1, why))) {
		s->answer = event.outcome;
		s->answer_reason = xstrdup(event.text);
		pthread_cond_broadcast(&s->changed);
	}
	pthread_mutex_unlock(&s->mutex);
	return ok;
}
