#include "client/tui/term/desktop.h"
#include "client/tui/view.h"
#include "client/tui/views/commands.h"

#define GUTTER 3

void
input_prefill(struct tui *t, const char *command)
{
	input_cancel_prefill(t);
	t->input.stash = t->input.editor;
	t->input.editor = (struct editor){0};
	t->input.prefilled = true;
	editor_insert(&t->input.editor, command, strlen(command));
	focus_set(t, VIEW_INPUT);
}

bool
input_cancel_prefill(struct tui *t)
{
	if (!t->input.prefilled)
		return false;
	editor_free(&t->input.editor);
	t->input.editor = t->input.stash;
	t->input.stash = (struct editor){0};
	t->input.prefilled = false;
	complete_dismiss(t, 0);
	return true;
}

char *
input_draft(const struct tui *t)
{
	const char *hidden = t->input.prefilled ? NULL : history_hidden_draft(t);

	return hidden != NULL
	               ? xstrdup(hidden)
	               : editor_text(t->input.prefilled ? &t->input.stash : &t->input.editor);
}

void
input_reset(struct tui *t, const char *text)
{
	input_cancel_prefill(t);
	history_stop(t);
	editor_clear(&t->input.editor);
	if (*text != '\0')
		editor_set(&t->input.editor, text);
	complete_dismiss(t, 0);
}

void
input_give_back(struct tui *t, const char *text)
{
	struct editor *editor = t->input.prefilled ? &t->input.stash : &t->input.editor;
	char *newer = editor_text(editor),
	     *both = xasprintf("%s%s%s", text, *newer != '\0' ? "\n" : "", newer);

	editor_set(editor, both);
	complete_dismiss(t, 0);
	draft_touch(t);
	free(newer);
	free(both);
}

/* A refused command is usually not wanted again, and would be in the way of the next. */
void
input_refused(struct tui *t, const char *text)
{
	struct buf *killed = &t->input.editor.killed;
	char *key, *note;

	if (!request_is_command(text)) {
		input_give_back(t, text);
		return;
	}
	buf_splice(killed, 0, killed->len, text, strlen(text));
	key = focus_key_for(t, "edit.yank");
	note = xasprintf(_("%s brings that command back"), key);
	str_set(&t->flash, note);
	free(note);
	free(key);
}

/* Only what the user can see makes a command or attaches a file: a folded paste is just text. */
static void
send_text(struct tui *t, const char *shown, const char *text, bool later)
{
	struct request request = {.later = later,
	                          .about = t->input.prefilled ? t->question.refusing
	                                                      : t->mirror.approval.id};
	char *line;

	if ((request.yes = *shown == '!')) {
		line = xasprintf("/shell %s", text + 1);
	} else {
		line = xasprintf("%s%s", request_is_command(text) && *shown != '/' ? " " : "",
		                 text);
		request_add_mentions(&request.files, shown);
	}
	request.text = line;
	if (!commands_run_own(t, line))
		uplink_send(&t->uplink, &request, true);
	strv_free(&request.files);
	free(line);
}

static void
newline(struct tui *t, UNUSED int unused)
{
	editor_insert(&t->input.editor, "\n", 1);
}

void
input_submit(struct tui *t, int later)
{
	struct editor *editor = &t->input.editor;
	char *shown = xstrdup(editor_shown(editor)), *text = editor_text(editor);
	char *hidden = xstrdup(history_hidden_draft(t));
	struct message why = {0};

	if (editor->cursor > 0 && shown[editor->cursor - 1] == '\\') {
		editor_replace(editor, editor->cursor - 1, "\n");
	} else if (strlen(text) > MESSAGE_MAX) {
		message_set(&why, N_("a message can be at most %d MiB long"), MESSAGE_MAX >> 20);
		tui_complain(t, &why);
	} else {
		editor_clear(editor);
		history_stop(t);
		messages_follow(t, 0);
		if (!str_blank(text)) {
			history_add(t, text);
			send_text(t, shown, text, later);
		}
		if (!input_cancel_prefill(t) && !str_empty(hidden))
			input_give_back(t, hidden);
		if (!uplink_is_asking(&t->uplink, REQUEST_OPEN))
			draft_save(t);
	}
	free(hidden);
	free(shown);
	free(text);
}

