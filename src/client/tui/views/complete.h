/*
 * Completions of the word at the cursor: commands, their arguments, and files after an @.
 */
#ifndef CLIENT_TUI_VIEWS_COMPLETE_H
#define CLIENT_TUI_VIEWS_COMPLETE_H

#include "client/tui/keymap.h"
#include "client/tui/views/menu.h"
#include "protocol/event.h"

struct tui;

struct completion {
	struct menu menu;
	enum { COMPLETE_COMMAND, COMPLETE_ARGUMENT, COMPLETE_FILE } kind;
	size_t start; /* of the word in the input */
	char *word, *title;
	char *before; /* the input up to the cursor, as it was when the menu was made */
	bool moved;   /* the user has chosen in it */

	struct event files; /* the engine's last answer */
	char *asked;        /* the last question, while an @ is being typed */
};

extern const struct hint completion_hints[HINTS];

/* After the input may have changed. */
void complete_update(struct tui *tui);

/* Offers nothing until the input changes again. */
void complete_dismiss(struct tui *tui, int unused);
void complete_accept(struct tui *tui, int unused);
void complete_take_files(struct tui *tui, const struct event *files);
bool complete_is_open(const struct tui *tui);
void complete_draw(struct tui *tui, struct pane *pane);
void complete_free(struct completion *completion);

#endif
