/*
 * The conversation as the model sees it, in no provider's format. It is derived from the log alone
 * and only grows at the end, so that a server's prompt cache stays good. Pure.
 */
#ifndef ENGINE_MODEL_HISTORY_H
#define ENGINE_MODEL_HISTORY_H

#include "protocol/event.h"

/* The events that a history is made from. */
#define HISTORY_EVENTS \
	(EVENT_BIT(EVENT_EPOCH) | EVENT_BIT(EVENT_USER) | EVENT_BIT(EVENT_DELIVER) | \
	 EVENT_BIT(EVENT_REPLY) | EVENT_BIT(EVENT_RESULT) | EVENT_BIT(EVENT_WITHDRAW) | \
	 EVENT_BIT(EVENT_ASIDE))

enum role { ROLE_USER, ROLE_ASSISTANT, ROLE_TOOL };

struct utterance {
	enum role role;
	char *text; /* never blank; NULL for an assistant that only made calls */
	char *thinking, *thinking_field;
	call_list calls;
	char *call_id; /* for ROLE_TOOL */
};

struct undelivered {
	int64_t seq;
	char *text;
};

/* All zeroes is an empty history. */
struct history {
	int64_t seq;                             /* of the last event applied */
	char *protocol, *model, *prompt, *tools; /* of the current epoch; NULL before the first */
	VEC(struct utterance) utterances;

	VEC(struct undelivered) queued; /* what has been said since the last delivery */
	VEC(const char *) unanswered;   /* ids of the last reply's calls */

	/* A provider's encoding of the first `encoded_count` utterances; an epoch empties it. */
	struct buf encoded;
	size_t encoded_count;
};

void history_apply(struct history *history, const struct event *event);

/* Makes sure that every call has exactly one result, whatever the log says. */
void history_seal(struct history *history);

bool history_has_call(const struct history *history, const char *id);
void history_free(struct history *history);

/* What the model is told of a call that has no output of its own to show. */
const char *history_outcome_text(enum outcome outcome);

#endif
