/*
 * Globs and regular expressions, compiled by PCRE2. Any thread may match a compiled pattern.
 */
#ifndef ENGINE_POLICY_PATTERN_H
#define ENGINE_POLICY_PATTERN_H

#include "base/message.h"

enum pattern_kind {
	PATTERN_NAME,    /* `*` and `?`, in any letter case */
	PATTERN_COMMAND, /* `*` and `?`; a final ` *` or `:*` also matches no arguments */
	PATTERN_PATH,    /* `*` and `?` stop at a slash; `**`, `[a-z]` and `{a,b}` */
	PATTERN_REGEX,
};

struct pattern;

struct pattern *pattern_compile(const char *text, enum pattern_kind kind, struct message *why);
void pattern_free(struct pattern *p);

/* 1 for a match, 0 for none, and -1 if PCRE2 gave up. */
int pattern_search(const struct pattern *p, const char *subject, size_t len);
bool pattern_matches(const struct pattern *p, const char *subject);

#endif
