/* The table of settings, and one file read against it. */
#include "base/jsonc.h"
#include "base/text.h"
#include "engine/config/draft.h"
#include "engine/policy/rule.h"
#include "engine/tools/tool.h"

/* Which files may hold a setting. */
enum reach { TRUSTED_FILES, ANY_FILE, USER_FILES };

struct reading {
	struct draft *draft;
	const struct layer *layer;
	struct jsonc doc;
	struct buf path;                 /* of the member being read, as the file spells it */
	struct provider_draft *provider; /* those that the path leads through */
	struct model_draft *model;
	struct strv ignored;
	struct message *why;
};

struct setting {
	const char *name; /* `*` stands for the name of a provider, then of a model */
	bool (*apply)(struct reading *r, const struct setting *setting, json_object *value);
	enum reach reach;
	enum verdict verdict;
	size_t offset;
	int standard, min, max;
};

static char *
here(const struct reading *r)
{
	return xasprintf("%s:%d", r->layer->path, jsonc_line(&r->doc, buf_str(&r->path)));
}

static PRINTF(2, 3) void warn(struct reading *r, const char *id, ...)
{
	struct message *warning = VEC_PUSH(&r->draft->config->warnings);
	va_list ap;

	va_start(ap, id);
	message_vset(warning, id, ap);
	va_end(ap);
	warning->where = r->path.len > 0 ? here(r) : xstrdup(r->layer->path);
}

static bool
check_string(struct reading *r, json_object *value)
{
	return json_object_is_type(value, json_type_string) ||
	       message_set(r->why, N_("\"%s\" must be a string"), buf_str(&r->path));
}

static bool
read_string(struct reading *r, struct sourced *to, json_object *value)
{
	if (!check_string(r, value))
		return false;
	free(to->value);
	free(to->where);
	*to = (struct sourced){text_summary(json_object_get_string(value), SIZE_MAX), here(r)};
	return true;
}

static bool
read_number(struct reading *r, const struct setting *setting, int64_t *to, json_object *value)
{
	*to = json_object_get_int64(value);
	return (json_object_is_type(value, json_type_int) && *to >= setting->min &&
	        *to <= setting->max) ||
	       message_set(r->why, N_("\"%s\" must be a whole number from %d to %d"),
	                   buf_str(&r->path), setting->min, setting->max);
}

static int64_t *
number_in(struct config *config, const struct setting *setting)
{
	return (void *)((char *)config + setting->offset);
}

static bool
set_number(struct reading *r, const struct setting *setting, json_object *value)
{
	return read_number(r, setting, number_in(r->draft->config, setting), value);
}

static bool
set_model(struct reading *r, UNUSED const struct setting *setting, json_object *value)
{
	return read_string(r, &r->draft->model, value);
}

static bool
set_provider(struct reading *r, const struct setting *setting, json_object *value)
{
	return read_string(r, (void *)((char *)r->provider + setting->offset), value);
}

static bool
set_window(struct reading *r, const struct setting *setting, json_object *value)
{
	return read_number(r, setting, &r->model->context_window, value);
}

static bool
set_mode(struct reading *r, UNUSED const struct setting *setting, json_object *value)
{
	struct policy *policy = &r->draft->config->policy;
	int mode;

	if (!check_string(r, value))
		return false;
	if ((mode = str_index(mode_names, json_object_get_string(value))) < 0)
		return message_set(
			r->why,
			N_("there is no permission mode \"%s\"; use default, plan, auto or bypass"),
			json_object_get_string(value));
	if (r->layer->trusted || mode <= (int)policy->mode)
		policy->mode = (enum mode)mode;
	else
		strv_add(&r->ignored, buf_str(&r->path));
	return true;
}

/*
 * A misspelt restriction would protect nothing. One for tools that may come and go is only noted.
 */
