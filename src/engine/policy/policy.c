#include "engine/policy/policy.h"
#include "base/path.h"
#include "base/text.h"
#include "engine/policy/rule.h"
#include "engine/policy/shell.h"

/* Commands that run their operands, that run a string, and that write none of their operands. */
#define WRAPPERS \
	"builtin command doas env exec find ionice nice nohup setsid stdbuf sudo time timeout watch xargs"
#define SHELLS "ash bash dash ksh sh zsh"
#define READERS "cat cd cmp diff du echo file grep head less ls printf rg stat tail test wc"

enum { NESTING_MAX = 4, DIRS_MAX = 32, WRAPPED_WORDS_MAX = 16, SHOWN_MAX = 200 };

const char *const mode_names[] = {"plan", "default", "auto", "bypass", NULL};

/* One call being judged: the strictest verdict on any of its parts so far, and the reason. */
struct trial {
	const struct policy *policy;
	const char *tool;
	enum verdict verdict;
	struct message *reason;
	struct strv dirs; /* where a shell line may be after the `cd`s seen so far */
	bool lost;        /* ... unless one of them went somewhere unknown */
	int nesting;
};

bool
policy_add(struct policy *policy, enum verdict verdict, const char *text, const char *base,
           struct message *why)
{
	struct rule *rule = rule_compile(verdict, text, base, policy->home, why);

	if (rule != NULL)
		*VEC_PUSH(&policy->rules) = rule;
	return rule != NULL;
}

void
policy_free(struct policy *policy)
{
	VEC_EACH (rule, &policy->rules)
		rule_free(*rule);
	VEC_FREE(&policy->rules);
	free(policy->workspace);
	free(policy->home);
}

static PRINTF(3, 4) void object(struct trial *t, enum verdict verdict, const char *id, ...)
{
	va_list ap;

	if (verdict <= t->verdict || (verdict == VERDICT_ASK && t->policy->mode == MODE_BYPASS))
		return;
	t->verdict = verdict;
	va_start(ap, id);
	message_vset(t->reason, id, ap);
	va_end(ap);
}

/* Heeds a rule that matches, and returns whether it allows. */
static bool
heed(struct trial *t, const struct rule *rule)
{
	if (rule->verdict == VERDICT_DENY)
		object(t, VERDICT_DENY, N_("the rule %s denies this"), rule->text);
	else if (rule->verdict == VERDICT_ASK)
		object(t, VERDICT_ASK, N_("the rule %s asks for this"), rule->text);
	return rule->verdict == VERDICT_ALLOW;
}

/* These two heed the rules on their subject, and return whether one of them allows it. */
static bool
apply_path_rules(struct trial *t, const char *tool, enum access access, const struct location *path)
{
	bool allowed = false;

	VEC_EACH (rule, &t->policy->rules)
		if (rule_governs(*rule, tool, access) && rule_matches_path(*rule, path))
			allowed |= heed(t, *rule);
	return allowed;
}

static bool
apply_command_rules(struct trial *t, const char *command)
{
	bool allowed = false;

	VEC_EACH (rule, &t->policy->rules)
		if (rule_governs(*rule, t->tool, ACCESS_COMMAND) &&
		    rule_matches_command(*rule, command))
			allowed |= heed(t, *rule);
	return allowed;
}

/* Files through which an edit could run code or widen the agent's own rights. */
static bool
is_sensitive(const char *inside)
{
	char *path = xasprintf("/%s/", inside);
	bool found = strstr(path, "/.git/") != NULL || strstr(path, "/.tiller/") != NULL;

	free(path);
	return found;
}

static void
judge_path(struct trial *t, const char *tool, enum access access, const char *dir, const char *path)
{
	struct location where = location_of(dir, t->policy->home, path);
	bool allowed = apply_path_rules(t, tool, access, &where);
	const char *inside = path_within(t->policy->workspace, where.real);

	if (access == ACCESS_WRITE && t->policy->mode == MODE_PLAN)
		object(t, VERDICT_DENY, N_("plan mode is read-only"));
	else if (!allowed && inside == NULL)
		object(t, VERDICT_ASK, N_("%s is outside the workspace"), where.real);
	else if (!allowed && access == ACCESS_WRITE &&
	         (t->policy->mode != MODE_AUTO || is_sensitive(inside)))
		object(t, VERDICT_ASK, N_("no rule allows writing %s"), inside);
	location_free(&where);
}

/* Only restrictions apply to a word that merely looks like a path. */
static void
judge_operand(struct trial *t, const char *word, bool may_write)
{
	const char *value = strchr(word, '=');

	if (value != NULL)
		judge_operand(t, value + strspn(value, "="), may_write);
	for (size_t i = 0; i < t->dirs.len && *word != '\0' && *word != '-' && strlen(word) < 4096;
	     i++) {
		struct location where = location_of(t->dirs.items[i], t->policy->home, word);

		if (strpbrk(word, "./") != NULL || path_exists(where.spelled)) {
			apply_path_rules(t, NULL, ACCESS_READ, &where);
			if (may_write)
				apply_path_rules(t, NULL, ACCESS_WRITE, &where);
		}
		location_free(&where);
	}
}

static void
follow_cd(struct trial *t, const char *target)
{
	t->lost |= target == NULL || strpbrk(target, "$`*?[{") != NULL || *target == '-' ||
	           *target == '+' || t->dirs.len * 2 > DIRS_MAX;
	for (size_t i = t->dirs.len; !t->lost && i-- > 0;)
		strv_take(&t->dirs, path_absolute(t->dirs.items[i], t->policy->home, target));
}

