/*
 * The text that the user is typing, edited by grapheme. Pure.
 */
#ifndef CLIENT_TUI_EDITOR_H
#define CLIENT_TUI_EDITOR_H

#include "client/tui/sheet.h"

/* All zeroes is an empty editor. */
struct editor {
	struct sheet sheet;
	size_t cursor;
	struct buf killed; /* what was last cut, until it is put back */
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
void editor_move(struct editor *editor, enum motion motion);

/* Deletes from the cursor to where the motion leads. More than a character can be put back. */
void editor_delete(struct editor *editor, enum motion motion);
void editor_kill_all(struct editor *editor);
void editor_yank(struct editor *editor);

/* Empties the editor, and gives its text to the caller. */
char *editor_take(struct editor *editor);

/* Where the cursor is in the sheet as it was last wrapped. */
void editor_locate(struct editor *editor, size_t *line, int *column);
void editor_free(struct editor *editor);

#endif
