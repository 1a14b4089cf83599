#include "engine/tools/textfile.h"

struct arguments {
	char *path;
	struct buf old_text, new_text;
	bool replace_all;
};

static const struct field fields[] = {
	{FIELD(struct arguments, path, FIELD_STRING), .required = true, .help = ""},
	{FIELD(struct arguments, old_text, FIELD_BYTES), .required = true,
         .help = "Exact text from the file, with enough around it to be unique"},
	{FIELD(struct arguments, new_text, FIELD_BYTES), .required = true, .help = ""},
	{FIELD(struct arguments, replace_all, FIELD_BOOL), .help = ""},
};
static const struct schema schema = {SCHEMA(struct arguments, fields)};

static const char *
subject(const void *arguments)
{
	return ((const struct arguments *)arguments)->path;
}

/* The size of a match at `at`, where a newline also matches CRLF; 0 for none. */
static size_t
match_at(const struct buf *file, size_t at, const struct buf *old)
{
	size_t end = at;

	for (size_t i = 0; i < old->len; i++, end++) {
		end += old->data[i] == '\n' && file->data[end] == '\r';
		if (end >= file->len || file->data[end] != old->data[i])
			return 0;
	}
	return end - at;
}

/* New lines end as the line that the match starts on does. */
static void
add_replacement(struct buf *out, const struct buf *file, size_t at, const struct buf *text)
{
	const char *newline = memchr(file->data + at, '\n', file->len - at);
	bool crlf;

	if (newline == NULL)
		newline = memrchr(file->data, '\n', at);
	crlf = newline != NULL && newline > file->data && newline[-1] == '\r';
	for (size_t i = 0; i < text->len; i++) {
		if (crlf && text->data[i] == '\n' && (i == 0 || text->data[i - 1] != '\r'))
			buf_addc(out, '\r');
		buf_addc(out, text->data[i]);
	}
}

/* Returns how often the old text occurs, overlaps included. Bytes outside it stay as they are. */
static size_t
splice(struct buf *after, const struct buf *before, const struct arguments *a,
       const struct flag *stop)
{
	size_t count = 0, copied = 0;

	for (size_t at = 0; at < before->len && !flag_raised(stop); at++) {
		bool inside_crlf =
			at > 0 && before->data[at] == '\n' && before->data[at - 1] == '\r';
		size_t len = inside_crlf ? 0 : match_at(before, at, &a->old_text);

		count += len > 0 && (at >= copied || !a->replace_all);
		if (len > 0 && at >= copied) {
			buf_add(after, before->data + copied, at - copied);
			add_replacement(after, before, at, &a->new_text);
			copied = at + len;
		}
	}
	buf_add(after, buf_str(before) + copied, before->len - copied);
	return count;
}

static bool
edit_file(struct tool_use *use, const struct arguments *a, bool commit)
{
	struct buf before = {0}, after = {.max = TEXTFILE_MAX};
	size_t count;
	bool ok = false;

	if (a->old_text.len == 0)
		return message_set(&use->error,
		                   "old_text is empty; to create a file, use write_file");
	if (!textfile_read(use, a->path, &before))
		goto out;
	count = splice(&after, &before, a, use->stop);
	if (flag_raised(use->stop))
		use->outcome = OUTCOME_NOT_RUN;
	else if (count == 0)
		message_set(
			&use->error,
			"old_text is not in %s. Read the file and copy the text exactly, with its indentation and without the line numbers.",
			a->path);
	else if (count > 1 && !a->replace_all)
		message_set(
			&use->error,
			"old_text occurs %zu times in %s. Include more of the lines around it, or set replace_all.",
			count, a->path);
	else if (after.overflow)
		message_set(&use->error, "the edit would make %s too large", a->path);
	else if (after.len == before.len && memcmp(after.data, before.data, after.len) == 0)
		message_set(&use->error, "new_text is the same as old_text");
	else
		ok = textfile_change(use, a->path, &before, &after, commit);
	if (ok && commit)
		clip_addf(&use->output, "Edited %s (%zu %s).", a->path, count,
		          count == 1 ? "place" : "places");
out:
	buf_free(&before);
	buf_free(&after);
	return ok;
}

static bool
preview(struct tool_use *use, const void *arguments)
{
	return edit_file(use, arguments, false);
}

static bool
run(struct tool_use *use, const void *arguments)
{
	return edit_file(use, arguments, true);
}

const struct tool edit_file_tool = {
	.name = "edit_file",
	.description = "Replace old_text with new_text in an existing file.",
	.arguments = &schema,
	.access = ACCESS_WRITE,
	.subject = subject,
	.preview = preview,
	.run = run,
};
