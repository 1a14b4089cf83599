#include "client/tui/uplink.h"
#include "base/sys.h"

enum { TAIL_EVENTS = 200, LISTED_SESSIONS = 200, RETRY_STEP_MS = 50, RETRY_MAX_MS = 2000 };

static void
errand_drop(struct uplink *u, size_t at)
{
	free(u->errands.items[at].text);
	free(u->errands.items[at].id);
	free(u->errands.items[at].about);
	VEC_REMOVE(&u->errands, at);
}

void
uplink_init(struct uplink *u)
{
	u->wire.fd = -1;
	*VEC_PUSH(&u->errands) = (struct errand){
		.kind = ERRAND_OPEN,
		.text = xstrdup(u->intent->session),
		.latest = u->intent->latest,
		.demo = u->intent->options.demo,
		.flags = true,
	};
}

void
uplink_free(struct uplink *u)
{
	while (u->errands.len > 0)
		errand_drop(u, 0);
	VEC_FREE(&u->errands);
	wire_close(&u->wire);
	strv_free(&u->bypassed);
	message_free(&u->failure);
	free(u->session);
	free(u->redirect);
}

static struct errand
opening(const char *session)
{
	return (struct errand){
		.kind = ERRAND_OPEN, .text = xstrdup(session), .flags = session == NULL};
}

static void
reopen_first(struct uplink *u)
{
	*VEC_INSERT(&u->errands, 0) = opening(u->stored ? u->session : NULL);
}

void
uplink_open(struct uplink *u, const char *session, bool demo)
{
	*VEC_PUSH(&u->errands) = opening(session);
	VEC_LAST(&u->errands)->demo = demo;
}

void
uplink_reach_back(struct uplink *u)
{
	if (u->errands.len == 0) {
		uplink_open(u, u->session, false);
		VEC_LAST(&u->errands)->limit = u->limit * 4;
	}
}

void
uplink_list(struct uplink *u)
{
	VEC_PUSH(&u->errands)->kind = ERRAND_LIST;
}

void
uplink_send(struct uplink *u, const struct input *input)
{
	*VEC_PUSH(&u->errands) = (struct errand){
		.kind = ERRAND_SEND,
		.text = xstrdup(input->text),
		.id = sys_random_hex(12),
		.about = xstrdup(input->about),
		.typed = input->typed,
		.yes = input->yes,
	};
}

void
uplink_unsent(const struct uplink *u, struct buf *out)
{
	VEC_EACH (errand, &u->errands)
		if (errand->typed)
			buf_addf(out, "%s\n", errand->text);
}

static void
dispatch_open(struct uplink *u, const struct errand *errand)
{
	struct request request = {
		.type = REQUEST_OPEN,
		.session = errand->text,
		.latest = errand->latest,
		.dir = u->intent->dir,
		.env = u->intent->env,
		.refresh = true,
		.limit = MAX(errand->limit, TAIL_EVENTS),
	};

	if (errand->flags)
		request.options = u->intent->options;
	else if (strv_has(&u->bypassed, errand->text)) /* the one option that is not stored */
		request.options.mode = u->intent->options.mode;
	request.options.demo = errand->demo;
	link_send(&u->wire, &request);
}

static void
dispatch(struct uplink *u)
{
	const struct errand *errand;

	if (u->errands.items[0].kind == ERRAND_SEND && !u->attached)
		reopen_first(u);
	errand = u->errands.items;
	if (errand->kind == ERRAND_HELLO)
		link_hello(&u->wire);
	else if (errand->kind == ERRAND_OPEN)
		dispatch_open(u, errand);
	else if (errand->kind == ERRAND_LIST)
		link_send(&u->wire, &(struct request){.type = REQUEST_SESSIONS,
		                                      .watch = true,
		                                      .limit = LISTED_SESSIONS});
	else
		link_send(&u->wire, &(struct request){
					    .type = REQUEST_SEND,
					    .about = errand->about,
					    .text = errand->text,
					    .id = errand->id,
					    .yes = errand->yes,
					    .again = errand->again,
				    });
	u->waiting = true;
}

/* Ends the first errand with an error of our own. */
static void
fail(struct uplink *u, const struct message *why)
{
	u->on_event(u->context,
	            &(struct event){.type = EVENT_ERROR, .message = *why, .status = EXIT_FAILURE},
	            u->errands.items);
	errand_drop(u, 0);
}

/* Input that was meant for a session which could not be opened must not go to another. */
static void
fail_input(struct uplink *u)
{
	struct message why = {0};

	message_set(&why, N_("not sent, since its session is not open"));
	while (u->errands.len > 0 && u->errands.items[0].kind == ERRAND_SEND)
		fail(u, &why);
	message_free(&why);
}

