/*
 * Two ways to find out what tiller can do, both made from the tables of commands and keys.
 */
#ifndef CLIENT_TUI_VIEWS_PALETTE_H
#define CLIENT_TUI_VIEWS_PALETTE_H

#include "client/tui/view.h"

void palette_open(struct tui *tui, int unused);
/* It starts with the keys, or else with the commands. */
void palette_help(struct tui *tui, int keys_first);

#endif
