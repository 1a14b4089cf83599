#include "base/file.h"
#include "base/utf8.h"
#include "engine/tools/textfile.h"
#include "engine/tools/walk.h"

#define LINE_SHOWN_MAX 400

struct arguments {
	char *pattern, *path, *glob;
};

static const struct field fields[] = {
	{FIELD(struct arguments, pattern, FIELD_STRING), .required = true,
         .help = "PCRE regex; (?i) ignores case"},
	{FIELD(struct arguments, path, FIELD_STRING), .help = "File or directory"},
	{FIELD(struct arguments, glob, FIELD_STRING), .help = "Only files like this, such as *.c"},
};
static const struct schema schema = {SCHEMA(struct arguments, fields)};

static const char *
subject(const void *arguments)
{
	return str_or(((const struct arguments *)arguments)->path, ".");
}

static char *
summarise(const void *arguments)
{
	const struct arguments *a = arguments;

	return xasprintf("%s %s %s", a->pattern, str_or(a->path, ""), str_or(a->glob, ""));
}

static void
show_line(struct clip *output, const char *shown, const struct textfile_line *line)
{
	size_t len =
		line->len > LINE_SHOWN_MAX ? utf8_complete(line->text, LINE_SHOWN_MAX) : line->len;

	clip_addf(output, "%s:%zu:", shown, line->number);
	clip_add(output, line->text, len);
	if (len < line->len)
		clip_addf(output, " [... %zu bytes left out]", line->len - len);
	clip_add(output, "\n", 1);
}

static void
search(struct walk *walk, const char *path, const char *shown)
{
	struct buf content = {.max = TEXTFILE_MAX};
	struct textfile_line line = {0};
	struct message why = {0};
	bool ok = file_read(path, &content, &why), binary = strlen(buf_str(&content)) < content.len;

	while (ok && !flag_raised(walk->use->stop) && textfile_next(&content, &line)) {
		int found = pattern_search(walk->context, line.text, line.len);

		ok = found >= 0;
		if (found <= 0)
			continue;
		walk->found++;
		if (binary) {
			clip_addf(&walk->use->output, "%s:%zu: a binary file matches\n", shown,
			          line.number);
			break;
		}
		show_line(&walk->use->output, shown, &line);
	}
	if (!ok)
		walk_pass_over(walk, shown);
	message_free(&why);
	buf_free(&content);
}

static bool
run(struct tool_use *use, const void *arguments)
{
	const struct arguments *a = arguments;
	struct pattern *regex = pattern_compile(a->pattern, PATTERN_REGEX, &use->error);
	struct walk walk = {.use = use,

	                    .glob = a->glob,
	                    .visit = search,
	                    .context = regex};
	bool ok = regex != NULL && walk_run(&walk, subject(a));

	pattern_free(regex);
	return ok;
}

const struct tool grep_tool = {
	.name = "grep",
	.description = "Search the contents of files. Gives PATH:LINE:TEXT.",
	.arguments = &schema,
	.access = ACCESS_READ,
	.subject = subject,
	.summarise = summarise,
	.run = run,
};
