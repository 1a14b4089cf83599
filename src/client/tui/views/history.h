/*
 * What the user has sent before: in this directory, from the engine, and here since the start.
 */
#ifndef CLIENT_TUI_VIEWS_HISTORY_H
#define CLIENT_TUI_VIEWS_HISTORY_H

#include "base/strv.h"

struct tui;

struct history_walk {
	struct strv entries; /* the oldest first, each only once */
	bool loaded;         /* the engine's are among them */
	bool wanted;         /* a step back waits for that */
	size_t back;         /* how far back the input is; 0 for not at all */
	char *draft;         /* what it held before */
};

void history_add(struct tui *tui, const char *text);
void history_step(struct tui *tui, int direction);
void history_search(struct tui *tui, int unused);

/* The draft that a recalled entry stands in front of, until that is edited; or NULL. */
const char *history_hidden_draft(const struct tui *tui);

void history_take(struct tui *tui, const struct strv *texts);
void history_stop(struct tui *tui); /* the input is no longer a recalled entry */
void history_forget(struct tui *tui);

#endif
