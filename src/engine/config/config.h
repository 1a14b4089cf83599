/*
 * Everything that a session runs under: its environment, and the settings from the files, the
 * environment and the flags. A config never changes once loaded; a session swaps in a new one.
 */
#ifndef ENGINE_CONFIG_CONFIG_H
#define ENGINE_CONFIG_CONFIG_H

#include <stdatomic.h>

#include "engine/policy/policy.h"
#include "protocol/request.h"

struct store;

/* The model that was chosen, and how to reach it. */
struct endpoint {
	const struct provider *provider; /* NULL if no model is configured */
	char *model, *base_url, *api_key;
	int64_t context_window; /* 0 if unknown */
};

struct config {
	atomic_int references;
	struct strv env;
	char *dir;      /* the session's */
	char *root;     /* of its project */
	char *user_dir; /* the user's configuration directory */
	struct endpoint endpoint;
	struct policy policy;
	int64_t output_limit, tool_timeout;
	int64_t retries, connect_timeout, idle_timeout;
	int64_t keep_days;
	bool debug;

	char *project_path, *project_text; /* the project's file; NULL without one */
	bool project_trusted;
	VEC(struct message) warnings;
};

/* Any mistake in any file fails the whole load: nothing ever runs under weaker rules. */
struct config *config_load(const char *dir, const struct options *options, const struct strv *env,
                           struct store *trust, struct message *why);

/* Fails, saying how to set one, if no model is configured. */
bool config_check_model(const struct config *config, struct message *why);

/* Any thread may hold a reference. */
struct config *config_ref(struct config *config);
void config_unref(struct config *config);

#endif
