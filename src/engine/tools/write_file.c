#include "engine/tools/textfile.h"

struct arguments {
	char *path;
	struct buf content;
};

static const struct field fields[] = {
	{FIELD(struct arguments, path, FIELD_STRING), .required = true, .help = ""},
	{FIELD(struct arguments, content, FIELD_BYTES), .required = true, .help = ""},
};
static const struct schema schema = {SCHEMA(struct arguments, fields)};

static const char *
subject(const void *arguments)
{
	return ((const struct arguments *)arguments)->path;
}

static bool
write_file(struct tool_use *use, const struct arguments *a, bool commit)
{
	struct buf before = {0};
	bool exists = textfile_read(use, a->path, &before);
	bool ok = (exists || errno == ENOENT) &&
	          textfile_change(use, a->path, &before, &a->content, commit);

	if (ok && commit)
		clip_addf(&use->output, "%s %s (%zu bytes).", exists ? "Replaced" : "Created",
		          a->path, a->content.len);
	buf_free(&before);
	return ok;
}

static bool
preview(struct tool_use *use, const void *arguments)
{
	return write_file(use, arguments, false);
}

static bool
run(struct tool_use *use, const void *arguments)
{
	return write_file(use, arguments, true);
}

const struct tool write_file_tool = {
	.name = "write_file",
	.description = "Create a file, with its directories, or replace all of one.",
	.arguments = &schema,
	.access = ACCESS_WRITE,
	.subject = subject,
	.preview = preview,
	.run = run,
};
