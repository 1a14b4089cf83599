/*
 * The engine's answers as plain lines of text, for any client.
 */
#ifndef CLIENT_WORDS_H
#define CLIENT_WORDS_H

#include "protocol/event.h"

const char *words_session_state(enum session_state state);

void words_plan(struct buf *out, const struct plan *plan);
void words_sessions(struct buf *out, const session_list *sessions);

/* A line of help: the term, then its translated meaning in a second column. */
void words_help_line(struct buf *out, const char *term, const char *meaning);
void words_command(struct buf *out, const struct command_info *command);

/* All that an EVENT_SAY holds. */
void words_say(struct buf *out, const struct event *say);

/* Writes outside text, ending its last line. On a terminal, control characters are spelled out. */
void words_print(FILE *stream, const char *text);

/* "tiller: MESSAGE" on standard error. */
void words_complain(const struct message *message);
void words_complainf(const char *id, ...) PRINTF(1, 2);

#endif
