/* The message pane. Only the blocks in view are ever wrapped, however long the session is. */
#include "client/tui/block.h"
#include "client/tui/view.h"

static size_t
rows_of(struct tui *t, size_t block)
{
	return block_rows(&t->mirror.transcript, block, t->messages.width);
}

static size_t
height(const struct tui *t)
{
	return (size_t)MAX(t->panes[VIEW_MESSAGES].rect.height, 1);
}

static bool
is_before(struct position a, struct position b)
{
	return a.block != b.block ? a.block < b.block : a.row < b.row;
}

static struct position
go_back(struct tui *t, struct position at, size_t rows)
{
	while (rows > at.row && at.block > 0) {
		rows -= at.row;
		at.row = rows_of(t, --at.block);
	}
	at.row -= MIN(rows, at.row);
	return at;
}

static struct position
go_forward(struct tui *t, struct position at, size_t rows)
{
	at.row += rows;
	while (at.block < t->mirror.transcript.blocks.len && at.row >= rows_of(t, at.block))
		at.row -= rows_of(t, at.block++);
	return at;
}

static struct position
from_end(struct tui *t, size_t rows)
{
	return go_back(t, (struct position){t->mirror.transcript.blocks.len, 0}, rows);
}

/*
 * Following a stream a row at a time would repaint the pane for each, since a terminal cannot
 * scroll between two side panes. So the view jumps ahead, and the text fills the room it leaves.
 */
static void
follow_end(struct tui *t)
{
	struct position *top = &t->messages.top;
	struct position full = from_end(t, height(t)),
			ahead = from_end(t, height(t) - height(t) / 2);

	if (is_before(*top, full))
		*top = t->mirror.transcript.streaming ? ahead : full;
	else if (is_before(ahead, *top))
		*top = full;
}

/* Keeps the same words at the top when the lines break elsewhere. */
static void
set_width(struct tui *t, int width)
{
	struct transcript *transcript = &t->mirror.transcript;
	struct position *top = &t->messages.top;
	const struct sheet *body;
	size_t above, offset;

	t->messages.width = width;
	if (top->block >= transcript->blocks.len)
		return;
	body = &transcript->blocks.items[top->block].body;
	above = block_rows_above(transcript, top->block);
	if (body->width != 0 && top->row >= above && top->row - above < body->lines.len) {
		offset = body->lines.items[top->row - above].start;
		rows_of(t, top->block);
		top->row = above + sheet_line_at(body, offset);
	}
}

static void
draw(struct tui *t, struct pane *pane)
{
	struct transcript *transcript = &t->mirror.transcript;
	struct position *top = &t->messages.top, at;

	if (pane->rect.width != t->messages.width)
		set_width(t, pane->rect.width);
	if (top->block < transcript->blocks.len)
		top->row = MIN(top->row, rows_of(t, top->block) - 1);
	else
		messages_follow(t, 0);
	if (!t->messages.browsing)
		follow_end(t);
	for (at = *top; at.block < transcript->blocks.len && !pane_is_full(pane);
	     at.block++, at.row = 0)
		for (size_t rows = rows_of(t, at.block); at.row < rows && !pane_is_full(pane);
		     at.row++)
			block_draw_row(transcript, at.block, at.row, pane,
			               t->focus == VIEW_MESSAGES &&
			                       at.block == t->messages.selected);
	if (!t->mirror.stored)
		home_draw(&t->mirror, pane);
}

static void
scroll_by(struct tui *t, int direction, size_t rows)
{
	struct position *top = &t->messages.top, last = from_end(t, height(t));

	if (direction < 0 && top->block == 0 && top->row == 0 && t->mirror.partial)
		uplink_reach_back(&t->uplink);
	if (direction < 0)
		*top = go_back(t, *top, rows);
	else if (is_before(*top, last))
		*top = go_forward(t, *top, rows);
	if (direction > 0 && t->messages.browsing && is_before(last, *top))
		*top = last;
	t->messages.browsing = direction < 0 ? !is_before(from_end(t, height(t) / 2), *top)
	                                     : is_before(*top, last);
	t->messages.browsing &= is_before((struct position){0}, last) || t->mirror.partial;
	t->messages.showing &= t->messages.browsing;
}

