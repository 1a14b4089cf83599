/* Which model a session talks to, and where. */
#include "base/text.h"
#include "engine/config/draft.h"
#include "engine/model/provider.h"

static bool
at(struct message *why, const char *where)
{
	str_set(&why->where, where);
	return false;
}

/* ${NAME} is expanded only for the provider in use, so the others' keys need not be set. */
static bool
expand(char **to, const struct sourced *from, const struct strv *env, struct message *why)
{
	struct buf out = {0};
	const char *text = str_or(from->value, ""), *open, *close;
	bool ok = true;

	while (ok && (open = strstr(text, "${")) != NULL && (close = strchr(open, '}')) != NULL) {
		char *name = xstrndup(open + 2, (size_t)(close - open - 2));

		buf_add(&out, text, (size_t)(open - text));
		buf_adds(&out, env_get(env, name));
		if (env_get(env, name) == NULL)
			ok = message_set(why, N_("the environment variable %s is not set"), name);
		text = close + 1;
		free(name);
	}
	buf_adds(&out, text);
	*to = text_summary(buf_str(&out), SIZE_MAX); /* nothing that could end a header line */
	buf_free(&out);
	return ok || at(why, from->where);
}

static void
override(struct sourced *setting, const struct strv *env, const char *name)
{
	if (env_get(env, name) != NULL) {
		free(setting->value);
		setting->value = xasprintf("${%s}", name);
		str_set(&setting->where, name);
	}
}

static bool
resolve(struct config *config, const struct provider_draft *provider, const char *model,
        struct message *why)
{
	struct endpoint *endpoint = &config->endpoint;
	char *protocol = NULL;
	bool ok = expand(&protocol, &provider->protocol, &config->env, why) &&
	          expand(&endpoint->base_url, &provider->base_url, &config->env, why) &&
	          expand(&endpoint->api_key, &provider->api_key, &config->env, why);

	if (ok && (endpoint->provider = provider_find(str_or(protocol, "openai"))) == NULL) {
		message_set(
			why,
			N_("this version of tiller does not speak the protocol \"%s\"; use \"openai\""),
			protocol);
		ok = at(why, provider->protocol.where);
	}
	if (ok && strncasecmp(endpoint->base_url, "http://", 7) != 0 &&
	    strncasecmp(endpoint->base_url, "https://", 8) != 0) {
		message_set(
			why,
			N_("the provider needs a base URL that starts with http:// or https://"));
		ok = at(why, str_or(provider->base_url.where, provider->where));
	}
	endpoint->model = text_summary(model, SIZE_MAX);
	VEC_EACH (known, &provider->models)
		if (str_eq(known->name, model))
			endpoint->context_window = known->context_window;
	free(protocol);
	return ok;
}

/* The provider that *model starts with, which is then taken off it; or NULL. */
static struct provider_draft *
by_prefix(struct draft *draft, const char **model)
{
	size_t len = strcspn(*model, "/");

	VEC_EACH (provider, &draft->providers)
		if ((*model)[len] == '/' && strlen(provider->name) == len &&
		    strncasecmp(provider->name, *model, len) == 0) {
			*model += len + 1;
			return provider;
		}
	return NULL;
}

static struct provider_draft *
by_model(struct draft *draft, const char *model)
{
	VEC_EACH (provider, &draft->providers)
		VEC_EACH (known, &provider->models)
			if (str_eq(known->name, model))
				return provider;
	return draft->providers.len == 1 ? draft->providers.items : NULL;
}

bool
endpoint_choose(struct draft *draft, const char *flag, struct message *why)
{
	const struct strv *env = &draft->config->env;
	const char *from_env = env_get(env, "TILLER_MODEL"), *url = env_get(env, "TILLER_BASE_URL");
	const char *model = str_or(flag, str_or(from_env, draft->model.value));
	const char *where = !str_empty(flag)   ? "--model"
	                    : from_env != NULL ? "TILLER_MODEL"
	                                       : draft->model.where;
	struct provider_draft *provider = NULL;

	if (str_empty(model))
		return url == NULL ||
		       message_set(
			       why,
			       N_("TILLER_BASE_URL is set but no model is named; set TILLER_MODEL too"));
	/* Beside TILLER_BASE_URL, a slash in TILLER_MODEL is part of the model's name. */
	if (url == NULL || model != from_env)
		provider = by_prefix(draft, &model);
	if (provider != NULL && url != NULL && !str_empty(flag))
		return resolve(draft->config, provider, model, why);
	if (url != NULL)
		provider = VEC_PUSH(&draft->providers);
	if (provider == NULL && (provider = by_model(draft, model)) == NULL) {
		message_set(
			why,
			N_("no provider is known for the model \"%s\"; write PROVIDER/MODEL with a provider from config.json, or set TILLER_BASE_URL"),
			model);
		return at(why, where);
	}
	override(&provider->base_url, env, "TILLER_BASE_URL");
	override(&provider->api_key, env, "TILLER_API_KEY");
	override(&provider->protocol, env, "TILLER_PROTOCOL");
	return resolve(draft->config, provider, model, why);
}
