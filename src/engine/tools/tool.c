#include "engine/tools/tool.h"
#include "base/path.h"

const struct tool *const tools[] = {
	&read_file_tool, &write_file_tool, &edit_file_tool, &grep_tool, &glob_tool,
	&bash_tool,      &plan_tool,       &step_tool,      NULL,
};

/* Some servers refuse $ref, so a recursive schema is spelled out to this depth. */
#define NESTING_MAX 2

const struct tool *
tool_find(const char *name)
{
	const struct tool *const *tool = tools;

	while (*tool != NULL && !str_eq((*tool)->name, name))
		tool++;
	return *tool;
}

bool
tool_refuse_unknown(const char *name, struct message *why)
{
	struct buf names = {0};

	for (const struct tool *const *tool = tools; *tool != NULL; tool++) {
		buf_separate(&names, ", ");
		buf_adds(&names, (*tool)->name);
	}
	message_set(why, N_("there is no tool \"%s\"; use one of %s"), name, buf_str(&names));
	buf_free(&names);
	return false;
}

char *
tool_path(const struct tool_use *use, const char *path)
{
	return path_absolute(use->config->policy.workspace, use->config->policy.home, path);
}

static json_object *describe_object(const struct schema *schema, int depth);

static json_object *
describe_field(const struct field *field, int depth)
{
	json_object *property = json_object_new_object(), *names;

	json_set_string(property, "type",
	                field->type == FIELD_INT    ? "integer"
	                : field->type == FIELD_BOOL ? "boolean"
	                : field->type == FIELD_LIST ? "array"
	                                            : "string");
	if (*field->help != '\0' && depth < NESTING_MAX)
		json_set_string(property, "description", field->help);
	if (field->type == FIELD_LIST)
		json_set(property, "items", describe_object(field->of, depth + 1));
	if (field->type == FIELD_ENUM) {
		names = json_set(property, "enum", json_object_new_array());
		for (const char *const *name = field->names; *name != NULL; name++)
			json_push(names, json_object_new_string(*name));
	}
	return property;
}

/* A field without help is understood but not offered. */
static json_object *
describe_object(const struct schema *schema, int depth)
{
	json_object *object = json_object_new_object(), *properties, *required;

	json_set_string(object, "type", "object");
	properties = json_set(object, "properties", json_object_new_object());
	required = json_set(object, "required", json_object_new_array());
	for (const struct field *f = schema->fields; f < schema->fields + schema->count; f++) {
		if (f->help != NULL && (f->type != FIELD_LIST || depth < NESTING_MAX))
			json_set(properties, f->name, describe_field(f, depth));
		if (f->required)
			json_push(required, json_object_new_string(f->name));
	}
	return object;
}

char *
tool_declarations(void)
{
	json_object *array = json_object_new_array();
	struct buf out = {0};

	for (const struct tool *const *tool = tools; *tool != NULL; tool++) {
		json_object *item = json_push(array, json_object_new_object());

		json_set_string(item, "name", (*tool)->name);
		json_set_string(item, "description", (*tool)->description);
		json_set(item, "parameters", describe_object((*tool)->arguments, 0));
	}
	json_write(&out, array);
	json_object_put(array);
	return buf_detach(&out);
}

bool
tool_run_with(struct tool_use *use, const char *name, const char *value)
{
	json_object *object = json_object_new_object();
	void *arguments = xcalloc(1, use->tool->arguments->size);
	bool ok;

	json_set_string(object, name, value);
	ok = record_from_json(use->tool->arguments, arguments, object, &use->error) &&
	     use->tool->run(use, arguments);
	record_free(use->tool->arguments, arguments);
	free(arguments);
	json_object_put(object);
	return ok;
}
