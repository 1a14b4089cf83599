#include "base/text.h"
#include "engine/tools/textfile.h"

struct arguments {
	char *path;
	int64_t offset, limit;
};

static const struct field fields[] = {
	{FIELD(struct arguments, path, FIELD_STRING), .required = true, .help = ""},
	{FIELD(struct arguments, offset, FIELD_INT), .help = "First line, from 1"},
	{FIELD(struct arguments, limit, FIELD_INT), .help = "Number of lines"},
};
static const struct schema schema = {SCHEMA(struct arguments, fields)};

static const char *
subject(const void *arguments)
{
	return ((const struct arguments *)arguments)->path;
}

/* A stray NUL is shown as its picture; a file full of control bytes would only waste the window. */
static bool
is_binary(const struct buf *content)
{
	size_t sample = MIN(content->len, 4096), odd = 0;

	for (size_t i = 0; i < sample; i++)
		odd += (unsigned char)content->data[i] < '\a';
	return odd > 32 && odd > sample / 64;
}

static bool
run(struct tool_use *use, const void *arguments)
{
	const struct arguments *a = arguments;
	size_t first = (size_t)MAX(a->offset, 1), shown = 0;
	struct textfile_line line = {0};
	struct buf content = {0};
	bool ok = textfile_read(use, a->path, &content);

	if (str_starts(buf_str(&content), "\xff\xfe") ||
	    str_starts(buf_str(&content), "\xfe\xff")) {
		content.max = 0;
		text_normalise(&content);
	}
	if (ok && is_binary(&content))
		ok = message_set(&use->error, "%s is a binary file of %zu bytes", a->path,
		                 content.len);
	while (ok && !flag_raised(use->stop) && textfile_next(&content, &line))
		if (line.number >= first && (a->limit <= 0 || shown < (size_t)a->limit)) {
			clip_addf(&use->output, "%zu|", line.number);
			clip_add(&use->output, line.text, line.len);
			clip_add(&use->output, "\n", 1);
			shown++;
		}
	if (flag_raised(use->stop))
		use->outcome = OUTCOME_INTERRUPTED;
	else if (ok && line.number == 0)
		clip_addf(&use->output, "(empty file)");
	else if (ok && shown == 0)
		ok = message_set(&use->error, "%s has only %zu lines", a->path, line.number);
	else if (ok && first + shown <= line.number)
		clip_addf(&use->output, "[%zu more lines; go on with offset %zu]",
		          line.number - first - shown + 1, first + shown);
	buf_free(&content);
	return ok;
}

const struct tool read_file_tool = {
	.name = "read_file",
	.description =
		"Read a text file. Each line comes as NUMBER|TEXT; the prefix is not in the file.",
	.arguments = &schema,
	.access = ACCESS_READ,
	.subject = subject,
	.run = run,
};
