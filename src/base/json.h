/*
 * json-c, with its sharp edges covered. An object never leaves the thread that made it: its
 * reference count is not atomic.
 */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <json-c/json.h>

#include "base/buf.h"

struct json_error {
	const char *cause; /* static */
	size_t offset;
};

/*
 * Parses one whole value, or returns NULL; a bare null counts as an error. Comments and trailing
 * commas pass. error may be NULL.
 */
json_object *json_parse(const char *text, size_t len, struct json_error *error);

/* Adds the value on one line. Bytes that are not UTF-8 pass through: see utf8_repair(). */
void json_write(struct buf *out, json_object *value);

/* Members by name. They give NULL or 0 if object is none, or has no such member of that type. */
json_object *json_get(json_object *object, const char *key);
json_object *json_get_typed(json_object *object, const char *key, json_type type);
const char *json_get_string(json_object *object, const char *key);
int64_t json_get_int(json_object *object, const char *key);

/* The length of an array; 0 for anything else. */
size_t json_count(json_object *array);

/* These return the new member, which belongs to its container. */
json_object *json_set(json_object *object, const char *key, json_object *value);
json_object *json_push(json_object *array, json_object *value);
void json_set_string(json_object *object, const char *key, const char *value);

#endif
