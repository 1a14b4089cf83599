/*
 * What the engine has said, kept for the views to draw. Only events change it. Pure.
 */
#ifndef CLIENT_TUI_MIRROR_H
#define CLIENT_TUI_MIRROR_H

#include "client/tui/transcript.h"

/* All zeroes is an empty mirror. */
struct mirror {
	struct event opened, setup; /* both empty until a session is open */
	enum session_state state;
	int64_t since; /* when it began to work */
	int64_t context_tokens;
	bool stored;  /* it has an event in the log, so it can be opened again */
	bool partial; /* there is more before the transcript's start */
	struct transcript transcript;
	struct plan plan;
	struct event approval, confirmation; /* empty unless they wait for an answer */
	unsigned questions;                  /* goes up whenever mirror_question() changes */
	session_list sessions;               /* by project, the latest first */
};

void mirror_apply(struct mirror *mirror, const struct event *event);
void mirror_free(struct mirror *mirror);

/* What is put to the user now, a confirmation before an approval; or NULL. */
const struct event *mirror_question(const struct mirror *mirror);
void mirror_drop_question(struct mirror *mirror);

/* The open session's row in `sessions`, or NULL. */
const struct session_info *mirror_session(const struct mirror *mirror);

#endif
