/*
 * A config while it is being loaded. Private to engine/config/.
 */
#ifndef ENGINE_CONFIG_DRAFT_H
#define ENGINE_CONFIG_DRAFT_H

#include "engine/config/config.h"

/* A string, and the place that it came from for when it turns out to be wrong. */
struct sourced {
	char *value, *where;
};

struct model_draft {
	char *name;
	int64_t context_window;
};

struct provider_draft {
	char *name, *where;
	struct sourced protocol, base_url, api_key;
	VEC(struct model_draft) models;
};

struct draft {
	struct config *config;
	struct sourced model;
	VEC(struct provider_draft) providers;
};

struct layer {
	const char *path;
	const struct buf *text;
	const char *base; /* of the relative paths in its rules */
	bool project;
	bool trusted;
};

/* settings.c */
void settings_default(struct config *config);
bool settings_apply(struct draft *draft, const struct layer *layer, struct message *why);

/* endpoint.c: chooses the model from the files, the environment and `flag`. */
bool endpoint_choose(struct draft *draft, const char *flag, struct message *why);

#endif
