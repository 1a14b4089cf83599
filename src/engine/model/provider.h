/*
 * A way to ask a model. The loop knows nothing of any protocol but this.
 */
#ifndef ENGINE_MODEL_PROVIDER_H
#define ENGINE_MODEL_PROVIDER_H

#include "engine/config/config.h"
#include "engine/model/history.h"
#include "engine/model/reply.h"
#include "engine/net/http.h"

/* One request, made on the turn's thread. */
struct exchange {
	const struct config *config;
	struct history *history;
	struct http *http;
	const struct flag *cancel;
	int attempt; /* how many requests have just failed */
	struct reply reply;

	/*
	 * The provider calls this when the reply has grown, and at least twice a second. It returns
	 * whether there was anything new to show.
	 */
	bool (*progress)(struct exchange *exchange);
};

struct provider {
	const char *protocol;
	bool scripted; /* no model is behind it, and the screen must say so */

	/* Fills in the reply, or its fault, and returns promptly once cancelled. */
	void (*ask)(struct exchange *exchange);
};

extern const struct provider openai_provider, demo_provider;

const struct provider *provider_find(const char *protocol);

#endif
