/*
 * Slash commands. They run in the engine, on the main thread, so every client has them all. A
 * command is one descriptor and one row in command.c; /help follows from the table.
 */
#ifndef ENGINE_COMMANDS_COMMAND_H
#define ENGINE_COMMANDS_COMMAND_H

#include "engine/session.h"

struct invocation {
	const struct command *command;
	struct session *session;
	const char *arguments; /* without space around them */
	bool yes;              /* the user has confirmed what the command asks */
	const char *about;     /* the call that the user had before them, if the client says */
	struct strv answer;    /* events for the one client, as lines */
	struct message *why;
	int status; /* the exit status that a failure stands for */
};

struct command {
	const char *name;
	const char *usage; /* NULL if it takes no arguments */
	const char *help;
	bool (*run)(struct invocation *call);
	enum edit_verb verb; /* for the edits, which share one function */
};

/* Runs a line of input: a command, or else a message, which the client knows as `id`. */
bool command_input(struct invocation *call, const char *text, const char *id);

/* For commands. The configuration is read again before anything sets an idle agent to work. */
bool command_prepare_turn(struct invocation *call);
bool command_usage(struct invocation *call);
bool command_reply(struct invocation *call, const struct event *event);
bool command_say(struct invocation *call, const char *id, ...) PRINTF(2, 3);

extern const struct command plan_command, skip_command, unskip_command, reorder_command,
	edit_step_command, add_command, cancel_command, stop_command, resume_command,
	approve_command, deny_command, new_command, sessions_command, session_command,
	trust_command;

#endif
