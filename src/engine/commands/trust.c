#include "engine/commands/command.h"

static bool
ask_first(struct invocation *call, const struct config *config)
{
	struct event event = {.type = EVENT_CONFIRM, .detail = config->project_text};

	message_set(
		&event.message,
		N_("Trust %s? It could then allow commands and choose where requests and keys go."),
		config->project_path);
	command_reply(call, &event);
	message_free(&event.message);
	return true;
}

static bool
trust(struct invocation *call)
{
	struct session *s = call->session;
	const struct config *config;

	/* A yes is to the text that was shown, even if the file has changed since. */
	if (!call->yes && !session_configure(s, NULL, NULL, call->why))
		return false;
	config = s->config;
	if (config->project_path == NULL)
		return message_set(call->why, N_("%s has no .tiller/config.json to trust"),
		                   config->root);
	if (config->project_trusted)
		return command_say(call, N_("%s is already trusted."), config->project_path);
	if (!call->yes)
		return ask_first(call, config);
	return store_trust(s->services->store, config->project_path, config->project_text,
	                   call->why) &&
	       command_say(call, N_("%s is trusted until it changes."), config->project_path) &&
	       session_configure(s, NULL, NULL, call->why);
}

const struct command trust_command = {
	.name = "trust",
	.help = N_("let this project's configuration take full effect"),
	.run = trust,
};
