/*
 * A list to choose from, narrowed by a query. Pickers and completions are made of it.
 */
#ifndef CLIENT_TUI_VIEWS_MENU_H
#define CLIENT_TUI_VIEWS_MENU_H

#include "base/fuzzy.h"
#include "client/tui/term/pane.h"

#define MENU_ROWS 10

struct choice {
	char *value;          /* what choosing it means */
	char *label, *detail; /* what is shown */
	int64_t number;       /* for the owner */
};

/* All zeroes is an empty menu. */
struct menu {
	VEC(struct choice) choices;
	fuzzy_hits shown;
	size_t selected; /* among those shown */
	int top;
};

enum matching {
	MATCH_ALL,   /* the choices are an answer to the query already */
	MATCH_LABEL, /* by some of its letters, the best first */
	MATCH_BOTH,  /* the same; and after those, by words in the detail */
	MATCH_WORDS, /* by words in the value, in the given order */
};

/* The strings are copied, the last two onto one line. Nothing shows until menu_filter(). */
struct choice *menu_add(struct menu *menu, const char *value, const char *label,
                        const char *detail);
void menu_filter(struct menu *menu, const char *query, enum matching matching);
void menu_move(struct menu *menu, int by);

/* NULL if none is shown. */
const struct choice *menu_selected(const struct menu *menu);

/* Fills the rest of the pane. The query is marked where it occurs. */
void menu_draw(struct menu *menu, struct pane *pane, const char *query);
void menu_free(struct menu *menu);

#endif
