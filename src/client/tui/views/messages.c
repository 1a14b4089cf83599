#include "client/tui/view.h"
#include "client/tui/views/block.h"

/* Blocks further than NEAR from the view give up their rows. */
enum { PAGE_EVENTS = 400, NEAR = 100, WHEEL_ROWS = 3 };

/* A row of the transcript. Past the last block is its end. */
struct position {
	size_t block, row;
};

static struct position
top_of(const struct tui *t)
{
	return (struct position){t->mirror.transcript.marks[MARK_TOP], t->messages.row};
}

static void
set_top(struct tui *t, struct position top)
{
	t->mirror.transcript.marks[MARK_TOP] = top.block;
	t->messages.row = top.row;
}

static size_t
count(const struct tui *t)
{
	return t->mirror.transcript.blocks.len;
}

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
	while (at.block < count(t) && at.row >= rows_of(t, at.block))
		at.row -= rows_of(t, at.block++);
	return at;
}

static struct position
from_end(struct tui *t, size_t rows)
{
	return go_back(t, (struct position){count(t), 0}, rows);
}

static bool
is_in_view(struct tui *t, struct position at)
{
	return !is_before(at, top_of(t)) && is_before(at, go_forward(t, top_of(t), height(t)));
}

/* As far as there is anything to fill the pane with. */
static void
scroll_to(struct tui *t, struct position top)
{
	struct position last = from_end(t, height(t));

	t->messages.browsing = is_before(top, last);
	t->messages.showing &= t->messages.browsing;
	set_top(t, t->messages.browsing ? top : last);
}

/*
 * Following a stream a row at a time would repaint the pane for each, since a terminal cannot
 * scroll between two side panes. So the view jumps ahead, and the text fills the room it leaves.
 */
static void
follow_end(struct tui *t)
{
	struct position full = from_end(t, height(t)),
			ahead = from_end(t, height(t) - height(t) / 2);

	if (is_before(top_of(t), full))
		set_top(t, t->mirror.transcript.streaming ? ahead : full);
	else if (is_before(ahead, top_of(t)))
		set_top(t, full);
}

/* Keeps the same words at the top when the lines break elsewhere. */
static void
set_width(struct tui *t, int width)
{
	struct transcript *transcript = &t->mirror.transcript;
	struct position top = top_of(t);
	const struct galley *galley;
	size_t above, source;

	t->messages.width = width;
	if (top.block >= count(t))
		return;
	galley = &transcript->blocks.items[top.block].galley;
	above = block_rows_above(transcript, top.block);
	if (top.row > above && top.row - above < galley->rows.len) {
		source = galley->rows.items[top.row - above].source;
		rows_of(t, top.block);
		t->messages.row = above + galley_row_at(galley, source);
	}
}

static void
tidy(struct tui *t)
{
	struct transcript *transcript = &t->mirror.transcript;

	if (!t->messages.browsing && t->messages.quest == NULL)
		transcript_trim(transcript);
	t->messages.tidied = top_of(t).block;
	for (size_t i = 0; i < count(t); i++)
		if (i + NEAR < t->messages.tidied || i > t->messages.tidied + height(t) + NEAR)
			galley_free(&transcript->blocks.items[i].galley);
}

static void
draw(struct tui *t, struct pane *pane)
{
	struct transcript *transcript = &t->mirror.transcript;
	bool focused = focus_place(t) == VIEW_MESSAGES;

	if (pane->rect.width != t->messages.width)
		set_width(t, pane->rect.width);
	if (top_of(t).block < count(t))
		t->messages.row = MIN(t->messages.row, rows_of(t, top_of(t).block) - 1);
	else
		messages_leave(t, false);
	if (!t->messages.browsing)
		follow_end(t);
	if (top_of(t).block != t->messages.tidied)
		tidy(t);
	for (struct position at = top_of(t); at.block < count(t) && !pane_is_full(pane);
	     at.block++, at.row = 0)
		for (size_t rows = rows_of(t, at.block); at.row < rows && !pane_is_full(pane);
		     at.row++)
			block_draw_row(transcript, at.block, at.row, pane,
			               focused && at.block == transcript->marks[MARK_SELECTED],
			               focused ? t->messages.sought : NULL);
	if (!t->mirror.stored)
		home_draw(t, pane);
}

bool
messages_reach_back(struct tui *t, void (*quest)(struct tui *tui))
{
	int64_t floor = t->mirror.transcript.floor;

	if (floor > 0 && (quest != NULL || !uplink_is_asking(&t->uplink, REQUEST_OLDER)))
		uplink_ask(&t->uplink, &(struct request){.type = REQUEST_OLDER,
		                                         .before = floor,
		                                         .limit = PAGE_EVENTS});
	t->messages.quest = floor > 0 ? quest : NULL;
	return floor > 0;
}

