#include <curses.h>
#include <wchar.h>

#include "base/utf8.h"
#include "client/i18n.h"
#include "client/tui/pane.h"

/* In a row under construction, a NUL and a code come before each span. */
enum { CODE_RIGHT = '>', CODE_SELECTED = '!', CODE_STYLE = 'a' };

static const struct {
	attr_t attributes;
	short colour; /* 0 for the terminal's own */
} styles[] = {
	[STYLE_PLAIN] = {A_NORMAL, 0},
	[STYLE_DIM] = {A_DIM, 0},
	[STYLE_BOLD] = {A_BOLD, 0},
	[STYLE_ACCENT] = {A_NORMAL, COLOR_CYAN},
	[STYLE_GOOD] = {A_NORMAL, COLOR_GREEN},
	[STYLE_BAD] = {A_NORMAL, COLOR_RED},
	[STYLE_WARN] = {A_BOLD, COLOR_YELLOW},
};

void
pane_init_styles(void)
{
	if (!str_empty(getenv("NO_COLOR")) || !has_colors() || start_color() != OK)
		return;
	use_default_colors();
	for (size_t i = 0; i < COUNT(styles); i++)
		if (styles[i].colour != 0)
			init_pair(styles[i].colour, styles[i].colour, -1);
}

const char *
glyph(enum glyph glyph)
{
	static const char *const glyphs[][2] = {
		[GLYPH_RULE] = {"-", "─"},      [GLYPH_BAR] = {"|", "│"},
		[GLYPH_TEE_DOWN] = {"+", "┬"},  [GLYPH_TEE_UP] = {"+", "┴"},
		[GLYPH_PROMPT] = {">", "›"},    [GLYPH_DOT] = {"-", "·"},
		[GLYPH_ELLIPSIS] = {"~", "…"},  [GLYPH_FOLDED] = {">", "▸"},
		[GLYPH_UNFOLDED] = {"v", "▾"},  [GLYPH_PENDING] = {"o", "○"},
		[GLYPH_CURRENT] = {">", "▶"},   [GLYPH_DONE] = {"+", "✓"},
		[GLYPH_FAILED] = {"x", "✗"},    [GLYPH_SKIPPED] = {"/", "⊘"},
		[GLYPH_CANCELLED] = {"-", "–"}, [GLYPH_RUNNING] = {"*", "●"},
		[GLYPH_STOPPED] = {"=", "■"},
	};

	return glyphs[glyph][i18n_is_utf8()];
}

void
pane_free(struct pane *pane)
{
	VEC_EACH (row, &pane->shown)
		buf_free(row);
	VEC_FREE(&pane->shown);
	buf_free(&pane->row);
}

void
pane_place(struct pane *pane, struct rect rect)
{
	pane_free(pane);
	pane->rect = rect.height > 0 && rect.width > 0 ? rect : (struct rect){0};
	for (int y = 0; y < pane->rect.height; y++)
		VEC_PUSH(&pane->shown);
}

static void
add_code(struct pane *pane, int code)
{
	buf_add(&pane->row, (char[]){'\0', (char)code}, 2);
}

void
pane_add(struct pane *pane, enum style style, const char *text)
{
	add_code(pane, CODE_STYLE + (int)style);
	buf_adds(&pane->row, text);
}

void
pane_addf(struct pane *pane, enum style style, const char *fmt, ...)
{
	va_list ap;

	add_code(pane, CODE_STYLE + (int)style);
	va_start(ap, fmt);
	buf_vaddf(&pane->row, fmt, ap);
	va_end(ap);
}

void
pane_add_repeated(struct pane *pane, enum style style, const char *text, int count)
{
	size_t len = strlen(text);

	add_code(pane, CODE_STYLE + (int)style);
	while (count-- > 0)
		buf_add(&pane->row, text, len);
}

void
pane_add_line(struct pane *pane, enum style style, const struct sheet *sheet, size_t line)
{
	const char *text = buf_str(&sheet->text) + sheet->lines.items[line].start;
	size_t len = strnlen(text, sheet->lines.items[line].len);

	add_code(pane, CODE_STYLE + (int)style);
	buf_add(&pane->row, text, len - (len > 0 && str_starts(text + len - 1, "\r\n")));
}

void
pane_align_right(struct pane *pane)
{
	add_code(pane, CODE_RIGHT);
}

