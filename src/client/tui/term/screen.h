/*
 * The cells of the screen. All text reaches curses through here, and none of it can act on the
 * terminal. Like curses, it has one state for the process.
 */
#ifndef CLIENT_TUI_TERM_SCREEN_H
#define CLIENT_TUI_TERM_SCREEN_H

#include "client/tui/term/theme.h"

/* After the terminal has started, and at any time later. NO_COLOR leaves only the attributes. */
void screen_set_theme(const struct theme *theme);
void screen_free(void);

/* Blanks all cells. With `repaint`, the terminal is no longer trusted to show what it was sent. */
void screen_clear(bool repaint);

struct stroke {
	const struct ink *ink;
	size_t from, to;
	bool selected;
};

/* Fills exactly `width` cells, cutting the text with an ellipsis or padding it. */
void screen_put(int y, int x, int width, struct stroke stroke);

/* Sends what has changed. `whole` asks a terminal that can to show it all at once. */
void screen_show(int cursor_y, int cursor_x, bool cursor, bool whole);

#endif