void
messages_go_on(struct tui *t)
{
	void (*quest)(struct tui *) = t->messages.quest;

	t->messages.quest = NULL;
	if (quest != NULL)
		quest(t);
}

static void
scroll_by(struct tui *t, int direction, size_t rows)
{
	struct position top = top_of(t);

	if (direction > 0) {
		if (is_before(top, from_end(t, height(t))))
			scroll_to(t, go_forward(t, top, rows));
		else
			messages_follow(t, 0);
		return;
	}
	set_top(t, top = go_back(t, top, rows));
	t->messages.browsing = is_before((struct position){0}, from_end(t, height(t))) ||
	                       t->mirror.transcript.floor > 0;
	if (!is_before((struct position){0}, go_back(t, top, 2 * height(t)))) /* soon needed */
		messages_reach_back(t, NULL);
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
	struct position start = {count(t) - transcript->queued, 0};

	transcript_add(transcript, kind, text);
	t->messages.browsing = t->messages.showing =
		t->messages.width > 0 && is_before(start, from_end(t, height(t)));
	if (t->messages.browsing)
		set_top(t, start);
}

void
messages_dismiss(struct tui *t)
{
	transcript_remove_answers(&t->mirror.transcript);
	set_top(t, (struct position){count(t), 0});
	messages_follow(t, 0);
}

void
messages_reveal(struct tui *t, size_t block, size_t offset, bool at_top)
{
	struct transcript *transcript = &t->mirror.transcript;
	struct block *wanted = &transcript->blocks.items[block];
	struct position at = {block, block_rows_above(transcript, block)};

	rows_of(t, block);
	if (offset > 0 || wanted->galley.rows.len > 0)
		at.row += galley_row_at(&wanted->galley, offset);
	at.row -= offset == 0 && block_is_card(wanted);
	transcript->marks[MARK_SELECTED] = block;
	if (at_top || !is_in_view(t, at))
		scroll_to(t, at_top ? at : go_back(t, at, height(t) / 3));
}

static void
reach_goal(struct tui *t)
{
	const struct transcript *transcript = &t->mirror.transcript;
	size_t at = 0;

	if (t->messages.goal.seq < transcript->floor && messages_reach_back(t, reach_goal))
		return;
	while (at < count(t) && transcript->blocks.items[at].seq < t->messages.goal.seq)
		at++;
	if (at < count(t) && t->messages.goal.match)
		find_in_block(t, at);
	else if (at < count(t))
		scroll_to(t, (struct position){at, t->messages.goal.row});
	t->messages.goal.seq = 0;
}

void
messages_leave(struct tui *t, bool same)
{
	struct messages *m = &t->messages;

	if (same && m->browsing && !m->showing && top_of(t).block < count(t) && !m->goal.match) {
		m->goal.seq = t->mirror.transcript.blocks.items[top_of(t).block].seq;
		m->goal.row = m->row;
	} else if (!m->goal.match) {
		m->goal.seq = 0;
	}
	messages_follow(t, 0);
}

void
messages_arrive(struct tui *t)
{
	set_top(t, (struct position){count(t), 0});
	t->mirror.transcript.marks[MARK_SELECTED] = count(t) - (count(t) > 0);
	t->messages.quest = NULL;
	if (t->messages.goal.seq > 0)
		reach_goal(t);
}

static void
seek_start(struct tui *t)
{
	scroll_to(t, (struct position){0});
	t->mirror.transcript.marks[MARK_SELECTED] = 0;
	messages_reach_back(t, seek_start);
}

static void
go_to_edge(struct tui *t, int direction)
{
	if (direction < 0) {
		seek_start(t);
		return;
	}
	t->mirror.transcript.marks[MARK_SELECTED] = count(t) - (count(t) > 0);
	messages_follow(t, 0);
}

static void
seek_previous_turn(struct tui *t)
{
	messages_turn(t, -1);
}

void
messages_turn(struct tui *t, int direction)
{
	const struct transcript *transcript = &t->mirror.transcript;
	struct position top = top_of(t);

	for (size_t at = MIN(top.block, count(t) - 1); at < count(t); at += (size_t)direction) {
		struct position start = {at, block_rows_above(transcript, at)};

		if (transcript->blocks.items[at].kind == BLOCK_USER &&
		    (direction < 0 ? is_before(start, top) : is_before(top, start))) {
			messages_reveal(t, at, 0, true);
			return;
		}
	}
	if (direction > 0)
		go_to_edge(t, 1);
	else
		messages_reach_back(t, seek_previous_turn);
}

