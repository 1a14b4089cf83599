/*
 * The full-screen interface. It only turns keys into requests and events into a picture.
 */
#ifndef CLIENT_TUI_TUI_H
#define CLIENT_TUI_TUI_H

#include "client/link.h"

/* Returns the exit status. */
int tui_run(const struct intent *intent);

#endif
