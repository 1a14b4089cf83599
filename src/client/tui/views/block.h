/*
 * How one block of the transcript looks: perhaps an empty row, a card's heading, its text, and a
 * line of remarks.
 */
#ifndef CLIENT_TUI_VIEWS_BLOCK_H
#define CLIENT_TUI_VIEWS_BLOCK_H

#include "client/tui/term/pane.h"
#include "client/tui/transcript.h"

/* The rows of block `at` in a pane of that width; at least one. */
size_t block_rows(struct transcript *transcript, size_t at, int width);

/* How many of those come before its text. A card's heading is the last of them. */
size_t block_rows_above(const struct transcript *transcript, size_t at);

/* Is it a card, or a message so long that only its start shows? */
bool block_can_fold(const struct block *block);

/* After block_rows() for the pane's width. `sought` is marked where it occurs, and may be NULL. */
void block_draw_row(const struct transcript *transcript, size_t at, size_t row, struct pane *pane,
                    bool selected, const char *sought);

#endif
