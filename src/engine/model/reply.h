/*
 * A model's reply, put together from the pieces of a stream whatever the server's habits. Pure.
 * All zeroes is an empty reply.
 */
#ifndef ENGINE_MODEL_REPLY_H
#define ENGINE_MODEL_REPLY_H

#include "protocol/event.h"

#define REPLY_NO_INDEX (-1)

struct call_draft {
	char *id;
	int64_t index;
	struct buf name, arguments;
};

struct reply {
	/* These only grow until reply_finish(), so the new part can be shown as it comes. */
	struct buf text, thinking;
	const char *thinking_field; /* static: where the server put thinking, and wants it back */
	call_list calls;            /* after reply_finish(); an id may be empty */
	int64_t input_tokens, output_tokens;
	bool ended;     /* the server said that this is all */
	bool truncated; /* by the output limit */
	bool filtered;  /* ... or rather by the provider's censor */

	struct message fault; /* set if the request failed */
	bool passing;         /* trying again may help */
	int64_t retry_after;  /* seconds, if the server said */

	/* Private. */
	VEC(struct call_draft) drafts;
	enum { TAGS_UNDECIDED, TAGS_INSIDE, TAGS_OVER } tags;
	struct buf held; /* text that may turn out to be part of a <think> tag */
};

void reply_add_text(struct reply *reply, const char *text, size_t len);

/* Any of the strings may be NULL. */
void reply_add_call(struct reply *reply, const char *id, int64_t index, const char *name,
                    const char *arguments);

void reply_finish(struct reply *reply);
void reply_free(struct reply *reply);

#endif
