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
	size_t start, end; /* of its value in the text */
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

/*
 * Reads a file that holds one object, and hands each member to `take`. A failure gets the file and
 * the line: the member's, or that of the path below it which `take` has left in why->where.
 */
typedef bool jsonc_member_fn(void *context, const char *name, json_object *value,
                             struct message *why);
bool jsonc_read_members(const char *path, jsonc_member_fn *take, void *context,
                        struct message *why);

/* Sets a member of such a file, which may not exist yet, to some JSON. Comments are kept. */
bool jsonc_write_member(const char *path, const char *name, const char *json, struct message *why);

#endif