void
messages_toggle_all(struct tui *t, UNUSED int unused)
{
	struct transcript *transcript = &t->mirror.transcript;

	transcript->expand_all = !transcript->expand_all;
	VEC_EACH (block, &transcript->blocks)
		block->expanded = transcript->expand_all && block_is_card(block);
}

struct block *
messages_selected(struct tui *t)
{
	size_t at = t->mirror.transcript.marks[MARK_SELECTED];

	return at < count(t) ? &t->mirror.transcript.blocks.items[at] : NULL;
}

/* The last block of which more than the empty row above it shows. */
static size_t
last_in_view(struct tui *t)
{
	struct position end = go_forward(t, top_of(t), height(t) - 1);
	const struct transcript *transcript = &t->mirror.transcript;

	if (end.block >= count(t))
		return count(t) - (count(t) > 0);
	return end.block - (end.block > top_of(t).block &&
	                    end.row + block_is_card(&transcript->blocks.items[end.block]) <
	                            block_rows_above(transcript, end.block));
}

/* To the next block in view; if there is none, a row further, as in a pager. */
static void
step(struct tui *t, int direction)
{
	size_t *selected = &t->mirror.transcript.marks[MARK_SELECTED];
	size_t from = MAX(MIN(*selected, last_in_view(t)), top_of(t).block);

	if (from == (direction < 0 ? top_of(t).block : last_in_view(t)))
		scroll_by(t, direction, 1);
	*selected =
		direction < 0 ? MAX(from, top_of(t).block + 1) - 1 : MIN(from + 1, last_in_view(t));
	t->messages.found = 0;
}

static void
toggle(struct tui *t, UNUSED int unused)
{
	struct block *card = messages_selected(t);

	if (card == NULL || !block_can_fold(card))
		return;
	card->expanded = !card->expanded;
	t->messages.browsing = is_before(top_of(t), from_end(t, height(t)));
	messages_reveal(t, t->mirror.transcript.marks[MARK_SELECTED], 0, false);
}

static void
enter(struct tui *t)
{
	t->mirror.transcript.marks[MARK_SELECTED] = last_in_view(t);
	t->messages.found = 0;
}

static void
click(struct tui *t, int row)
{
	struct position at = go_forward(t, top_of(t), (size_t)row);

	if (at.block >= count(t))
		return;
	t->mirror.transcript.marks[MARK_SELECTED] = at.block;
	if (at.row < block_rows_above(&t->mirror.transcript, at.block) ||
	    !block_is_card(messages_selected(t)))
		toggle(t, 0);
}

static void
wheel(struct tui *t, int direction)
{
	scroll_by(t, direction, WHEEL_ROWS);
}

static void
release(struct tui *t)
{
	free(t->messages.sought);
}

static const struct binding bindings[] = {
	{"up", {K_UP, 'k'}, step, -1, N_("previous block, or scroll")},
	{"down", {K_DOWN, 'j'}, step, 1, N_("next block, or scroll")},
	{"previous-turn", {'['}, messages_turn, -1, N_("scroll to your previous message")},
	{"next-turn", {']'}, messages_turn, 1, N_("scroll to your next message")},
	{"start", {K_HOME, 'g'}, go_to_edge, -1, N_("go to the start")},
	{"end", {K_END, 'G'}, go_to_edge, 1, N_("follow the end")},
	{"fold", {K_ENTER, ' '}, toggle, 0, N_("open or fold the card")},
	{"find", {'/'}, find_open, 0, N_("search this session")},
	{"find-older", {'n'}, find_next, -1, N_("next match, further back")},
	{"find-newer", {'N'}, find_next, 1, N_("previous match")},
	{"copy", {'y'}, export_copy, 0, N_("copy the message or result")},
	{"copy-code", {'c'}, export_code, 0, N_("copy a code block of it")},
	{"pager", {'o'}, export_page, 0, N_("open all of it in $PAGER")},
	{0},
};

const struct keyset messages_keys = {"messages", N_("In the messages:"), bindings, false};

const struct view messages_view = {
	.keys = {&messages_keys},
	.hints = {{"messages.fold", N_("open or fold")},
                  {"messages.copy", N_("copy")},
                  {"messages.copy-code", N_("copy code")},
                  {"messages.pager", N_("pager")},
                  {"messages.find", N_("search")},
                  {"global.back", N_("back")}},
	.draw = draw,
	.enter = enter,
	.click = click,
	.wheel = wheel,
	.free = release,
};
