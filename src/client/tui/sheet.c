#include <wchar.h>

#include "base/text.h"
#include "base/utf8.h"
#include "client/tui/sheet.h"

#define TAB_WIDTH 4

bool
cell_is_shown(int32_t cp)
{
	return !text_is_control(cp) && (cp < 0x80 || wcwidth((wchar_t)cp) >= 0);
}

int
cell_width(int32_t cp, int column)
{
	if (cp == '\t')
		return TAB_WIDTH - column % TAB_WIDTH;
	if (cp < 0x80)
		return text_is_control(cp) ? 2 : 1;
	return cell_is_shown(cp) ? wcwidth((wchar_t)cp) : 1;
}

int
text_width(const char *s, size_t len)
{
	int width = 0;

	for (size_t at = 0; at < len;) {
		int32_t cp;

		at += utf8_decode(s + at, len - at, &cp);
		width += cell_width(cp, width);
	}
	return width;
}

size_t
text_fit(const char *s, size_t len, int width)
{
	size_t at = 0;

	for (int column = 0; at < len;) {
		int32_t cp;
		size_t size = utf8_decode(s + at, len - at, &cp);

		if ((column += cell_width(cp, column)) > width)
			break;
		at += size;
	}
	return at;
}

/* The length of the line that starts s. It takes at least one character, however narrow. */
static size_t
break_line(const char *s, size_t len, int width, size_t *next)
{
	size_t at = 0, chance = 0;
	bool worded = false;

	for (int column = 0; at < len && s[at] != '\n';) {
		int32_t cp;
		size_t size = utf8_decode(s + at, len - at, &cp);
		int cells = cell_width(cp, column);

		if (cells == 2 && cp >= 0x80 && worded) /* CJK text breaks anywhere */
			chance = at;
		if ((column += cells) > width && at > 0 && cells > 0) {
			*next = cp == ' ' ? at + 1 : chance > 0 ? chance : at;
			return MIN(*next, at);
		}
		at += size;
		if (cp == ' ' && worded)
			chance = at;
		worded |= cp != ' ' && cp != '\t';
	}
	*next = at + 1;
	return at;
}

size_t
sheet_wrap(struct sheet *sheet, int width)
{
	const char *text = buf_str(&sheet->text);
	struct sheet_line line = {0};
	size_t at = 0, next;

	if (width != sheet->width)
		sheet->lines.len = 0;
	else if (sheet->lines.len > 0 && sheet->wrapped == sheet->text.len)
		return sheet->lines.len;
	if (sheet->lines.len > 0) {
		line = sheet->lines.items[--sheet->lines.len];
		at = line.start;
	}
	for (; at <= sheet->text.len; at += next) {
		if (at == 0 || text[at - 1] == '\n')
			line.lead = text[at];
		line.start = (uint32_t)at;
		line.len = (uint32_t)break_line(text + at, sheet->text.len - at, width, &next);
		*VEC_PUSH(&sheet->lines) = line;
	}
	sheet->width = width;
	sheet->wrapped = sheet->text.len;
	return sheet->lines.len;
}

size_t
sheet_line_at(const struct sheet *sheet, size_t offset)
{
	size_t low = 0, high = sheet->lines.len;

	while (low + 1 < high) {
		size_t middle = (low + high) / 2;

		*(sheet->lines.items[middle].start <= offset ? &low : &high) = middle;
	}
	return low;
}

/* A change can pull a word back onto the line before its own, and past a tab onto another. */
void
sheet_changed(struct sheet *sheet, size_t from)
{
	sheet->lines.len = MAX(sheet_line_at(sheet, from), 1) - 1;
	sheet->wrapped = SIZE_MAX;
}

void
sheet_set(struct sheet *sheet, const char *text)
{
	buf_truncate(&sheet->text, 0);
	buf_adds(&sheet->text, text);
	buf_trim(&sheet->text);
	sheet_changed(sheet, 0);
}

void
sheet_free(struct sheet *sheet)
{
	buf_free(&sheet->text);
	VEC_FREE(&sheet->lines);
}
