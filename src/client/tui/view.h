/*
 * The screen is five views. Each has a pane, draws it from the mirror, and has a table of keys for
 * when it has the focus; help on keys follows from those tables.
 */
#ifndef CLIENT_TUI_VIEW_H
#define CLIENT_TUI_VIEW_H

#include "client/tui/editor.h"
#include "client/tui/keys.h"
#include "client/tui/mirror.h"
#include "client/tui/pane.h"
#include "client/tui/uplink.h"

/* In the order in which Tab visits them. */
enum view_id { VIEW_INPUT, VIEW_QUESTION, VIEW_MESSAGES, VIEW_PLAN, VIEW_SESSIONS, VIEWS };

/* A row of the transcript. Past the last block is its end. */
struct position {
	size_t block, row;
};

struct tui {
	struct mirror mirror;
	struct uplink uplink;
	struct pane panes[VIEWS];
	enum view_id focus;
	int64_t typed_at; /* when a key last went into the input */
	char *flash;      /* a short answer, shown until the next key */
	bool plan_toggled, repaint, quitting;

	struct {
		struct editor editor;
		char *stash; /* the draft, while the editor holds a command that a key has begun */
		int top, cursor_y, cursor_x;
	} input;
	struct {
		struct sheet body;
		size_t diff_from; /* where in the body a diff starts */
		int top;
		int64_t asked_at; /* until it has taken the focus; then 0 */
		char *command;    /* to send again once confirmed */
		char *refusing;   /* the call for which a reason is being typed */
		unsigned seen;    /* the mirror's count of questions */
		int held;         /* an answer that may yet become a word */
		int64_t held_until;
	} question;
	struct {
		struct position top;
		bool browsing; /* the view stays put rather than following the end */
		bool showing;  /* ... on a long answer, such as the help, which Esc leaves */
		size_t selected;
		int width;
	} messages;
	struct {
		char *selected; /* an id */
		int top;
	} plan, sessions;
};

struct binding {
	int keys[3];
	void (*run)(struct tui *tui, int argument);
	int argument;
	const char *help;
};

struct view {
	const char *title;              /* in the help */
	const char *hint;               /* in the status line */
	const struct binding *bindings; /* ends with a row of zeroes */
	void (*draw)(struct tui *tui, struct pane *pane);
	void (*enter)(struct tui *tui); /* on getting the focus; may be NULL */
};

extern const struct view input_view, question_view, messages_view, plan_view, sessions_view;
extern const struct view *const views[VIEWS];

/* focus.c */
void focus_set(struct tui *tui, enum view_id view);
void focus_handle_key(struct tui *tui, int key, const struct buf *paste);
void focus_add_help(struct buf *out);

/* input.c */
int input_height(struct tui *tui, int width);
void input_prefill(struct tui *tui, const char *command);
bool input_cancel_prefill(struct tui *tui);
void input_give_back(struct tui *tui, const char *text);
void input_add_help(struct buf *out);

/* question.c */
void question_sync(struct tui *tui); /* with the mirror, after that has changed */
void question_before_key(struct tui *tui, int key);
int question_height(struct tui *tui, int width);

/* Takes the focus, or gives an answer, if that is due. Returns the ms until it may be, or -1. */
int question_tick(struct tui *tui);

/* messages.c */
/* Adds something for this screen only, and brings its start into view. */
void messages_show(struct tui *tui, enum block_kind kind, const char *text);
void messages_dismiss(struct tui *tui); /* takes such an answer away again */
void messages_page(struct tui *tui, int direction);
void messages_toggle_all(struct tui *tui, int unused);
void messages_follow(struct tui *tui, int unused);

/* home.c: what an empty session shows. */
void home_draw(const struct mirror *mirror, struct pane *pane);

/* What the tour is asked to do. */
#define DEMO_PROMPT "Get this project ready for its 1.1 release."

#endif
