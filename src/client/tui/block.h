/*
 * How one block of the transcript looks: perhaps an empty row, a card's heading, and its text.
 */
#ifndef CLIENT_TUI_BLOCK_H
#define CLIENT_TUI_BLOCK_H

#include "client/tui/pane.h"
#include "client/tui/transcript.h"

/* The rows of block `at` in a pane of that width; at least one. */
size_t block_rows(struct transcript *transcript, size_t at, int width);

/* How many of those come before its text. A card's heading is the last of them. */
size_t block_rows_above(const struct transcript *transcript, size_t at);

/* After block_rows() for the pane's width. */
void block_draw_row(const struct transcript *transcript, size_t at, size_t row, struct pane *pane,
                    bool selected);

#endif
