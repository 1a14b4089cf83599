/* How much the agent may do without asking. */
#include "engine/commands/command.h"

static bool
trust(struct invocation *call)
{
	struct session *s = call->session;
	const struct config *config;

	/* A yes is to the text that was shown, even if the file has changed since. */
	if (!call->request->yes && !session_configure(s, NULL, NULL, call->why))
		return false;
	config = s->config;
	if (config->project_path == NULL)
		return message_set(call->why, N_("%s has no .tiller/config.json to trust"),
		                   config->root);
	if (config->project_trusted)
		return command_say(call, N_("%s is already trusted."), config->project_path);
	if (!call->request->yes)
		return command_confirm(
			call, config->project_text,
			N_("Trust %s? It could then allow commands and choose where requests and keys go."),
			config->project_path);
	return store_trust(s->services->store, config->project_path, config->project_text,
	                   call->why) &&
	       command_say(call, N_("%s is trusted until it changes."), config->project_path) &&
	       session_configure(s, NULL, NULL, call->why);
}

static bool
permission_mode(struct invocation *call)
{
	static const char *const meanings[] = {
		[MODE_PLAN] = N_("Mode plan: the agent only reads."),
		[MODE_DEFAULT] = N_("Mode default: edits and commands ask first."),
		[MODE_AUTO] = N_("Mode auto: edits in the project do not ask."),
		[MODE_BYPASS] = N_("Mode bypass: nothing asks."),
	};
	struct session *s = call->session;
	enum mode now = s->config->policy.mode;
	enum mode next = now == MODE_DEFAULT ? MODE_AUTO
	                 : now == MODE_AUTO  ? MODE_PLAN
	                                     : MODE_DEFAULT;
	struct options options = {.mode = xstrdup(str_or(call->arguments, mode_names[next]))};
	bool ok;

	if (str_index(mode_names, options.mode) == MODE_BYPASS && !call->request->yes)
		ok = command_confirm(
			call, NULL,
			N_("Let the agent run any command and change any file without asking?"));
	else
		ok = session_configure(s, &options, NULL, call->why) &&
		     command_say(call, meanings[s->config->policy.mode], NULL);
	free(options.mode);
	return ok;
}

const struct command permission_mode_command = {
	.name = "permission-mode",
	.usage = "[MODE]",
	.help = N_("set the mode, or go on to the next one"),
	.completes = "default|auto|plan|bypass",
	.run = permission_mode,
};

const struct command trust_command = {
	.name = "trust",
	.help = N_("let this project's configuration take full effect"),
	.run = trust,
};
