/*
 * The sidebar: sessions under their projects, each marked with what it is doing.
 */
#ifndef CLIENT_TUI_VIEWS_SESSIONS_H
#define CLIENT_TUI_VIEWS_SESSIONS_H

#include "client/tui/term/pane.h"
#include "protocol/event.h"

struct tui;

struct sidebar {
	char *selected; /* an id */
	int at;         /* its index when last seen, for when it leaves the list */
	int top;
	bool archive; /* the archived sessions are listed too */
};

void sessions_new(struct tui *tui, int unused);

/* Two columns that say what a session is doing. */
void sessions_add_mark(const struct tui *tui, struct pane *pane,
                       const struct session_info *session);

/* switcher.c: getting to a session without the sidebar. */
void sessions_switch(struct tui *tui, const char *session); /* with NULL, to a new one */
void sessions_pick(struct tui *tui, int unused);
void sessions_attend(struct tui *tui, int unused);
void sessions_search(struct tui *tui, int unused);
void sessions_take_found(struct tui *tui, const session_list *found);

/*
 * Tells the engine that the user has seen the open session so far. Only a key shows that, since a
 * link can be dead for hours before anything notices.
 */
void sessions_note_seen(struct tui *tui);

/* Does it wait for an answer, or have one that is unread? */
bool sessions_wants_user(const struct session_info *session);

/* Its project and its age, as a new string. */
char *sessions_describe(const struct tui *tui, const struct session_info *session);

#endif