static void judge_line(struct trial *t, const char *text);

/* A shell's script is the first word after -c that is no option. */
static void
judge_script(struct trial *t, const struct strv *words, size_t at)
{
	bool next = false;

	for (; at < words->len; at++) {
		const char *word = words->items[at];

		if (str_starts(word, "--"))
			continue;
		if (*word == '-' || *word == '+') {
			next |= strchr(word, 'c') != NULL;
			at += strpbrk(word, "oO") != NULL; /* as in -eo pipefail */
		} else if (next) {
			judge_line(t, word);
			next = false;
		}
	}
}

/* Restrictions also see through a path, assignments and wrappers to the command at words[at]. */
static void
judge_wrapped(struct trial *t, const struct strv *words, size_t at)
{
	const char *name = path_name(words->items[at]);
	char *arguments = strv_join(words, at + 1, " ");
	char *text = xasprintf("%s%s%s", name, at + 1 < words->len ? " " : "", arguments);

	apply_command_rules(t, text);
	if (str_listed("cd pushd popd", name))
		follow_cd(t, words->items[at + 1]);
	if (str_eq(name, "eval"))
		judge_line(t, arguments);
	if (str_listed(SHELLS, name))
		judge_script(t, words, at + 1);
	free(arguments);
	free(text);
}

static void
judge_words(struct trial *t, const struct strv *words, size_t first)
{
	const char *name = first < words->len ? path_name(words->items[first]) : "";
	bool wraps = str_listed(WRAPPERS, name);
	size_t last = first + (wraps ? WRAPPED_WORDS_MAX : 1);
	char *text = strv_join(words, 0, " "), *shown = text_summary(text, SHOWN_MAX);
	bool allowed = apply_command_rules(t, text);

	for (size_t i = 0; i < words->len; i++)
		if (i != first)
			judge_operand(t, words->items[i], !str_listed(READERS, name));
	for (size_t i = first; i < words->len; i++) {
		if (i < last)
			judge_wrapped(t, words, i);
		/* find's own words can be many, and its command comes after them. */
		if (wraps && str_listed("-exec -execdir -ok -okdir", words->items[i]))
			last = i + 1 + WRAPPED_WORDS_MAX;
	}
	if (!allowed)
		object(t, VERDICT_ASK, N_("no rule allows: %s"), shown);
	free(text);
	free(shown);
}

static void
judge_command(struct trial *t, const struct shell_command *command)
{
	for (size_t i = 0; i < command->reads.len; i++)
		judge_operand(t, command->reads.items[i], false);
	for (size_t i = 0; i < command->writes.len; i++) {
		const char *target = command->writes.items[i];

		if (command->blind_write || (t->lost && *target != '/'))
			object(t, VERDICT_ASK, N_("cannot tell which file %s is"), target);
		for (size_t dir = 0; dir < t->dirs.len; dir++)
			judge_path(t, NULL, ACCESS_WRITE, t->dirs.items[dir], target);
	}
	if (command->words.len > 0)
		judge_words(t, &command->words, command->assignments);
}

static void
judge_unparsable(struct trial *t)
{
	object(t, VERDICT_ASK, N_("tiller cannot tell what this line would run"));
	VEC_EACH (rule, &t->policy->rules)
		if (t->policy->mode == MODE_BYPASS && (*rule)->verdict == VERDICT_DENY &&
		    rule_governs(*rule, t->tool, ACCESS_COMMAND))
			object(t, VERDICT_DENY,
			       N_("this line cannot be checked against the deny rules; write it more simply"));
}

static void
judge_line(struct trial *t, const char *text)
{
	shell_line line = {0};

	if (++t->nesting > NESTING_MAX || !shell_parse(&line, text))
		judge_unparsable(t);
	apply_command_rules(t, text); /* for restrictions such as "curl * | sh" */
	VEC_EACH (command, &line)
		judge_command(t, command);
	shell_free(&line);
	t->nesting--;
}

enum verdict
policy_judge(const struct policy *policy, const char *tool, enum access access, const char *subject,
             struct message *reason)
{
	struct trial t = {.policy = policy, .tool = tool, .reason = reason};

	if (access == ACCESS_NONE) {
		apply_command_rules(&t, "");
	} else if (access != ACCESS_COMMAND) {
		judge_path(&t, tool, access, policy->workspace, subject);
	} else if (policy->mode == MODE_PLAN) {
		object(&t, VERDICT_DENY, N_("plan mode is read-only and runs no commands"));
	} else {
		strv_add(&t.dirs, policy->workspace);
		judge_line(&t, subject);
		strv_free(&t.dirs);
	}
	return t.verdict;
}

enum verdict
policy_judge_found(const struct policy *policy, const char *tool, const char *path)
{
	struct message reason = {0};
	struct trial t = {.policy = policy, .tool = tool, .reason = &reason};
	bool restricted = false;

	VEC_EACH (rule, &policy->rules)
		restricted |=
			(*rule)->verdict != VERDICT_ALLOW && rule_governs(*rule, tool, ACCESS_READ);
	if (restricted) {
		struct location where = location_of(policy->workspace, NULL, path);

		apply_path_rules(&t, tool, ACCESS_READ, &where);
		location_free(&where);
		message_free(&reason);
	}
	return t.verdict;
}
