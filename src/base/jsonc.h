/*
 * JSON that a person wrote. json-c parses it but forgets where things were, and keeps only the last
 * of two equal keys; this adds the lines, and refuses the repeats.
 */
#ifndef BASE_JSONC_H
#define BASE_JSONC_H

#include "base/json.h"
#include "base/message.h"

struct jsonc_mark {
	char *path;
	int line;
};

struct jsonc {
	json_object *root; /* NULL for a file with nothing but comments */
	VEC(struct jsonc_mark) marks;
};

/* Sets *line on failure. The document must be freed either way. */
bool jsonc_parse(struct jsonc *doc, const struct buf *text, int *line, struct message *why);
void jsonc_free(struct jsonc *doc);

/* The line of a member such as "permissions.deny.2". */
int jsonc_line(const struct jsonc *doc, const char *path);

#endif
