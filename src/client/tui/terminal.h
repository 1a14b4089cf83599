/*
 * Taking the terminal over, and giving it back on every way out: exit, suspend and crash.
 */
#ifndef CLIENT_TUI_TERMINAL_H
#define CLIENT_TUI_TERMINAL_H

#include "base/message.h"

bool terminal_start(struct message *why);
void terminal_stop(void);

/* Returns when the process is continued. */
void terminal_suspend(void);

/* Adopts the terminal's present size. */
void terminal_measure(int *rows, int *columns);
void terminal_clear(bool repaint);

/* Sends what has changed. `whole` asks a terminal that can to show it all at once. */
void terminal_show(int cursor_y, int cursor_x, bool cursor, bool whole);

#endif
