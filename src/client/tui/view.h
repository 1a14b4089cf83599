/*
 * The screen is six views. Each has a pane, draws it from the mirror, and has tables of keys for
 * when it has the focus. Its header declares its state, which only its own files change.
 */
#ifndef CLIENT_TUI_VIEW_H
#define CLIENT_TUI_VIEW_H

#include "client/i18n.h"
#include "client/tui/draft.h"
#include "client/tui/mirror.h"
#include "client/tui/prefs.h"
#include "client/tui/term/keys.h"
#include "client/tui/uplink.h"
#include "client/tui/views/complete.h"
#include "client/tui/views/history.h"
#include "client/tui/views/input.h"
#include "client/tui/views/messages.h"
#include "client/tui/views/picker.h"
#include "client/tui/views/plan.h"
#include "client/tui/views/question.h"
#include "client/tui/views/sessions.h"

/* In the order in which Tab visits them. The picker is only ever opened. */
enum view_id {
	VIEW_INPUT,
	VIEW_QUESTION,
	VIEW_MESSAGES,
	VIEW_PLAN,
	VIEW_SESSIONS,
	VIEW_PICKER,
	VIEWS
};

struct tui {
	struct prefs prefs;
	struct mirror mirror;
	struct uplink uplink;
	struct draft draft;

	struct pane panes[VIEWS];
	enum view_id focus;
	enum view_id behind; /* where the focus was before a picker or a question took it */
	int cursor_y, cursor_x;
	int key;          /* the one being handled */
	int64_t typed_at; /* when a key last went into the input */
	char *flash;      /* a short answer, shown until the next key */
	bool in_front;    /* the terminal has said that it has the user's attention */
	bool plan_toggled, repaint, quitting;

	struct input input;
	struct completion completion;
	struct history_walk history;
	struct question question;
	struct messages messages;
	struct plan_panel plan;
	struct sidebar sessions;
	struct picker picker;
};

struct view {
	const struct keyset *keys[3]; /* tried in order, and then those that work everywhere */
	struct hint hints[HINTS];
	void (*draw)(struct tui *tui, struct pane *pane);

	void (*free)(struct tui *tui);

	/* These may be NULL. */
	void (*enter)(struct tui *tui);          /* on getting the focus */
	void (*click)(struct tui *tui, int row); /* after that */
	void (*wheel)(struct tui *tui, int direction);
};

extern const struct view input_view, question_view, messages_view, plan_view, sessions_view,
	picker_view;
extern const struct keyset global_keys, input_keys, edit_keys, completion_keys, question_keys,
	messages_keys, plan_keys, sessions_keys, picker_keys;

/* focus.c */
extern const struct view *const views[VIEWS];
extern const struct keyset *const keysets[]; /* ends with NULL */
void focus_set(struct tui *tui, enum view_id view);

/* The view that the user is in, looking through a picker or a confirmation. */
enum view_id focus_place(const struct tui *tui);

/* The editor that keys go to. */
struct editor *focus_editor(struct tui *tui);
void focus_handle_key(struct tui *tui, int key, const struct keys *keys);

/* An action's first key as a new string, which is empty if it has none. */
char *focus_key_for(const struct tui *tui, const char *action);

/* react.c */
/* Says something for a moment; or, if it does not fit there, in the messages. */
void tui_say(struct tui *tui, const char *text);

/* Shows an error, and frees it. */
void tui_complain(struct tui *tui, struct message *why);

/* With a NULL session, to a new one. */
void tui_switch(struct tui *tui, const char *session);

/* What the tour is asked to do. */
#define DEMO_PROMPT "Get this project ready for its 1.1 release."

#endif
