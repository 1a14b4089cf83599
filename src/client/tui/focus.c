/* Which view a key goes to, and the keys that work everywhere. */
#include "base/sys.h"
#include "base/utf8.h"
#include "client/i18n.h"
#include "client/tui/terminal.h"
#include "client/tui/view.h"
#include "client/words.h"

const struct view *const views[VIEWS] = {&input_view, &question_view, &messages_view, &plan_view,
                                         &sessions_view};

void
focus_set(struct tui *t, enum view_id view)
{
	if (view != t->focus && views[view]->enter != NULL)
		views[view]->enter(t);
	t->focus = view;
}

static bool
can_focus(const struct tui *t, enum view_id view)
{
	if (view == VIEW_QUESTION)
		return mirror_question(&t->mirror) != NULL;
	return view != VIEW_PLAN || t->mirror.plan.steps.len > 0;
}

static void
next_view(struct tui *t, UNUSED int unused)
{
	enum view_id view = t->focus;

	do
		view = (view + 1) % VIEWS;
	while (!can_focus(t, view));
	focus_set(t, view);
}

static bool
interrupt(struct tui *t)
{
	bool busy = session_state_is_busy(t->mirror.state) || !uplink_is_idle(&t->uplink);

	if (busy)
		uplink_send(&t->uplink, &(struct input){.text = "/stop"});
	return busy;
}

static void
escape(struct tui *t, UNUSED int unused)
{
	if (t->mirror.confirmation.type == EVENT_CONFIRM)
		mirror_drop_question(&t->mirror);
	else if (t->messages.showing && t->messages.browsing)
		messages_dismiss(t);
	else if (t->focus > VIEW_QUESTION)
		focus_set(t, VIEW_INPUT);
	else if (!input_cancel_prefill(t))
		interrupt(t);
}

static void
cancel(struct tui *t, UNUSED int unused)
{
	if (t->input.editor.sheet.text.len > 0) {
		editor_kill_all(&t->input.editor);
		input_cancel_prefill(t);
	} else if (!uplink_is_connected(&t->uplink) || t->uplink.session == NULL || !interrupt(t)) {
		t->quitting = true;
	}
}

static void
toggle_plan(struct tui *t, UNUSED int unused)
{
	t->plan_toggled = !t->plan_toggled;
	if (t->focus == VIEW_PLAN)
		focus_set(t, VIEW_INPUT);
	if (t->mirror.plan.steps.len == 0) {
		t->plan_toggled = false;
		str_set(&t->flash, _("There is no plan. /plan GOAL asks for one."));
	}
}

static void
repaint(struct tui *t, int suspend)
{
	if (suspend)
		terminal_suspend();
	t->repaint = true;
}

static void
help(struct tui *t, UNUSED int unused)
{
	uplink_send(&t->uplink, &(struct input){.text = "/help"});
}

static const struct binding everywhere[] = {
	{{K_TAB}, next_view, 0, N_("go to the next pane")},
	{{K_ESCAPE}, escape, 0, N_("interrupt; in a pane, go back")},
	{{CONTROL('c')}, cancel, 0, N_("clear, or interrupt, or quit")},
	{{K_PAGE_UP}, messages_page, -1, N_("scroll the messages up")},
	{{K_PAGE_DOWN}, messages_page, 1, N_("scroll them down")},
	{{CONTROL('o')}, messages_toggle_all, 0, N_("open or fold all cards")},
	{{CONTROL('t')}, toggle_plan, 0, N_("show or hide the plan")},
	{{CONTROL('l')}, repaint, false, N_("draw the screen again")},
	{{CONTROL('z')}, repaint, true, N_("suspend")},
	{{K_F1}, help, 0, N_("show this help")},
	{{0}, NULL, 0, NULL},
};

static bool
try_bindings(struct tui *t, const struct binding *binding, int key)
{
	for (; binding->run != NULL; binding++)
		for (size_t i = 0; i < COUNT(binding->keys); i++)
			if (binding->keys[i] == key) {
				binding->run(t, binding->argument);
				return true;
			}
	return false;
}

void
focus_handle_key(struct tui *t, int key, const struct buf *paste)
{
	struct buf text = {0};

	str_set(&t->flash, NULL);
	question_sync(t);
	question_before_key(t, key);
	if (!can_focus(t, t->focus))
		focus_set(t, VIEW_INPUT);
	if (t->focus == VIEW_INPUT)
		t->typed_at = sys_tick_ms();
	if (try_bindings(t, views[t->focus]->bindings, key) || try_bindings(t, everywhere, key))
		return;
	/* A terminal cannot tell Alt and a letter from Esc with the letter hard on its heels. */
	if ((key & K_ALT) && key_is_text(key & ~K_ALT)) {
		escape(t, 0);
		key &= ~K_ALT;
	}
	if (key == K_PASTE)
		buf_add(&text, paste->data, paste->len);
	else if (key_is_text(key))
		utf8_add(&text, key);
	if (text.len > 0) { /* typing is never lost, wherever the focus was */
		focus_set(t, VIEW_INPUT);
		t->typed_at = sys_tick_ms();
		editor_insert(&t->input.editor, text.data, text.len);
	}
	buf_free(&text);
}

static void
add_bindings(struct buf *out, const char *title, const struct binding *binding)
{
	buf_addf(out, "%s\n", _(title));
	for (; binding->run != NULL; binding++) {
		struct buf names = {0};

		for (size_t i = 0; i < COUNT(binding->keys) && binding->keys[i] != 0; i++) {
			char *name = key_name(binding->keys[i]);

			buf_separate(&names, ", ");
			buf_adds(&names, name);
			free(name);
		}
		words_help_line(out, buf_str(&names), binding->help);
		buf_free(&names);
	}
}

void
focus_add_help(struct buf *out)
{
	add_bindings(out, N_("Keys, everywhere:"), everywhere);
	for (int view = 0; view < VIEWS; view++)
		add_bindings(out, views[view]->title, views[view]->bindings);
}
