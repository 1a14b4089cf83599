#include "client/tui/editor.h"
#include "base/utf8.h"

void
editor_insert(struct editor *e, const char *text, size_t len)
{
	buf_splice(&e->sheet.text, e->cursor, 0, text, len);
	sheet_changed(&e->sheet, e->cursor);
	e->cursor += len;
}

void
editor_locate(struct editor *e, size_t *line, int *column)
{
	size_t start;

	sheet_wrap(&e->sheet, MAX(e->sheet.width, 1));
	*line = sheet_line_at(&e->sheet, e->cursor);
	start = e->sheet.lines.items[*line].start;
	*column = text_width(buf_str(&e->sheet.text) + start, e->cursor - start);
}

/* The start of the grapheme that holds the byte at `at`, searching from a character before it. */
static size_t
grapheme_at(const struct buf *text, size_t from, size_t at)
{
	size_t start = utf8_grapheme_before(text->data, from), next;

	while (start < at &&
	       (next = start + utf8_grapheme(text->data + start, text->len - start)) <= at)
		start = next;
	return start;
}

static size_t
vertical_target(struct editor *e, bool up)
{
	const char *text = buf_str(&e->sheet.text);
	const struct sheet_line *target;
	size_t line, at, end = e->sheet.text.len;
	int column;

	editor_locate(e, &line, &column);
	if (up ? line == 0 : line + 1 == e->sheet.lines.len)
		return up ? 0 : end;
	target = &e->sheet.lines.items[up ? line - 1 : line + 1];
	at = target->start + text_fit(text + target->start, target->len, column);

	/* Just past the end of a wrapped line is already the next one. */
	if (target != VEC_LAST(&e->sheet.lines))
		at = MIN(at, target[1].start - 1);
	at = grapheme_at(&e->sheet.text, target->start, at);

	/* A line can start inside the grapheme that the cursor is on. */
	return up || at > e->cursor || at == end ? at : at + utf8_grapheme(text + at, end - at);
}

static bool
is_space(char c)
{
	return c == ' ' || c == '\t' || c == '\n';
}

static size_t
target(struct editor *e, enum motion motion)
{
	const char *text = buf_str(&e->sheet.text);
	size_t at = e->cursor, len = e->sheet.text.len;

	switch (motion) {
	case MOVE_LEFT:
		return utf8_grapheme_before(text, at);
	case MOVE_RIGHT:
		return at < len ? at + utf8_grapheme(text + at, len - at) : at;
	case MOVE_WORD_LEFT:
		while (at > 0 && is_space(text[at - 1]))
			at--;
		while (at > 0 && !is_space(text[at - 1]))
			at--;
		return at;
	case MOVE_WORD_RIGHT:
		at += strspn(text + at, " \t\n");
		return at + strcspn(text + at, " \t\n");
	case MOVE_LINE_START:
		while (at > 0 && text[at - 1] != '\n')
			at--;
		return at;
	case MOVE_LINE_END:
		return at + strcspn(text + at, "\n");
	default:
		return vertical_target(e, motion == MOVE_UP);
	}
}

void
editor_move(struct editor *e, enum motion motion)
{
	e->cursor = target(e, motion);
}

static void
cut(struct editor *e, size_t from, size_t to, bool keep)
{
	if (keep && to > from)
		buf_splice(&e->killed, 0, e->killed.len, e->sheet.text.data + from, to - from);
	buf_splice(&e->sheet.text, from, to - from, NULL, 0);
	sheet_changed(&e->sheet, from);
	e->cursor = from;
}

void
editor_delete(struct editor *e, enum motion motion)
{
	size_t other = target(e, motion);

	cut(e, MIN(e->cursor, other), MAX(e->cursor, other),
	    motion != MOVE_LEFT && motion != MOVE_RIGHT);
}

void
editor_kill_all(struct editor *e)
{
	cut(e, 0, e->sheet.text.len, true);
}

void
editor_yank(struct editor *e)
{
	editor_insert(e, buf_str(&e->killed), e->killed.len);
}

char *
editor_take(struct editor *e)
{
	sheet_changed(&e->sheet, 0);
	e->cursor = 0;
	return buf_detach(&e->sheet.text);
}

void
editor_free(struct editor *e)
{
	sheet_free(&e->sheet);
	buf_free(&e->killed);
}
