/* The input line, and the commands that are about the screen itself. */
#include "client/i18n.h"
#include "client/tui/view.h"
#include "client/words.h"

#define GUTTER 3

static void
quit(struct tui *t)
{
	t->quitting = true;
}

static void
demo(struct tui *t)
{
	uplink_open(&t->uplink, NULL, true);
	uplink_send(&t->uplink, &(struct input){.text = DEMO_PROMPT});
}

static const struct {
	struct command_info info;
	void (*run)(struct tui *tui);
} commands[] = {
	{{"demo", NULL, N_("take a tour that needs no model"), NULL}, demo},
	{{"quit", NULL, N_("detach; work that is running goes on"), NULL}, quit},
	{{"bye", NULL, N_("the same"), NULL}, quit},
};

void
input_add_help(struct buf *out)
{
	for (size_t i = 0; i < COUNT(commands); i++)
		words_command(out, &commands[i].info);
}

static bool
run_own_command(struct tui *t, const char *text)
{
	char *word = str_word(&text);
	bool found = false;

	for (size_t i = 0; i < COUNT(commands) && *word == '/' && !found; i++)
		if ((found = strcasecmp(commands[i].info.name, word + 1) == 0 && *text == '\0'))
			commands[i].run(t);
	free(word);
	return found;
}

void
input_prefill(struct tui *t, const char *command)
{
	input_cancel_prefill(t);
	t->input.stash = editor_take(&t->input.editor);
	editor_insert(&t->input.editor, command, strlen(command));
	focus_set(t, VIEW_INPUT);
}

bool
input_cancel_prefill(struct tui *t)
{
	if (t->input.stash == NULL)
		return false;
	editor_kill_all(&t->input.editor);
	editor_insert(&t->input.editor, t->input.stash, strlen(t->input.stash));
	str_set(&t->input.stash, NULL);
	return true;
}

/* A refused command is usually not wanted again, and would be in the way of the next. */
void
input_give_back(struct tui *t, const char *text)
{
	struct editor *editor = &t->input.editor;
	char *newer;

	if (request_is_command(text)) {
		buf_splice(&editor->killed, 0, editor->killed.len, text, strlen(text));
		str_set(&t->flash, _("Ctrl+Y brings that command back"));
		return;
	}
	newer = editor_take(editor);
	editor_insert(editor, text, strlen(text));
	editor_insert(editor, "\n", *newer != '\0');
	editor_insert(editor, newer, strlen(newer));
	free(newer);
}

static void
newline(struct tui *t, UNUSED int unused)
{
	editor_insert(&t->input.editor, "\n", 1);
}

static void
submit(struct tui *t, UNUSED int unused)
{
	struct editor *editor = &t->input.editor;
	char *text;

	if (editor->cursor > 0 && editor->sheet.text.data[editor->cursor - 1] == '\\') {
		editor_delete(editor, MOVE_LEFT);
		newline(t, 0);
		return;
	}
	text = editor_take(editor);
	if (!str_blank(text) && !run_own_command(t, text))
		uplink_send(&t->uplink, &(struct input){.text = text,
		                                        .typed = true,
		                                        .about = t->input.stash != NULL
		                                                         ? t->question.refusing
		                                                         : t->mirror.approval.id});
	input_cancel_prefill(t);
	messages_follow(t, 0);
	free(text);
}

static void
move_cursor(struct tui *t, int motion)
{
	editor_move(&t->input.editor, (enum motion)motion);
}

static void
cut(struct tui *t, int motion)
{
	editor_delete(&t->input.editor, (enum motion)motion);
}

static void
cut_or_quit(struct tui *t, int motion)
{
	if (t->input.editor.sheet.text.len == 0)
		quit(t);
	cut(t, motion);
}

static void
yank(struct tui *t, UNUSED int unused)
{
	editor_yank(&t->input.editor);
}

static const struct binding bindings[] = {
	{{K_ENTER}, submit, 0, N_("send; after a \\, break the line")},
	{{CONTROL('j'), K_SHIFT | K_ENTER}, newline, 0, N_("break the line")},
	{{K_LEFT}, move_cursor, MOVE_LEFT, N_("back a character")},
	{{K_RIGHT}, move_cursor, MOVE_RIGHT, N_("forward a character")},
	{{K_UP}, move_cursor, MOVE_UP, N_("up a line")},
	{{K_DOWN}, move_cursor, MOVE_DOWN, N_("down a line")},
	{{K_CTRL | K_LEFT, K_ALT | 'b'}, move_cursor, MOVE_WORD_LEFT, N_("back a word")},
	{{K_CTRL | K_RIGHT, K_ALT | 'f'}, move_cursor, MOVE_WORD_RIGHT, N_("forward a word")},
	{{K_HOME, CONTROL('a')}, move_cursor, MOVE_LINE_START, N_("to the start of the line")},
	{{K_END, CONTROL('e')}, move_cursor, MOVE_LINE_END, N_("to its end")},
	{{K_BACKSPACE}, cut, MOVE_LEFT, N_("delete backwards")},
	{{K_DELETE}, cut, MOVE_RIGHT, N_("delete forwards")},
	{{CONTROL('d')}, cut_or_quit, MOVE_RIGHT, N_("the same; if empty, quit")},
	{{CONTROL('w'), K_ALT | K_BACKSPACE}, cut, MOVE_WORD_LEFT, N_("cut the word before")},
	{{CONTROL('u')}, cut, MOVE_LINE_START, N_("cut to the start of the line")},
	{{CONTROL('k')}, cut, MOVE_LINE_END, N_("cut to its end")},
	{{CONTROL('y')}, yank, 0, N_("put back what was cut")},
	{{0}, NULL, 0, NULL},
};

/* One column stays free, for the cursor after a full line. */
int
input_height(struct tui *t, int width)
{
	return (int)sheet_wrap(&t->input.editor.sheet, MAX(width - GUTTER - 1, 1));
}

static void
draw(struct tui *t, struct pane *pane)
{
	struct sheet *sheet = &t->input.editor.sheet;
	int count = input_height(t, pane->rect.width), column;
	size_t line;

	editor_locate(&t->input.editor, &line, &column);
	t->input.top = pane_scroll(pane, t->input.top, (int)line, count);
	t->input.cursor_y = pane->rect.y + (int)line - t->input.top;
	t->input.cursor_x = MIN(GUTTER + column, pane->rect.width - 1);
	for (int i = t->input.top; i < count && !pane_is_full(pane); i++) {
		pane_addf(pane, t->focus == VIEW_INPUT ? STYLE_ACCENT : STYLE_DIM, " %s",
		          i == 0 ? glyph(GLYPH_PROMPT) : " ");
		pane_add(pane, STYLE_PLAIN, " ");
		pane_add_line(pane, STYLE_PLAIN, sheet, (size_t)i);
		pane_end_row(pane, false);
	}
}

const struct view input_view = {
	.title = N_("In the input:"),
	.hint = N_("tab next pane · F1 help"),
	.bindings = bindings,
	.draw = draw,
};
