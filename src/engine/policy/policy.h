/*
 * What the agent may do: rules, and the mode that decides where no rule does. A policy does not
 * change once built, and any thread may then consult it.
 */
#ifndef ENGINE_POLICY_POLICY_H
#define ENGINE_POLICY_POLICY_H

#include "base/message.h"

enum verdict { VERDICT_ALLOW, VERDICT_ASK, VERDICT_DENY };     /* the later beats the earlier */
enum mode { MODE_PLAN, MODE_DEFAULT, MODE_AUTO, MODE_BYPASS }; /* from strict to loose */

/* What a tool does to its subject, which is a path or a shell line. */
enum access { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE, ACCESS_COMMAND };

struct rule;

struct policy {
	enum mode mode;
	char *workspace; /* resolved */
	char *home;
	VEC(struct rule *) rules;
};

extern const char *const mode_names[];

/* Adds TOOL or TOOL(PATTERN). A relative path in the pattern starts from `base`. */
bool policy_add(struct policy *policy, enum verdict verdict, const char *text, const char *base,
                struct message *why);
void policy_free(struct policy *policy);

/* For anything but VERDICT_ALLOW, reason names the rule or the part that decided. */
enum verdict policy_judge(const struct policy *policy, const char *tool, enum access access,
                          const char *subject, struct message *reason);

/* What rules alone say against reading a file that a search comes across. */
enum verdict policy_judge_found(const struct policy *policy, const char *tool, const char *path);

#endif
