#include "engine/tools/textfile.h"
#include "base/file.h"

bool
textfile_read(struct tool_use *use, const char *path, struct buf *content)
{
	char *absolute = tool_path(use, path);
	bool ok;

	content->max = TEXTFILE_MAX;
	ok = file_read(absolute, content, &use->error);
	free(absolute);
	return ok;
}

bool
textfile_next(const struct buf *content, struct textfile_line *line)
{
	const char *newline;

	if (line->next == 0 && str_starts(buf_str(content), "\xef\xbb\xbf"))
		line->next = 3;
	if (line->next >= content->len)
		return false;
	line->text = content->data + line->next;
	newline = memchr(line->text, '\n', content->len - line->next);
	line->len = newline != NULL ? (size_t)(newline - line->text) : content->len - line->next;
	line->next += line->len + 1;
	line->len -= newline != NULL && line->len > 0 && line->text[line->len - 1] == '\r';
	line->number++;
	return true;
}

bool
textfile_change(struct tool_use *use, const char *path, const struct buf *before,
                const struct buf *after, bool commit)
{
	char *absolute = tool_path(use, path);
	bool ok = !commit || file_write(absolute, buf_str(after), after->len, &use->error);

	buf_free(&use->detail);
	use->stat = ok ? diff_unified(&use->detail, before, after) : (struct diff_stat){0};
	free(absolute);
	return ok;
}