static bool
check_tool(struct reading *r, const struct rule *rule)
{
	char *name;
	bool ok;

	for (const struct tool *const *tool = tools; *tool != NULL; tool++)
		if (rule_governs(rule, (*tool)->name, ACCESS_NONE))
			return true;
	name = xstrndup(rule->text, strcspn(rule->text, "( "));
	ok = rule->verdict == VERDICT_ALLOW || str_starts(name, "mcp_") ||
	     strchr(name, '*') != NULL || tool_refuse_unknown(name, r->why);
	if (ok)
		warn(r, N_("the rule %s names no tool that tiller has"), rule->text);
	free(name);
	return ok;
}

static bool
add_rules(struct reading *r, const struct setting *setting, json_object *value)
{
	struct policy *policy = &r->draft->config->policy;
	size_t len = r->path.len;

	if (!json_object_is_type(value, json_type_array))
		return message_set(r->why, N_("\"%s\" must be a list"), buf_str(&r->path));
	for (size_t i = 0; i < json_count(value); i++) {
		json_object *item = json_object_array_get_idx(value, i);

		buf_addf(&r->path, ".%zu", i);
		if (!check_string(r, item) ||
		    !policy_add(policy, setting->verdict, json_object_get_string(item),
		                r->layer->base, r->why))
			return false;
		if (!check_tool(r, *VEC_LAST(&policy->rules)))
			return false;
		buf_truncate(&r->path, len);
	}
	return true;
}

static bool
note_servers(struct reading *r, UNUSED const struct setting *setting, json_object *value)
{
	if (!json_object_is_type(value, json_type_object))
		return message_set(r->why, N_("\"%s\" must be an object"), buf_str(&r->path));
	if (json_object_object_length(value) > 0)
		warn(r, N_("this version of tiller does not start MCP servers"));
	return true;
}

#define PROVIDER(member) set_provider, .offset = offsetof(struct provider_draft, member)
#define NUMBER(member, value, low, high) \
	set_number, .offset = offsetof(struct config, member), .standard = (value), .min = (low), \
		    .max = (high)

/* A group reaches as far as its first setting does. */
static const struct setting settings[] = {
	{"model", set_model, .reach = TRUSTED_FILES},
	{"providers.*.protocol", PROVIDER(protocol)},
	{"providers.*.base_url", PROVIDER(base_url)},
	{"providers.*.api_key", PROVIDER(api_key)},
	{"providers.*.models.*.context_window", set_window, .min = 1, .max = 1000000000},
	{"permissions.mode", set_mode, .reach = ANY_FILE},
	{"permissions.deny", add_rules, .reach = ANY_FILE, .verdict = VERDICT_DENY},
	{"permissions.ask", add_rules, .reach = ANY_FILE, .verdict = VERDICT_ASK},
	{"permissions.allow", add_rules, .verdict = VERDICT_ALLOW},
	{"tools.output_limit", NUMBER(output_limit, 30000, 200, 1000000)},
	{"tools.timeout", NUMBER(tool_timeout, 120, 1, 86400)},
	{"network.retries", NUMBER(retries, 3, 0, 100)},
	{"network.connect_timeout", NUMBER(connect_timeout, 15, 1, 3600)},
	{"network.idle_timeout", NUMBER(idle_timeout, 600, 1, 86400)},
	{"history.keep_days", NUMBER(keep_days, 0, 0, 36500), .reach = USER_FILES},
	{"mcpServers", note_servers, .reach = TRUSTED_FILES},
};

void
settings_default(struct config *config)
{
	config->policy.mode = MODE_DEFAULT;
	for (size_t i = 0; i < COUNT(settings); i++)
		if (settings[i].apply == set_number)
			*number_in(config, &settings[i]) = settings[i].standard;
}

/* The first setting that is named `name`, or that is somewhere below it. */
static const struct setting *
find_setting(const char *name)
{
	size_t len = strlen(name);

	for (const struct setting *s = settings; s < settings + COUNT(settings); s++)
		if (strncasecmp(s->name, name, len) == 0 &&
		    (s->name[len] == '\0' || s->name[len] == '.'))
			return s;
	return NULL;
}

