#include "client/tui/views/viewport.h"

#define PAGE_EVENTS 400

bool
paging_reach_back(struct tui *t, void (*retry)(struct tui *tui))
{
	int64_t floor = t->mirror.transcript.floor;

	if (floor == 0)
		return false;
	if (retry != NULL || !uplink_is_asking(&t->uplink, REQUEST_OLDER))
		uplink_ask(&t->uplink, &(struct request){.type = REQUEST_OLDER,
		                                         .before = floor,
		                                         .limit = PAGE_EVENTS});
	t->paging.retry = retry;
	return true;
}

void
paging_go_on(struct tui *t)
{
	void (*retry)(struct tui *) = t->paging.retry;

	t->paging.retry = NULL;
	if (retry != NULL)
		retry(t);
}

void
paging_give_up(struct tui *t)
{
	t->paging.retry = NULL;
}

void
paging_aim(struct tui *t, const char *session, int64_t seq)
{
	str_set(&t->paging.session, session);
	t->paging.seq = seq;
	t->paging.match = true;
}

void
paging_leave(struct tui *t, const char *next)
{
	struct position top = viewport_top(t);

	if (t->paging.session == NULL && t->messages.browsing && !t->messages.showing &&
	    top.block < block_count(t)) {
		str_set(&t->paging.session, t->mirror.opened.session);
		t->paging.seq = t->mirror.transcript.blocks.items[top.block].seq;
		t->paging.row = top.row;
		t->paging.match = false;
	}
	if (!str_eq(t->paging.session, next))
		t->paging.seq = 0;
	str_set(&t->paging.session, NULL);
	messages_follow(t, 0);
}

static void
reach_goal(struct tui *t)
{
	const struct transcript *transcript = &t->mirror.transcript;
	size_t at = 0;

	if (t->paging.seq < transcript->floor && paging_reach_back(t, reach_goal))
		return;
	while (at < block_count(t) && transcript->blocks.items[at].seq < t->paging.seq)
		at++;
	if (at < block_count(t) && t->paging.match)
		find_in_block(t, at);
	else if (at < block_count(t))
		viewport_scroll_to(t, (struct position){at, t->paging.row});
}

void
paging_arrive(struct tui *t)
{
	viewport_set_top(t, (struct position){block_count(t), 0});
	t->mirror.transcript.marks[MARK_SELECTED] = MAX(block_count(t), 1) - 1;
	t->paging.retry = NULL;
	if (t->paging.seq > 0)
		reach_goal(t);
}