static void
disconnect(struct uplink *u)
{
	struct errand *first = u->waiting ? u->errands.items : NULL;
	struct message why = {0};

	wire_close(&u->wire);
	u->waiting = u->attached = false;
	u->retry_at = sys_tick_ms() + MIN(u->failures * u->failures * RETRY_STEP_MS, RETRY_MAX_MS);
	u->failures = MIN(u->failures + 1, 100);
	/* The engine recognises a message that it already has, but a command could run twice. */
	if (first != NULL && first->kind == ERRAND_SEND && request_is_command(first->text)) {
		message_set(
			&why,
			N_("the engine went away before it answered; that command may not have run"));
		fail(u, &why);
	} else if (first != NULL) {
		first->again = true;
	}
	if (u->failures > LINK_TRIES && u->session == NULL) {
		if (u->failure.id == NULL)
			link_lost(&u->failure);
		u->stopped = true;
	}
	message_free(&why);
}

static void
connect_again(struct uplink *u)
{
	char *socket = u->redirect;

	u->redirect = NULL;
	message_free(&u->failure);
	for (size_t i = u->errands.len; i-- > 0;)
		if (u->errands.items[i].kind == ERRAND_HELLO ||
		    u->errands.items[i].kind == ERRAND_LIST)
			errand_drop(u, i);
	if (u->errands.len == 0 || u->errands.items[0].kind != ERRAND_OPEN)
		reopen_first(u);
	VEC_INSERT(&u->errands, 0)->kind = ERRAND_LIST;
	VEC_INSERT(&u->errands, 0)->kind = ERRAND_HELLO;
	if (!link_connect(&u->wire, socket, &u->failure)) {
		u->failures += socket == NULL && u->session == NULL ? LINK_TRIES : 0;
		disconnect(u);
	}
	free(socket);
}

static void
note_opened(struct uplink *u, const struct event *event, const struct errand *errand)
{
	str_set(&u->session, event->session);
	u->limit = MAX(errand->limit, TAIL_EVENTS);
	u->attached = true;
	u->failures = 0;
}

static void
note_mode(struct uplink *u, const char *mode, const struct errand *errand)
{
	if (!str_eq(mode, "bypass"))
		strv_remove(&u->bypassed, u->session);
	else if (errand != NULL && errand->flags)
		strv_add(&u->bypassed, u->session);
}

static void
follow_redirect(struct uplink *u, const char *socket)
{
	struct message why = {0};

	if (++u->errands.items[0].hops < LINK_TRIES) {
		str_set(&u->redirect, socket);
	} else {
		link_unreachable(&why, socket);
		fail(u, &why);
		fail_input(u);
		message_free(&why);
	}
	u->waiting = false;
	u->failures = 0;
	disconnect(u);
}

static void
receive(struct uplink *u, const struct event *event)
{
	const struct errand *errand = u->waiting ? u->errands.items : NULL;
	bool opening_failed =
		errand != NULL && errand->kind == ERRAND_OPEN && event->type == EVENT_ERROR;

	if (event->type == EVENT_REDIRECT && errand != NULL) {
		follow_redirect(u, str_or(event->text, ""));
		return;
	}
	if (event->type == EVENT_BYE) {
		message_set(&u->failure, N_("the engine was stopped"));
		u->stopped = true;
	}
	if (event->type == EVENT_OPENED && errand != NULL)
		note_opened(u, event, errand);
	if (event->type == EVENT_SETUP)
		note_mode(u, event->mode, errand);
	u->on_event(u->context, event, errand);
	if (errand == NULL)
		return;
	if (event->type ==
	    EVENT_SWITCH) /* whatever was typed after the command is for that session */
		*VEC_INSERT(&u->errands, 1) = opening(event->session);
	if (event->type == EVENT_DONE || event->type == EVENT_ERROR) {
		u->waiting = false;
		errand_drop(u, 0);
	}
	if (opening_failed)
		fail_input(u);
}

void
uplink_work(struct uplink *u, bool readable)
{
	struct event event = {0};

	if (readable)
		wire_read(&u->wire);
	while (!u->stopped && link_take(&u->wire, &event) != NULL) {
		receive(u, &event);
		record_free(&event_schema, &event);
	}
	if (u->wire.fd >= 0 && u->wire.broken && !u->stopped)
		disconnect(u);
	if (u->wire.fd < 0 && !u->stopped && sys_tick_ms() >= u->retry_at)
		connect_again(u);
	if (u->wire.fd >= 0 && !u->waiting && u->errands.len > 0)
		dispatch(u);
	else if (u->wire.fd >= 0)
		wire_flush(&u->wire);
}

struct pollfd
uplink_pollfd(const struct uplink *u)
{
	return wire_pollfd(&u->wire);
}

int
uplink_timeout(const struct uplink *u)
{
	return u->wire.fd < 0 ? sys_timeout(MAX(u->retry_at, 1)) : -1;
}

bool
uplink_is_connected(const struct uplink *u)
{
	return u->attached;
}

bool
uplink_is_idle(const struct uplink *u)
{
	return u->errands.len == 0;
}