void
messages_page(struct tui *t, int direction)
{
	scroll_by(t, direction, height(t) - MIN(height(t) - 1, 2));
}

void
messages_follow(struct tui *t, UNUSED int unused)
{
	t->messages.browsing = t->messages.showing = false;
}

void
messages_show(struct tui *t, enum block_kind kind, const char *text)
{
	struct transcript *transcript = &t->mirror.transcript;
	struct position start = {transcript->blocks.len - transcript->queued, 0};

	transcript_add(transcript, kind, text);
	t->messages.browsing = t->messages.showing = is_before(start, from_end(t, height(t)));
	if (t->messages.browsing)
		t->messages.top = start;
}

void
messages_dismiss(struct tui *t)
{
	transcript_remove_answers(&t->mirror.transcript);
	t->messages.top = (struct position){t->mirror.transcript.blocks.len, 0};
	messages_follow(t, 0);
}

static void
go_to_start(struct tui *t, UNUSED int unused)
{
	scroll_by(t, -1, SIZE_MAX);
}

void
messages_toggle_all(struct tui *t, UNUSED int unused)
{
	struct transcript *transcript = &t->mirror.transcript;

	transcript->expand_all = !transcript->expand_all;
	VEC_EACH (block, &transcript->blocks)
		block->expanded = transcript->expand_all;
}

static bool
is_card_in_view(struct tui *t, size_t block)
{
	struct transcript *transcript = &t->mirror.transcript;
	struct position heading = {block, 0};

	if (block >= transcript->blocks.len || !block_is_card(&transcript->blocks.items[block]))
		return false;
	heading.row = block_rows_above(transcript, block) - 1;
	return !is_before(heading, t->messages.top) &&
	       is_before(heading, go_forward(t, t->messages.top, height(t)));
}

static bool
select_card(struct tui *t, int direction)
{
	size_t first = t->messages.top.block, end = first + height(t), at = t->messages.selected;

	at = direction < 0 ? MIN(at, end) - 1 : MAX(at + 1, first);
	for (; at >= first && at < end; at += (size_t)direction)
		if (is_card_in_view(t, at)) {
			t->messages.selected = at;
			return true;
		}
	return false;
}

/* To the next card in view; if there is none, a row further, as in a pager. */
static void
step(struct tui *t, int direction)
{
	if (!select_card(t, direction)) {
		scroll_by(t, direction, 1);
		select_card(t, direction);
	}
}

static void
toggle(struct tui *t, UNUSED int unused)
{
	struct block *card;

	if (!is_card_in_view(t, t->messages.selected))
		return;
	card = &t->mirror.transcript.blocks.items[t->messages.selected];
	card->expanded = !card->expanded;
	t->messages.browsing = is_before(t->messages.top, from_end(t, height(t)));
}

static void
enter(struct tui *t)
{
	t->messages.selected = t->mirror.transcript.blocks.len;
	select_card(t, -1);
}

static const struct binding bindings[] = {
	{{K_UP, 'k'}, step, -1, N_("previous card, or scroll")},
	{{K_DOWN, 'j'}, step, 1, N_("next card, or scroll")},
	{{K_ENTER, ' '}, toggle, 0, N_("open or fold the card")},
	{{K_HOME, 'g'}, go_to_start, 0, N_("go to the start")},
	{{K_END, 'G'}, messages_follow, 0, N_("follow the end")},
	{{0}, NULL, 0, NULL},
};

const struct view messages_view = {
	.title = N_("In the messages:"),
	.hint = N_("j/k move · enter open or fold · esc back"),
	.bindings = bindings,
	.draw = draw,
	.enter = enter,
};
