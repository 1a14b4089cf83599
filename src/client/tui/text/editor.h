/*
 * The text that the user is typing, edited by grapheme. Pure.
 */
#ifndef CLIENT_TUI_TEXT_EDITOR_H
#define CLIENT_TUI_TEXT_EDITOR_H

#include "client/tui/text/sheet.h"

/* A long paste, for which the text has a label that is moved over and deleted as one. */
struct fold {
	char *label, *text;
};

struct snapshot {
	char *text;
	size_t cursor;
};

/* All zeroes is an empty editor. */
struct editor {
	struct sheet sheet;
	size_t cursor;
	char *killed; /* what was last cut, packed */
	VEC(struct fold) folds;
	VEC(struct snapshot) undo;
	enum { DID_OTHER, DID_TYPE, DID_ERASE } last; /* a run of either is undone as one */
};

enum motion {
	MOVE_LEFT,
	MOVE_RIGHT,
	MOVE_WORD_LEFT,
	MOVE_WORD_RIGHT,
	MOVE_LINE_START,
	MOVE_LINE_END,
	MOVE_UP,
	MOVE_DOWN
};

void editor_insert(struct editor *editor, const char *text, size_t len);
/* The same, but long text is folded. */
void editor_paste(struct editor *editor, const char *text);

/* Puts text in the place of all from an offset to the cursor. */
void editor_replace(struct editor *editor, size_t from, const char *text);

/*
 * Text that is kept for later is packed: its folds are opened but marked, so that they come back as
 * folds. These return new strings. A message that was not typed here is all one fold if it is long.
 */
char *editor_packed(const struct editor *editor);
char *editor_pack(const char *message);
char *editor_unpack(const char *packed);

/* Replaces everything with packed text, as one change. */
void editor_set(struct editor *editor, const char *packed);

void editor_move(struct editor *editor, enum motion motion);

/* Deletes from the cursor to where the motion leads. More than a character can be put back. */
void editor_delete(struct editor *editor, enum motion motion);
void editor_kill_all(struct editor *editor);
void editor_yank(struct editor *editor);

void editor_undo(struct editor *editor);

/* The text as it is shown; and, as a new string, with its folds opened. */
const char *editor_shown(const struct editor *editor);
char *editor_text(const struct editor *editor);

/* Starts afresh, but for what was last cut. */
void editor_clear(struct editor *editor);

/* Where the cursor is in the sheet as it was last wrapped. */
void editor_locate(struct editor *editor, size_t *line, int *column);
void editor_free(struct editor *editor);

#endif
