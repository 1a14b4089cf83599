/*
 * How each style looks. A theme is a file NAME.json in the user's themes/ or in data/themes/, in
 * which each style has a description such as "bold 214 on black". Knows nothing of curses.
 */
#ifndef CLIENT_TUI_TERM_THEME_H
#define CLIENT_TUI_TERM_THEME_H

#include "base/message.h"
#include "client/tui/text/ink.h"

enum { LOOK_BOLD = 1, LOOK_DIM = 2, LOOK_ITALIC = 4, LOOK_UNDERLINE = 8, LOOK_REVERSE = 16 };

struct look {
	int foreground, background; /* 0 to 255, or -1 for that of the plain style */
	unsigned attributes;
};

struct theme {
	struct look looks[STYLES];
};

/* What the theme leaves out is as in the default one. */
bool theme_load(struct theme *theme, const char *config_dir, const char *name, struct message *why);
void theme_add_names(struct strv *names, const char *config_dir);

/* The nearest that a terminal with only 8 or 16 colours has. */
int theme_reduce(int colour, int colours);

#endif
