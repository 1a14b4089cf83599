/*
 * The lines in which the user types.
 */
#ifndef CLIENT_TUI_VIEWS_INPUT_H
#define CLIENT_TUI_VIEWS_INPUT_H

#include "client/tui/text/editor.h"

struct tui;

struct input {
	struct editor editor;
	struct editor stash; /* the draft, while the editor holds a command that a key has begun */
	bool prefilled;
	int top;
};

int input_height(struct tui *tui, int width);

/* With `later`, as a follow-up. */
void input_submit(struct tui *tui, int later);

/* Puts the draft aside for a command, and brings it back. */
void input_prefill(struct tui *tui, const char *command);
bool input_cancel_prefill(struct tui *tui);

/* The draft, as a new string, also if something else is showing in its place. */
char *input_draft(const struct tui *tui);
void input_reset(struct tui *tui, const char *text);

/* Puts text before what has been typed meanwhile. */
void input_give_back(struct tui *tui, const char *text);

/* Keeps what was typed and then not taken. */
void input_refused(struct tui *tui, const char *text);

#endif
