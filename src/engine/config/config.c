#include "base/file.h"
#include "base/path.h"
#include "engine/config/draft.h"
#include "engine/model/provider.h"
#include "engine/store/store.h"
#include "protocol/places.h"

#define FILE_MAX (1 << 20)

static char *
find_root(const char *dir)
{
	char *at = xstrdup(dir);

	while (!str_eq(at, "/") && !str_eq(at, ".")) {
		char *git = xasprintf("%s/.git", at), *own = xasprintf("%s/.tiller", at), *parent;
		bool found = path_exists(git) || path_exists(own);

		free(git);
		free(own);
		if (found)
			return at;
		parent = path_parent(at);
		free(at);
		at = parent;
	}
	free(at);
	return xstrdup(dir);
}

static bool
load_file(struct draft *draft, const char *path, struct message *why)
{
	struct buf text = {0};
	struct layer layer = {
		.path = path, .text = &text, .base = draft->config->dir, .trusted = true};
	bool ok = file_read_text(path, FILE_MAX, &text, why) && settings_apply(draft, &layer, why);

	buf_free(&text);
	return ok;
}

static bool
load_project(struct draft *draft, const char *path, struct store *trust, struct message *why)
{
	struct config *config = draft->config;
	struct buf text = {0};
	struct layer layer = {.path = path, .text = &text, .base = config->root, .project = true};
	bool ok = file_read_text(path, FILE_MAX, &text, why);

	if (ok) {
		config->project_path = xstrdup(path);
		config->project_text = xstrdup(buf_str(&text));
		layer.trusted = config->project_trusted =
			store_is_trusted(trust, path, buf_str(&text));
		ok = settings_apply(draft, &layer, why);
	}
	buf_free(&text);
	return ok;
}

/* A file that cannot even be looked at may still hold deny rules, so only "not there" will do. */
static bool
is_absent(const char *path)
{
	return !path_exists(path) && (errno == ENOENT || errno == ENOTDIR);
}

static bool
load_files(struct draft *draft, const char *named, struct store *trust, struct message *why)
{
	char *user = xasprintf("%s/config.json", draft->config->user_dir);
	char *project = xasprintf("%s/.tiller/config.json", draft->config->root);
	bool ok = is_absent(user) || load_file(draft, user, why);

	if (ok && !is_absent(project) && !str_eq(project, user))
		ok = load_project(draft, project, trust, why);
	if (ok && named != NULL)
		ok = load_file(draft, named, why);
	free(user);
	free(project);
	return ok;
}

/* The tour depends on nothing that the user has set up. */
static bool
load_demo(struct draft *draft, struct message *why)
{
	char *path = place_shipped("demo/config.json");
	bool ok = load_file(draft, path, why);

	draft->config->endpoint.provider = &demo_provider;
	draft->config->endpoint.model = xstrdup("demo");
	free(path);
	return ok;
}

static void
sourced_free(struct sourced *s)
{
	free(s->value);
	free(s->where);
}

static void
draft_free(struct draft *draft)
{
	VEC_EACH (provider, &draft->providers) {
		VEC_EACH (model, &provider->models)
			free(model->name);
		VEC_FREE(&provider->models);
		sourced_free(&provider->protocol);
		sourced_free(&provider->base_url);
		sourced_free(&provider->api_key);
		free(provider->name);
		free(provider->where);
	}
	VEC_FREE(&draft->providers);
	sourced_free(&draft->model);
}

static bool
set_mode(struct config *config, const char *name, struct message *why)
{
	int mode = str_index(mode_names, name);

	if (mode < 0)
		return message_set(
			why,
			N_("there is no permission mode \"%s\"; use default, plan, auto or bypass"),
			name);
	config->policy.mode = (enum mode)mode;
	return true;
}

struct config *
config_load(const char *dir, const struct options *options, const struct strv *env,
            struct store *trust, struct message *why)
{
	struct config *config = xcalloc(1, sizeof *config);
	struct draft draft = {.config = config};
	bool ok;

	atomic_init(&config->references, 1);
	strv_extend(&config->env, env);
	config->dir = xstrdup(dir);
	config->root = find_root(dir);
	config->user_dir = place_config(env);
	config->debug = options->debug;
	config->policy.workspace = path_resolve(dir);
	config->policy.home = xstrdup(env_get(env, "HOME"));
	settings_default(config);

	if (options->demo)
		ok = load_demo(&draft, why);
	else
		ok = load_files(&draft, str_or(options->config, env_get(env, "TILLER_CONFIG")),
		                trust, why) &&
		     endpoint_choose(&draft, options->model, why);
	ok = ok && (options->mode == NULL || set_mode(config, options->mode, why));
	draft_free(&draft);
	if (ok)
		return config;
	config_unref(config);
	return NULL;
}

bool
config_check_model(const struct config *config, struct message *why)
{
	return config->endpoint.provider != NULL ||
	       message_set(
		       why,
		       N_("No model is configured. Set TILLER_BASE_URL, TILLER_MODEL and TILLER_API_KEY, or write %s/config.json as \"man tiller-config\" shows. \"tiller --demo\" is a tour that needs neither."),
		       config->user_dir);
}

struct config *
config_ref(struct config *config)
{
	atomic_fetch_add(&config->references, 1);
	return config;
}

void
config_unref(struct config *config)
{
	if (config == NULL || atomic_fetch_sub(&config->references, 1) > 1)
		return;
	strv_free(&config->env);
	free(config->dir);
	free(config->root);
	free(config->user_dir);
	free(config->endpoint.model);
	free(config->endpoint.base_url);
	free(config->endpoint.api_key);
	policy_free(&config->policy);
	free(config->project_path);
	free(config->project_text);
	record_free_list(&message_schema, &config->warnings);
	free(config);
}