/* Past the first or the last line lies what was sent before; and before that, what is queued. */
static void
move_vertically(struct tui *t, int direction)
{
	struct editor *editor = &t->input.editor;
	size_t line;
	int column;

	editor_locate(editor, &line, &column);
	if (direction < 0 ? line > 0 : line + 1 < editor->sheet.lines.len)
		editor_move(editor, direction < 0 ? MOVE_UP : MOVE_DOWN);
	else if (direction < 0 && editor->sheet.text.len == 0 && t->mirror.transcript.queued > 0)
		uplink_command(&t->uplink, "/withdraw");
	else if (!t->input.prefilled)
		history_step(t, direction);
}

static void
delete_or_quit(struct tui *t, UNUSED int unused)
{
	t->quitting = t->input.editor.sheet.text.len == 0;
	editor_delete(&t->input.editor, MOVE_RIGHT);
}

static void
edit_outside(struct tui *t, UNUSED int unused)
{
	char *text = editor_text(&t->input.editor), *edited;
	struct message why = {0};

	draft_save(t);
	uplink_work(&t->uplink, false); /* the link may drop before the editor ends */
	if ((edited = desktop_edit(text, &why)) != NULL)
		editor_set(&t->input.editor, edited);
	else
		tui_complain(t, &why);
	t->repaint = true;
	free(edited);
	free(text);
}

static const struct binding bindings[] = {
	{"send", {K_ENTER}, input_submit, false, N_("send; after a \\, break the line")},
	{"follow-up",
         {K_ALT | K_ENTER},
         input_submit,
         true,
         N_("queue it for when the agent has finished")},
	{"newline", {CONTROL('j'), K_SHIFT | K_ENTER}, newline, 0, N_("break the line")},
	{"up", {K_UP}, move_vertically, -1, N_("up a line; at the top, queued or earlier input")},
	{"down", {K_DOWN}, move_vertically, 1, N_("down a line; at the end, later input")},
	{"history", {CONTROL('r')}, history_search, 0, N_("search earlier input")},
	{"editor", {CONTROL('g')}, edit_outside, 0, N_("edit the input in $EDITOR")},
	{"quit", {CONTROL('d')}, delete_or_quit, 0, N_("delete forwards; if empty, quit")},
	{0},
};

const struct keyset input_keys = {"input", N_("In the input:"), bindings, true};

/* One column stays free, for the cursor after a full line. */
int
input_height(struct tui *t, int width)
{
	return (int)sheet_wrap(&t->input.editor.sheet, MAX(width - GUTTER - 1, 1));
}

static void
draw(struct tui *t, struct pane *pane)
{
	struct editor *editor = &t->input.editor;
	int count = input_height(t, pane->rect.width), column;
	bool shell = *editor_shown(editor) == '!';
	size_t line;

	editor_locate(editor, &line, &column);
	t->input.top = list_scroll(pane->rect.height, t->input.top, (int)line, count);
	t->cursor_y = pane->rect.y + (int)line - t->input.top;
	t->cursor_x = MIN(GUTTER + column, pane->rect.width - 1);
	for (int i = t->input.top; i < count && !pane_is_full(pane); i++) {
		pane_addf(pane, t->focus == VIEW_INPUT ? STYLE_ACCENT : STYLE_DIM, " %s",
		          i == 0 ? glyph(GLYPH_PROMPT) : " ");
		pane_add(pane, STYLE_PLAIN, " ");
		pane_add_line(pane, shell ? STYLE_CODE : STYLE_PLAIN, &editor->sheet, (size_t)i);
		VEC_EACH (fold, &editor->folds)
			pane_mark(pane, fold->label, STYLE_ACCENT);
		pane_end_row(pane, false);
	}
}

static void
release(struct tui *t)
{
	editor_free(&t->input.editor);
	editor_free(&t->input.stash);
	complete_free(&t->completion);
	history_forget(t);
}

const struct view input_view = {
	.keys = {&input_keys, &edit_keys},
	.hints = {{"global.next-pane", N_("next pane")},
                  {"global.palette", N_("commands")},
                  {"global.help", N_("help")}},
	.draw = draw,
	.free = release,
};
