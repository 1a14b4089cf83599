#include "engine/agent/steer.h"
#include "engine/tools/tool.h"

struct arguments {
	enum { STATUS_DONE, STATUS_FAILED } status;
	char *id, *note;
};

static const char *const statuses[] = {"done", "failed", NULL};

static const struct field fields[] = {
	{FIELD(struct arguments, status, FIELD_ENUM), .names = statuses, .required = true,
         .help = ""},
	{FIELD(struct arguments, id, FIELD_STRING), .help = "The current step's"},
	{FIELD(struct arguments, note, FIELD_STRING), .help = "The outcome in one line"},
};
static const struct schema schema = {SCHEMA(struct arguments, fields)};

static char *
summarise(const void *arguments)
{
	const struct arguments *a = arguments;

	return xasprintf("%s %s%s %s", str_or(a->id, ""), statuses[a->status],
	                 str_empty(a->note) ? "" : ":", str_or(a->note, ""));
}

static bool
run(struct tool_use *use, const void *arguments)
{
	const struct arguments *a = arguments;

	return steer_end_step(use, a->id, a->status == STATUS_DONE ? STEP_DONE : STEP_FAILED,
	                      a->note);
}

const struct tool step_tool = {
	.name = "step",
	.description =
		"Report on the plan's current step once other calls have done its work. This does no work itself. The result names the next step.",
	.arguments = &schema,
	.hands_over = true,
	.summarise = summarise,
	.run = run,
};
