/* The interface's main loop, and what it does with each event beyond mirroring it. */
#include "client/tui/tui.h"
#include "base/signals.h"
#include "base/sys.h"
#include "client/i18n.h"
#include "client/tui/frame.h"
#include "client/tui/terminal.h"
#include "client/words.h"

/* FRAME_MS caps the frame rate, though never for a key. LEAVE_MS is for input still on its way. */
enum { FRAME_MS = 5, LEAVE_MS = 2000 };

struct loop {
	struct tui tui;
	struct frame frame;
	struct keys keys;
	int signals;
	int64_t keys_due, drawn_at, leave_by;
	enum staleness stale;
	bool hung_up;
	bool replaying;       /* a session's past is arriving, and is drawn when it all has */
	size_t blocks_below;  /* the view's place, while the same session is opened again */
	struct buf greeting;  /* what has to be said once a session is open */
	struct message fatal; /* why there never was one */
	int status;
};

static void
show_answer(struct tui *t, const struct event *say)
{
	struct buf text = {0};

	words_say(&text, say);
	if (say->commands.len > 0) {
		input_add_help(&text);
		focus_add_help(&text);
	}
	if (strchr(buf_str(&text), '\n') == NULL &&
	    text_width(buf_str(&text), text.len) + 4 < t->panes[VIEW_INPUT].rect.width)
		str_set(&t->flash, buf_str(&text));
	else
		messages_show(t, BLOCK_ANSWER, buf_str(&text));
	buf_free(&text);
}

static void
show_error(struct loop *l, const struct event *error, const struct errand *errand)
{
	struct tui *t = &l->tui;
	struct buf text = {0};

	if (t->uplink.session == NULL && l->fatal.id == NULL) {
		message_copy(&l->fatal, &error->message);
		l->status = error->status == EXIT_USAGE ? EXIT_USAGE : EXIT_FAILURE;
	}
	i18n_add(&text, &error->message);
	messages_show(t, BLOCK_ERROR, buf_str(&text));
	if (errand != NULL &&
	    errand->hops > 0) /* the session on screen is about to be opened again */
		buf_adds(&l->greeting, text.data);
	if (errand != NULL && errand->typed)
		input_give_back(t, errand->text);
	buf_free(&text);
}

static void
begin_replay(struct loop *l, const struct event *opened)
{
	struct tui *t = &l->tui;

	t->messages.browsing &= str_eq(opened->session, t->mirror.opened.session);
	l->blocks_below = t->mirror.transcript.blocks.len - t->messages.top.block;
	l->replaying = true;
}

static void
end_replay(struct loop *l)
{
	struct tui *t = &l->tui;
	size_t count = t->mirror.transcript.blocks.len;

	if (t->messages.browsing)
		t->messages.top.block = count - MIN(count, l->blocks_below);
	else
		t->messages.top = (struct position){count, 0};
	if (l->greeting.len > 0)
		transcript_add(&t->mirror.transcript, BLOCK_NOTE, l->greeting.data);
	buf_free(&l->greeting);
	l->replaying = false;
}

static void
on_event(void *context, const struct event *event, const struct errand *errand)
{
	struct loop *l = context;
	struct tui *t = &l->tui;

	if (event->type == EVENT_OPENED)
		begin_replay(l, event);
	mirror_apply(&t->mirror, event);
	t->uplink.stored = t->mirror.stored;
	if (event->type == EVENT_NOTICE && errand != NULL && errand->kind == ERRAND_HELLO)
		i18n_add(&l->greeting, &event->message);
	else if (event->type == EVENT_CONFIRM && errand != NULL)
		str_set(&t->question.command, errand->text);
	else if (event->type == EVENT_EDIT || event->type == EVENT_STATE)
		str_set(&t->flash, NULL); /* it may no longer be true */
	else if (event->type == EVENT_SAY)
		show_answer(t, event);
	else if (event->type == EVENT_ERROR)
		show_error(l, event, errand);
	else if (event->type == EVENT_DONE && l->replaying)
		end_replay(l);
	l->stale = MAX(l->stale, event->type == EVENT_DELTA ? STALE_MESSAGES : STALE_ALL);
}

static void
take_keys(struct loop *l, bool readable)
{
	bool overdue = !readable && sys_timeout(l->keys_due) == 0;
	int key, patience;

	if (readable) {
		ssize_t got = buf_read(&l->keys.pending, STDIN_FILENO);

		l->hung_up |= got == 0 || (got < 0 && errno != EAGAIN);
	} else if (!overdue) {
		return;
	}
	while (!l->tui.quitting && (key = keys_next(&l->keys, overdue)) != 0) {
		if (key == K_SYNC_OFFERED)
			l->frame.can_sync = true;
		else
			focus_handle_key(&l->tui, key, &l->keys.paste);
		l->stale = STALE_ALL;
		l->drawn_at = 0;
	}
	patience = keys_patience(&l->keys);
	l->keys_due = patience < 0 ? 0 : sys_tick_ms() + patience;
}

static void
take_signals(struct loop *l)
{
	for (int signal; (signal = signals_next()) != 0;) {
		if (signal == SIGTSTP)
			terminal_suspend();
		l->hung_up |= signal == SIGHUP;
		l->tui.quitting |= signal == SIGTERM || signal == SIGINT;
		l->status = signal == SIGINT ? EXIT_INTERRUPTED : l->status;
		l->tui.repaint = true;
		l->stale = STALE_ALL;
	}
}

static int
sooner(int a, int b)
{
	return a < 0 ? b : b < 0 ? a : MIN(a, b);
}

