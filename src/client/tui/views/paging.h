/*
 * Moves in the messages that have to wait for the engine: for an older page, or for a session.
 */
#ifndef CLIENT_TUI_VIEWS_PAGING_H
#define CLIENT_TUI_VIEWS_PAGING_H

#include "base/base.h"

struct tui;

struct paging {
	/* A move that is tried again when the next page has come; or NULL. */
	void (*retry)(struct tui *tui);

	/* Where to go when this session has been opened: a row of an event's block, or a match. */
	char *session;
	int64_t seq;
	size_t row;
	bool match;
};

/* Asks for the next older page, after which `retry` runs. Returns false if there is none. */
bool paging_reach_back(struct tui *tui, void (*retry)(struct tui *tui));
void paging_go_on(struct tui *tui);   /* the page has come */
void paging_give_up(struct tui *tui); /* the user has done something else */

/* Once that session is open, shows what is sought in that event. */
void paging_aim(struct tui *tui, const char *session, int64_t seq);

/* Before and after a session is opened. The same one is shown at the same place. */
void paging_leave(struct tui *tui, const char *next);
void paging_arrive(struct tui *tui);

#endif