static bool
refuse_unknown(struct reading *r, const char *prefix)
{
	struct strv known = {0};
	size_t len = strlen(prefix);
	char *list;

	for (const struct setting *s = settings; s < settings + COUNT(settings); s++)
		if (strncasecmp(s->name, prefix, len) == 0) {
			char *key = xstrndup(s->name + len, strcspn(s->name + len, "."));

			if (!strv_has(&known, key))
				strv_add(&known, key);
			free(key);
		}
	list = strv_join(&known, 0, ", ");
	message_set(r->why, N_("unknown setting \"%s\"; known here: %s"), buf_str(&r->path), list);
	free(list);
	strv_free(&known);
	return false;
}

static void
enter_provider(struct reading *r, const char *name)
{
	r->provider = NULL;
	VEC_EACH (provider, &r->draft->providers)
		if (strcasecmp(provider->name, name) == 0)
			r->provider = provider;
	if (r->provider == NULL)
		*(r->provider = VEC_PUSH(&r->draft->providers)) =
			(struct provider_draft){.name = xstrdup(name), .where = here(r)};
}

static void
enter_model(struct reading *r, const char *name)
{
	r->model = NULL;
	VEC_EACH (model, &r->provider->models)
		if (str_eq(model->name, name))
			r->model = model;
	if (r->model == NULL)
		(r->model = VEC_PUSH(&r->provider->models))->name = xstrdup(name);
}

static bool
is_ignored(const struct reading *r, const struct setting *setting)
{
	if (setting->reach == USER_FILES)
		return r->layer->project;
	return !r->layer->trusted && setting->reach != ANY_FILE;
}

static bool read_object(struct reading *r, const char *prefix, json_object *object);

static bool
read_member(struct reading *r, const char *prefix, const char *key, json_object *value)
{
	char *any = xasprintf("%s*", prefix), *name, *below;
	bool named = find_setting(any) != NULL, ok = true;
	const struct setting *setting;

	name = xasprintf("%s%s", prefix, named ? "*" : key);
	below = xasprintf("%s.", name);
	if ((setting = find_setting(name)) == NULL || (!named && strchr(key, '*') != NULL)) {
		ok = refuse_unknown(r, prefix);
	} else if (is_ignored(r, setting)) {
		strv_add(&r->ignored, buf_str(&r->path));
	} else if (strlen(name) == strlen(setting->name)) {
		ok = setting->apply(r, setting, value);
	} else {
		if (named)
			(strchr(prefix, '*') == NULL ? enter_provider : enter_model)(r, key);
		ok = read_object(r, below, value);
	}
	free(any);
	free(name);
	free(below);
	return ok;
}

/* After a failure, r->path is left at the member that caused it. */
static bool
read_object(struct reading *r, const char *prefix, json_object *object)
{
	size_t len = r->path.len;
	json_object_iter member;

	if (!json_object_is_type(object, json_type_object))
		return len == 0 ? message_set(r->why, N_("a JSON object is expected"))
		                : message_set(r->why, N_("\"%s\" must be an object"),
		                              buf_str(&r->path));
	json_object_object_foreachC(object, member)
	{
		buf_separate(&r->path, ".");
		buf_adds(&r->path, member.key);
		if (!read_member(r, prefix, member.key, member.val))
			return false;
		buf_truncate(&r->path, len);
	}
	return true;
}

bool
settings_apply(struct draft *draft, const struct layer *layer, struct message *why)
{
	struct reading r = {.draft = draft, .layer = layer, .why = why};
	int line = 1;
	bool ok = jsonc_parse(&r.doc, layer->text, &line, why);

	if (!ok) {
		why->where = xasprintf("%s:%d", layer->path, line);
	} else if (r.doc.root != NULL && !(ok = read_object(&r, "", r.doc.root))) {
		why->where = here(&r);
	} else if (r.ignored.len > 0) {
		char *list = strv_join(&r.ignored, 0, ", ");

		if (layer->trusted)
			warn(&r, N_("ignored, since a project cannot set it: %s"), list);
		else
			warn(&r, N_("ignored until you /trust this project: %s"), list);
		free(list);
	}
	jsonc_free(&r.doc);
	buf_free(&r.path);
	strv_free(&r.ignored);
	return ok;
}