static void
put(int32_t cp)
{
	wchar_t wide = (wchar_t)cp;

	if (cp < 0x80)
		addch((chtype)cp);
	else
		addnwstr(&wide, 1);
}

static void
put_text(const char *s, size_t len)
{
	int column = 0;

	for (size_t at = 0; at < len;) {
		int32_t cp;
		int cells;

		at += utf8_decode(s + at, len - at, &cp);
		cells = cell_width(cp, column);
		if (cp == '\t')
			printw("%*s", cells, "");
		else if (cp < 0x80 && !cell_is_shown(cp))
			printw("^%c", cp ^ 0x40);
		else if (!cell_is_shown(cp))
			put(i18n_is_utf8() ? UTF8_REPLACEMENT : '?');
		else if (cells > 0 || column > 0) /* a mark must not land on the cell before ours */
			put(cp);
		column += cells;
	}
}

static int
spans_width(const char *at, const char *end)
{
	int width = 0;

	for (; at < end; at += 2 + strlen(at + 2))
		width += text_width(at + 2, strlen(at + 2));
	return width;
}

/* Draws the spans into exactly `width` columns, cutting or padding them. */
static void
put_spans(const char *at, const char *end, int width, attr_t extra)
{
	bool cut = spans_width(at, end) > width && width > 0;

	width -= cut;
	for (bool whole = true; at < end && whole; at += 2 + strlen(at + 2)) {
		size_t len = strlen(at + 2), fit = text_fit(at + 2, len, width);

		if (at[1] >= CODE_STYLE && extra == A_NORMAL)
			attr_set(styles[at[1] - CODE_STYLE].attributes,
			         COLOR_PAIRS > 0 ? styles[at[1] - CODE_STYLE].colour : 0, NULL);
		put_text(at + 2, fit);
		width -= text_width(at + 2, fit);
		whole = fit == len;
	}
	if (cut)
		put_text(glyph(GLYPH_ELLIPSIS), strlen(glyph(GLYPH_ELLIPSIS)));
	attr_set(extra, 0, NULL);
	while (width-- > 0)
		addch(' ');
}

static void
draw_row(const struct pane *pane, bool selected)
{
	const char *start = buf_str(&pane->row), *end = start + pane->row.len;
	const char *right = memmem(start, pane->row.len, (char[]){'\0', CODE_RIGHT}, 2);
	attr_t extra = selected ? A_REVERSE : A_NORMAL;
	int room = pane->rect.width, reserved;

	right = right != NULL ? right : end;
	reserved = spans_width(right, end);
	reserved = MIN(reserved, MAX(room - spans_width(start, right), room * 3 / 5));
	move(pane->rect.y + pane->y, pane->rect.x);
	attr_set(extra, 0, NULL);
	put_spans(start, right, room - reserved, extra);
	put_spans(right, end, reserved, extra);
}

void
pane_end_row(struct pane *pane, bool selected)
{
	if (selected)
		add_code(pane, CODE_SELECTED);
	if (!pane_is_full(pane)) {
		struct buf *shown = &pane->shown.items[pane->y], old = *shown;

		if (old.len != pane->row.len ||
		    memcmp(buf_str(&old), buf_str(&pane->row), old.len) != 0) {
			draw_row(pane, selected);
			pane->changed++;
			*shown = pane->row;
			pane->row = old;
		}
	}
	buf_truncate(&pane->row, 0);
	pane->y++;
}

void
pane_finish(struct pane *pane)
{
	while (!pane_is_full(pane))
		pane_end_row(pane, false);
	pane->y = 0;
}

int
pane_scroll(const struct pane *pane, int top, int wanted, int count)
{
	int height = pane->rect.height, margin = MIN(2, (height - 1) / 2);

	top = MAX(top, wanted + margin - height + 1);
	top = MIN(top, MIN(wanted - margin, count - height));
	return MAX(top, 0);
}

void
pane_draw_bar(int y, int x, int height)
{
	attr_set(styles[STYLE_DIM].attributes, 0, NULL);
	for (int i = 0; i < height; i++)
		if (move(y + i, x) == OK)
			put_text(glyph(GLYPH_BAR), strlen(glyph(GLYPH_BAR)));
	attr_set(A_NORMAL, 0, NULL);
}

enum style
pane_diff_style(char lead)
{
	return lead == '+'   ? STYLE_GOOD
	       : lead == '-' ? STYLE_BAD
	       : lead == '@' ? STYLE_ACCENT
	                     : STYLE_PLAIN;
}
