/*
 * What the user has sent before: in this directory, from the engine, and here since the start.
 */
#ifndef CLIENT_TUI_VIEWS_RECALL_H
#define CLIENT_TUI_VIEWS_RECALL_H

#include "base/strv.h"

struct tui;

struct recall {
	struct strv entries; /* packed; the oldest first, each only once */
	bool loaded;         /* the engine's are among them */
	bool wanted;         /* a step back waits for that */
	size_t back;         /* how far back the input is; 0 for not at all */
	char *draft;         /* what it held before */
};

void recall_add(struct tui *tui, const char *text);
/* The entry that was sent as that message, or NULL. */
const char *recall_as_typed(const struct tui *tui, const char *message);

void recall_step(struct tui *tui, int direction);
void recall_search(struct tui *tui, int unused);

/* The draft that a recalled entry stands in front of, or NULL; and whether text is that entry. */
const char *recall_hidden_draft(const struct tui *tui);
bool recall_is_entry(const struct tui *tui, const char *text);

void recall_take(struct tui *tui, const struct strv *texts);
void recall_stop(struct tui *tui); /* the input is no longer a recalled entry */
void recall_forget(struct tui *tui);

#endif