/* Draws if that is due, and returns the ms until it may be due again by itself, or -1. */
static int
draw(struct loop *l)
{
	struct tui *t = &l->tui;
	enum view_id focus = t->focus;
	int64_t now = sys_tick_ms();
	int timeout;

	question_sync(t);
	timeout = question_tick(t);
	if (t->focus != focus)
		l->stale = STALE_ALL;
	if (t->mirror.state == SESSION_RUNNING) { /* for the clock in the status line */
		if ((now - t->mirror.since) / 1000 != (l->drawn_at - t->mirror.since) / 1000)
			l->stale = STALE_ALL;
		timeout = sooner(timeout, (int)(1000 - (now - t->mirror.since) % 1000));
	}
	if (l->stale == STALE_NOTHING || (l->replaying && uplink_is_connected(&t->uplink)))
		return timeout;
	if (now - l->drawn_at < FRAME_MS)
		return sooner(timeout, (int)(l->drawn_at + FRAME_MS - now));
	frame_draw(&l->frame, t, l->stale);
	l->drawn_at = now;
	l->stale = STALE_NOTHING;
	return timeout;
}

static bool
is_over(struct loop *l)
{
	const struct uplink *uplink = &l->tui.uplink;

	if ((l->tui.quitting || l->hung_up) && l->leave_by == 0)
		l->leave_by = sys_tick_ms() + LEAVE_MS;
	return l->fatal.id != NULL || uplink->stopped ||
	       (l->leave_by != 0 && (uplink_is_idle(uplink) || sys_timeout(l->leave_by) == 0));
}

static void
run(struct loop *l)
{
	struct uplink *uplink = &l->tui.uplink;

	while (!is_over(l)) {
		int timeout = l->leave_by != 0 ? sys_timeout(l->leave_by)
		                               : sooner(draw(l), sys_timeout(l->keys_due));
		struct pollfd waits[] = {
			{.fd = l->leave_by != 0 ? -1 : STDIN_FILENO, .events = POLLIN},
			{.fd = l->signals, .events = POLLIN},
			uplink_pollfd(uplink),
		};
		bool connected = uplink_is_connected(uplink);

		poll(waits, COUNT(waits), sooner(timeout, uplink_timeout(uplink)));
		if (waits[1].revents != 0)
			take_signals(l);
		take_keys(l, waits[0].revents != 0);
		uplink_work(uplink, waits[2].revents & ~POLLOUT);
		if (connected != uplink_is_connected(uplink))
			l->stale = STALE_ALL;
	}
}

static void
say_goodbye(const struct loop *l)
{
	const struct tui *t = &l->tui;
	struct buf text = {0}, unsent = {0};
	session_list busy = {0};

	VEC_EACH (session, &t->mirror.sessions)
		if (session_state_is_busy(session->state) && !t->uplink.stopped)
			*VEC_PUSH(&busy) = *session;
	if (busy.len > 0) {
		buf_adds(&text, _("Still running in the background:\n"));
		words_sessions(&text, &busy);
	} else if (t->uplink.session != NULL && !t->uplink.stopped) {
		buf_adds(&text, _("Nothing is running.\n"));
	}
	if (t->mirror.stored)
		buf_addf(&text, _("To come back: tiller -r %s\n"), t->mirror.opened.session);
	uplink_unsent(&t->uplink, &unsent);
	buf_adds(&unsent, t->input.editor.sheet.text.data);
	if (!str_blank(unsent.data))
		buf_addf(&text, _("Typed but not sent:\n%s"), unsent.data);
	words_print(stdout, buf_str(&text));
	VEC_FREE(&busy);
	buf_free(&text);
	buf_free(&unsent);
}

static void
loop_free(struct loop *l)
{
	struct tui *t = &l->tui;

	for (int i = 0; i < VIEWS; i++)
		pane_free(&t->panes[i]);
	mirror_free(&t->mirror);
	uplink_free(&t->uplink);
	editor_free(&t->input.editor);
	sheet_free(&t->question.body);
	free(t->input.stash);
	free(t->question.command);
	free(t->question.refusing);
	free(t->plan.selected);
	free(t->sessions.selected);
	free(t->flash);
	frame_free(&l->frame);
	keys_free(&l->keys);
	buf_free(&l->greeting);
	message_free(&l->fatal);
}

int
tui_run(const struct intent *intent)
{
	struct loop l = {.tui = {.uplink = {.intent = intent, .on_event = on_event, .context = &l},
	                         .repaint = true},
	                 .stale = STALE_ALL};
	struct uplink *uplink = &l.tui.uplink;

	/* Before curses starts, so that it installs no handlers of its own. */
	l.signals = signals_catch(
		(const int[]){SIGWINCH, SIGHUP, SIGTERM, SIGINT, SIGTSTP, SIGCONT, 0});
	uplink_init(uplink);
	if (intent->text != NULL || intent->options.demo)
		uplink_send(uplink, &(struct input){.text = str_or(intent->text, DEMO_PROMPT),
		                                    .typed = intent->text != NULL});
	if (terminal_start(&l.fatal)) {
		pane_init_styles();
		run(&l);
		terminal_stop();
	} else {
		l.status = EXIT_USAGE;
	}
	if (l.fatal.id != NULL || uplink->stopped)
		words_complain(l.fatal.id != NULL ? &l.fatal : &uplink->failure);
	if (uplink->stopped && uplink->session == NULL)
		l.status = EXIT_FAILURE;
	if (!l.hung_up && isatty(STDOUT_FILENO))
		say_goodbye(&l);
	loop_free(&l);
	return l.status;
}
