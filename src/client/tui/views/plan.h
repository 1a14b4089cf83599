/*
 * The plan panel. It shows the plan as it will be after the staged edits, and its keys send the
 * same commands that could be typed.
 */
#ifndef CLIENT_TUI_VIEWS_PLAN_H
#define CLIENT_TUI_VIEWS_PLAN_H

#include "protocol/steps.h"

struct tui;

struct plan_panel {
	char *selected;     /* an id */
	struct strv folded; /* ids */
	int top;
};

/* For when another session is opened. */
void plan_panel_reset(struct tui *tui);

#endif
