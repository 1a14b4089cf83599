#include "engine/model/history.h"

const char *
history_outcome_text(enum outcome outcome)
{
	switch (outcome) {
	case OUTCOME_INTERRUPTED:
		return "[interrupted before it finished]";
	case OUTCOME_NOT_RUN:
		return "[not run]";
	case OUTCOME_UNKNOWN:
		return "[outcome unknown: tiller stopped while this call was running. Check what it did before you repeat it.]";
	default:
		return "(no output)";
	}
}

static void
answer(struct history *history, const char *id, const char *text)
{
	for (size_t i = 0; i < history->unanswered.len; i++)
		if (str_eq(history->unanswered.items[i], id)) {
			*VEC_PUSH(&history->utterances) = (struct utterance){
				.role = ROLE_TOOL, .text = xstrdup(text), .call_id = xstrdup(id)};
			VEC_REMOVE(&history->unanswered, i);
			return;
		}
}

void
history_seal(struct history *history)
{
	while (history->unanswered.len > 0)
		answer(history, history->unanswered.items[0],
		       history_outcome_text(OUTCOME_UNKNOWN));
}

static void
add_reply(struct history *history, const struct event *event)
{
	bool whole = event->outcome == OUTCOME_OK, said = !str_blank(event->text);
	struct utterance *reply;

	if (!(whole || event->outcome == OUTCOME_INTERRUPTED) || (!said && event->calls.len == 0))
		return;
	history_seal(history);
	reply = VEC_PUSH(&history->utterances);
	reply->role = ROLE_ASSISTANT;
	reply->text = said ? xstrdup(event->text) : NULL;
	if (event->name != NULL) {
		reply->thinking = xstrdup(event->thinking);
		reply->thinking_field = xstrdup(event->name);
	}
	VEC_EACH (call, &event->calls) {
		record_copy(&call_schema, VEC_PUSH(&reply->calls), call);
		*VEC_PUSH(&history->unanswered) = VEC_LAST(&reply->calls)->id;
	}
}

static void
queue(struct history *history, const char *text)
{
	if (!str_blank(text))
		*VEC_PUSH(&history->queued) = (struct undelivered){history->seq, xstrdup(text)};
}

static void
withdraw(struct history *history, int64_t seq)
{
	for (size_t i = history->queued.len; i-- > 0;)
		if (history->queued.items[i].seq == seq) {
			free(history->queued.items[i].text);
			VEC_REMOVE(&history->queued, i);
		}
}

/* Some chat templates insist that roles alternate, and to merge would change what was sent. */
static void
deliver(struct history *history)
{
	struct buf text = {0};

	VEC_EACH (part, &history->queued) {
		buf_separate(&text, "\n\n");
		buf_adds(&text, part->text);
		free(part->text);
	}
	VEC_FREE(&history->queued);
	history_seal(history);
	if (history->utterances.len > 0 && VEC_LAST(&history->utterances)->role == ROLE_USER)
		*VEC_PUSH(&history->utterances) = (struct utterance){
			.role = ROLE_ASSISTANT, .text = xstrdup("[interrupted]")};
	*VEC_PUSH(&history->utterances) =
		(struct utterance){.role = ROLE_USER, .text = buf_detach(&text)};
}

static void
open_epoch(struct history *history, const struct event *event)
{
	str_set(&history->protocol, event->name);
	str_set(&history->model, event->model);
	str_set(&history->prompt, event->text);
	str_set(&history->tools, event->detail);
	VEC_EACH (utterance, &history->utterances) /* another model's thinking may be refused */
		str_set(&utterance->thinking_field, NULL);
	buf_free(&history->encoded);
	history->encoded_count = 0;
}

void
history_apply(struct history *history, const struct event *event)
{
	history->seq = event->seq;
	if (event->type == EVENT_EPOCH)
		open_epoch(history, event);
	if (event->type == EVENT_WITHDRAW)
		withdraw(history, event->of);
	if (event->type == EVENT_USER || event->type == EVENT_ASIDE || event->type == EVENT_DELIVER)
		queue(history, event->text);
	if (event->type == EVENT_USER)
		queue(history, event->detail);
	if (event->type == EVENT_DELIVER && history->queued.len > 0)
		deliver(history);
	if (event->type == EVENT_REPLY)
		add_reply(history, event);
	if (event->type == EVENT_RESULT)
		answer(history, event->id,
		       str_blank(event->text) ? history_outcome_text(event->outcome) : event->text);
}

bool
history_has_call(const struct history *history, const char *id)
{
	VEC_EACH (utterance, &history->utterances)
		if (utterance->call_id != NULL && strcmp(utterance->call_id, id) == 0)
			return true;
	return false;
}

void
history_free(struct history *history)
{
	VEC_EACH (utterance, &history->utterances) {
		free(utterance->text);
		free(utterance->thinking);
		free(utterance->thinking_field);
		free(utterance->call_id);
		record_free_list(&call_schema, &utterance->calls);
	}
	VEC_FREE(&history->utterances);
	VEC_FREE(&history->unanswered);
	VEC_EACH (part, &history->queued)
		free(part->text);
	VEC_FREE(&history->queued);
	buf_free(&history->encoded);
	free(history->protocol);
	free(history->model);
	free(history->prompt);
	free(history->tools);
}
