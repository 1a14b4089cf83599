/* The keys that edit text, in the input and in pickers. They are readline's. */
#include "client/tui/view.h"

static void
move_cursor(struct tui *t, int motion)
{
	editor_move(focus_editor(t), (enum motion)motion);
}

static void
cut(struct tui *t, int motion)
{
	editor_delete(focus_editor(t), (enum motion)motion);
}

static void
yank(struct tui *t, UNUSED int unused)
{
	editor_yank(focus_editor(t));
}

static void
undo(struct tui *t, UNUSED int unused)
{
	editor_undo(focus_editor(t));
}

static const struct binding bindings[] = {
	{"left", {K_LEFT}, move_cursor, MOVE_LEFT, N_("back a character")},
	{"right", {K_RIGHT, CONTROL('f')}, move_cursor, MOVE_RIGHT, N_("forward a character")},
	{"word-left",
         {K_CTRL | K_LEFT, K_ALT | K_LEFT, K_ALT | 'b'},
         move_cursor,
         MOVE_WORD_LEFT,
         N_("back a word")},
	{"word-right",
         {K_CTRL | K_RIGHT, K_ALT | K_RIGHT, K_ALT | 'f'},
         move_cursor,
         MOVE_WORD_RIGHT,
         N_("forward a word")},
	{"start",
         {K_HOME, CONTROL('a')},
         move_cursor,
         MOVE_LINE_START,
         N_("to the start of the line")},
	{"end", {K_END, CONTROL('e')}, move_cursor, MOVE_LINE_END, N_("to the end of the line")},
	{"backspace", {K_BACKSPACE, K_SHIFT | K_BACKSPACE}, cut, MOVE_LEFT, N_("delete backwards")},
	{"delete", {K_DELETE}, cut, MOVE_RIGHT, N_("delete forwards")},
	{"cut-word",
         {CONTROL('w'), K_ALT | K_BACKSPACE, K_CTRL | K_BACKSPACE},
         cut,
         MOVE_WORD_LEFT,
         N_("cut the word before")},
	{"cut-next-word",
         {K_ALT | 'd', K_CTRL | K_DELETE},
         cut,
         MOVE_WORD_RIGHT,
         N_("cut the word after")},
	{"cut-to-start", {CONTROL('u')}, cut, MOVE_LINE_START, N_("cut to the start of the line")},
	{"cut-to-end", {CONTROL('k')}, cut, MOVE_LINE_END, N_("cut to the end of the line")},
	{"yank", {CONTROL('y')}, yank, 0, N_("put back what was cut")},
	{"undo", {CONTROL('_'), K_ALT | 'u'}, undo, 0, N_("undo")},
	{0},
};

const struct keyset edit_keys = {"edit", N_("Wherever text is typed:"), bindings, true};
