/* Stopping the agent, setting it going again, and answering it. */
#include "engine/agent/turn.h"
#include "engine/agent/approval.h"
#include "engine/commands/command.h"

static bool
stop(struct invocation *call)
{
	return turn_stop(call->session) || command_say(call, N_("Nothing is running."));
}

static bool
resume(struct invocation *call)
{
	return command_prepare_turn(call) && turn_resume(call->session, call->why);
}

static bool
answer(struct invocation *call)
{
	return approval_answer(call->session, call->about, call->command == &approve_command,
	                       call->arguments, call->why);
}

const struct command stop_command = {
	.name = "stop",
	.help = N_("interrupt the agent"),
	.run = stop,
};

const struct command resume_command = {
	.name = "resume",
	.help = N_("go on after a stop, a failure or a crash"),
	.run = resume,
};

const struct command approve_command = {
	.name = "approve",
	.help = N_("allow the call that waits, once"),
	.run = answer,
};

const struct command deny_command = {
	.name = "deny",
	.usage = "[REASON]",
	.help = N_("refuse it, and tell the model why"),
	.run = answer,
};
