/* Listing sessions and moving between them. */
#include "engine/agent/approval.h"
#include "engine/catalog.h"
#include "engine/commands/command.h"

static bool
start_new(struct invocation *call)
{
	return command_reply(call, &(struct event){.type = EVENT_SWITCH});
}

static bool
list(struct invocation *call)
{
	struct event event = {.type = EVENT_SAY};
	bool ok = catalog_list(call->session->services, 0, &event.sessions, call->why);

	if (ok && event.sessions.len == 0)
		command_say(call, N_("There are no sessions yet."));
	else if (ok)
		command_reply(call, &event);
	record_free(&event_schema, &event);
	return ok;
}

static bool
describe(struct invocation *call)
{
	struct session *s = call->session;
	struct event question = {0};

	command_say(call, N_("Session %s in %s: %s, model %s, mode %s"), s->id, s->dir,
	            session_state_names[session_state(s)], str_or(s->config->endpoint.model, "-"),
	            mode_names[s->config->policy.mode]);
	approval_copy(s, &question);
	if (question.id != NULL)
		command_say(call, N_("Waiting for /approve or /deny: %s %s\n%s"), question.name,
		            question.text, question.detail);
	record_free(&event_schema, &question);
	return true;
}

static bool
go_to(struct invocation *call)
{
	struct session_info info = {0};
	bool ok;

	if (*call->arguments == '\0')
		return describe(call);
	ok = catalog_find(call->session->services, call->arguments, NULL, &info, call->why) &&
	     command_reply(call, &(struct event){.type = EVENT_SWITCH, .session = info.id});
	record_free(&session_info_schema, &info);
	return ok;
}

const struct command new_command = {
	.name = "new",
	.help = N_("start a new session"),
	.run = start_new,
};

const struct command sessions_command = {
	.name = "sessions",
	.help = N_("list the sessions"),
	.run = list,
};

const struct command session_command = {
	.name = "session",
	.usage = "[ID]",
	.help = N_("switch to a session, or describe this one"),
	.run = go_to,
};
