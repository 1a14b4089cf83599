/*
 * Which rows of the transcript the message pane shows. Rows are only ever counted from a block
 * near the view, so nothing here depends on the session's length.
 */
#ifndef CLIENT_TUI_VIEWS_VIEWPORT_H
#define CLIENT_TUI_VIEWS_VIEWPORT_H

#include "client/tui/view.h"

/* A row of the transcript. Past the last block is its end. */
struct position {
	size_t block, row;
};

bool position_is_before(struct position a, struct position b);

static inline size_t
block_count(const struct tui *tui)
{
	return tui->mirror.transcript.blocks.len;
}

size_t viewport_height(const struct tui *tui);
size_t viewport_rows(struct tui *tui, size_t block);

/* So many rows before or after a position, or before the end; as far as there are any. */
struct position viewport_back(struct tui *tui, struct position at, size_t rows);
struct position viewport_forward(struct tui *tui, struct position at, size_t rows);
struct position viewport_from_end(struct tui *tui, size_t rows);

struct position viewport_top(const struct tui *tui);
void viewport_set_top(struct tui *tui, struct position top);

/* The same, but no further than fills the pane; from there on it follows the end. */
void viewport_scroll_to(struct tui *tui, struct position top);

bool viewport_shows(struct tui *tui, struct position at);
size_t viewport_last_block(struct tui *tui);

/* Before drawing: adapts to the width, follows the end, and gives up what is far away. */
void viewport_settle(struct tui *tui, int width);

#endif
