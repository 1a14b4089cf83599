/*
 * A rectangle of the screen, drawn a row at a time. All text reaches curses through here, and none
 * of it can act on the terminal. A row that is the same as in the last frame costs one comparison,
 * so views simply draw everything every time.
 */
#ifndef CLIENT_TUI_PANE_H
#define CLIENT_TUI_PANE_H

#include "client/tui/sheet.h"

enum style { STYLE_PLAIN, STYLE_DIM, STYLE_BOLD, STYLE_ACCENT, STYLE_GOOD, STYLE_BAD, STYLE_WARN };

enum glyph {
	GLYPH_RULE,
	GLYPH_BAR,
	GLYPH_TEE_DOWN,
	GLYPH_TEE_UP,
	GLYPH_PROMPT,
	GLYPH_DOT,
	GLYPH_ELLIPSIS,
	GLYPH_FOLDED,
	GLYPH_UNFOLDED,
	GLYPH_PENDING,
	GLYPH_CURRENT,
	GLYPH_DONE,
	GLYPH_FAILED,
	GLYPH_SKIPPED,
	GLYPH_CANCELLED,
	GLYPH_RUNNING,
	GLYPH_STOPPED,
};

struct rect {
	int y, x, height, width;
};

struct pane {
	struct rect rect;
	int y;       /* the row being built */
	int changed; /* rows drawn anew; for the caller to reset */

	/* Private. */
	struct buf row;
	VEC(struct buf) shown;
};

/* Once, after the terminal has started. */
void pane_init_styles(void);

/* In UTF-8 if the terminal has it, else in ASCII. */
const char *glyph(enum glyph glyph);

/* Also forgets what was drawn, as is needed after the screen was cleared. */
void pane_place(struct pane *pane, struct rect rect);
void pane_free(struct pane *pane);

void pane_add(struct pane *pane, enum style style, const char *text);
void pane_addf(struct pane *pane, enum style style, const char *fmt, ...) PRINTF(3, 4);
void pane_add_repeated(struct pane *pane, enum style style, const char *text, int count);
void pane_add_line(struct pane *pane, enum style style, const struct sheet *sheet, size_t line);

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

/* The first row to show of a list, so that row `wanted` is in view with a little after it. */
int pane_scroll(const struct pane *pane, int top, int wanted, int count);

/* Lines between panes, which are drawn only when the layout changes. */
void pane_draw_bar(int y, int x, int height);

/* The style of a diff's line that starts with `lead`. */
enum style pane_diff_style(char lead);

#endif
