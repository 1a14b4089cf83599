#include "client/tui/views/viewport.h"
#include "client/tui/views/block.h"

/* Blocks further than this from the view give up their rows. */
#define NEAR 100

struct position
viewport_top(const struct tui *t)
{
	return (struct position){t->mirror.transcript.marks[MARK_TOP], t->messages.row};
}

void
viewport_set_top(struct tui *t, struct position top)
{
	t->mirror.transcript.marks[MARK_TOP] = top.block;
	t->messages.row = top.row;
}

size_t
viewport_rows(struct tui *t, size_t block)
{
	return block_rows(&t->mirror.transcript, block, t->messages.width);
}

size_t
viewport_height(const struct tui *t)
{
	return (size_t)MAX(t->panes[VIEW_MESSAGES].rect.height, 1);
}

bool
position_is_before(struct position a, struct position b)
{
	return a.block != b.block ? a.block < b.block : a.row < b.row;
}

struct position
viewport_back(struct tui *t, struct position at, size_t rows)
{
	while (rows > at.row && at.block > 0) {
		rows -= at.row;
		at.row = viewport_rows(t, --at.block);
	}
	at.row -= MIN(rows, at.row);
	return at;
}

struct position
viewport_forward(struct tui *t, struct position at, size_t rows)
{
	at.row += rows;
	while (at.block < block_count(t) && at.row >= viewport_rows(t, at.block))
		at.row -= viewport_rows(t, at.block++);
	return at;
}

struct position
viewport_from_end(struct tui *t, size_t rows)
{
	return viewport_back(t, (struct position){block_count(t), 0}, rows);
}

bool
viewport_shows(struct tui *t, struct position at)
{
	return !position_is_before(at, viewport_top(t)) &&
	       position_is_before(at, viewport_forward(t, viewport_top(t), viewport_height(t)));
}

/* As far as there is anything to fill the pane with. */
void
viewport_scroll_to(struct tui *t, struct position top)
{
	struct position last = viewport_from_end(t, viewport_height(t));

	t->messages.browsing = position_is_before(top, last);
	t->messages.showing &= t->messages.browsing;
	viewport_set_top(t, t->messages.browsing ? top : last);
}

/*
 * Following a stream a row at a time would repaint the pane for each, since a terminal cannot
 * scroll between two side panes. So the view jumps ahead, and the text fills the room it leaves.
 */
static void
follow_end(struct tui *t)
{
	struct position full = viewport_from_end(t, viewport_height(t)),
			ahead = viewport_from_end(t, viewport_height(t) - viewport_height(t) / 2);

	if (position_is_before(viewport_top(t), full))
		viewport_set_top(t, t->mirror.transcript.streaming ? ahead : full);
	else if (position_is_before(ahead, viewport_top(t)))
		viewport_set_top(t, full);
}

/* Keeps the same words at the top when the lines break elsewhere. */
static void
set_width(struct tui *t, int width)
{
	struct transcript *transcript = &t->mirror.transcript;
	struct position top = viewport_top(t);
	const struct galley *galley;
	size_t above, source;

	t->messages.width = width;
	if (top.block >= block_count(t))
		return;
	galley = &transcript->blocks.items[top.block].galley;
	above = block_rows_above(transcript, top.block);
	if (top.row > above && top.row - above < galley->rows.len) {
		source = galley->rows.items[top.row - above].source;
		viewport_rows(t, top.block);
		t->messages.row = above + galley_row_at(galley, source);
	}
}

static void
tidy(struct tui *t)
{
	struct transcript *transcript = &t->mirror.transcript;

	if (!t->messages.browsing && t->paging.retry == NULL)
		transcript_trim(transcript);
	t->messages.tidied = viewport_top(t).block;
	for (size_t i = 0; i < block_count(t); i++)
		if (i + NEAR < t->messages.tidied ||
		    i > t->messages.tidied + viewport_height(t) + NEAR)
			galley_free(&transcript->blocks.items[i].galley);
}

/* The last block of which more than the empty row above it shows. */
size_t
viewport_last_block(struct tui *t)
{
	struct position end = viewport_forward(t, viewport_top(t), viewport_height(t) - 1);
	const struct transcript *transcript = &t->mirror.transcript;

	if (end.block >= block_count(t))
		return block_count(t) - (block_count(t) > 0);
	return end.block - (end.block > viewport_top(t).block &&
	                    end.row + block_is_card(&transcript->blocks.items[end.block]) <
	                            block_rows_above(transcript, end.block));
}

void
viewport_settle(struct tui *t, int width)
{
	if (width != t->messages.width && !t->messages.browsing) /* no room is left empty */
		viewport_set_top(t, (struct position){block_count(t), 0});
	if (width != t->messages.width)
		set_width(t, width);
	if (viewport_top(t).block < block_count(t))
		t->messages.row = MIN(t->messages.row, viewport_rows(t, viewport_top(t).block) - 1);
	else
		messages_follow(t, 0);
	if (!t->messages.browsing)
		follow_end(t);
	if (viewport_top(t).block != t->messages.tidied)
		tidy(t);
}
