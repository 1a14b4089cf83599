/*
 * A rectangle of the screen, drawn a row at a time. A row that is the same as in the last frame
 * costs one comparison, so views simply draw everything every time.
 */
#ifndef CLIENT_TUI_TERM_PANE_H
#define CLIENT_TUI_TERM_PANE_H

#include "client/tui/text/galley.h"
#include "client/tui/text/glyph.h"
#include "client/tui/text/sheet.h"

struct rect {
	int y, x, height, width;
};

struct pane_row {
	struct ink ink;
	size_t right; /* where the part at the right edge starts, plus one; or 0 */
	bool selected;
};

struct pane {
	struct rect rect;
	int y;       /* the row being built */
	int changed; /* rows drawn anew; for the caller to reset */

	/* Private. */
	struct pane_row row;
	VEC(struct pane_row) shown;
};

/*
 * Also forgets what was drawn, as is needed after the screen was cleared. Its last `covered` rows
 * lie under another pane.
 */
void pane_place(struct pane *pane, struct rect rect, int covered);
void pane_free(struct pane *pane);

void pane_add(struct pane *pane, enum style style, const char *text);
void pane_addf(struct pane *pane, enum style style, const char *fmt, ...) PRINTF(3, 4);
void pane_add_repeated(struct pane *pane, enum style style, const char *text, int count);
void pane_add_line(struct pane *pane, enum style style, const struct sheet *sheet, size_t line);

/* With a style other than plain, that replaces the row's own. */
void pane_add_row(struct pane *pane, enum style style, const struct galley *galley, size_t row);

/* Text that is cut or padded to so many columns. */
void pane_add_column(struct pane *pane, enum style style, const char *text, int width);

/* A stretch of rule with a label near its start. */
void pane_add_rule(struct pane *pane, int width, enum style style, const char *label);

/* Whole rows of wrapped text, with a margin. */
void pane_add_paragraph(struct pane *pane, enum style style, const char *text);

/* Gives every occurrence in the row so far a style. NULL occurs nowhere. */
void pane_mark(struct pane *pane, const char *text, enum style style);

/* The columns that the row takes so far. */
int pane_column(const struct pane *pane);

/* What is added from here on goes to the right edge, and the left part is cut first. */
void pane_align_right(struct pane *pane);

/* Draws the row, unless it is below the pane, and starts the next. */
void pane_end_row(struct pane *pane, bool selected);

/* Blanks the remaining rows, and goes back to the top. */
void pane_finish(struct pane *pane);

static inline bool
pane_is_full(const struct pane *pane)
{
	return pane->y >= pane->rect.height;
}

static inline bool
rect_contains(struct rect rect, int y, int x)
{
	return y >= rect.y && y < rect.y + rect.height && x >= rect.x && x < rect.x + rect.width;
}

/* The first row to show of a list, so that row `wanted` is in view with a little after it. */
int list_scroll(int height, int top, int wanted, int count);

/* Lines between panes, which are drawn only when the layout changes. */
void pane_draw_bar(int y, int x, int height);

#endif
