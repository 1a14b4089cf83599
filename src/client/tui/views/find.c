/* Searching the open session, from the newest to the oldest, through folded cards too. */
#include "base/utf8.h"
#include "client/tui/view.h"
#include "client/tui/views/block.h"

#define NOWHERE SIZE_MAX

/* The place of the last match below `limit`, or the first from `limit` on, as in `found`. */
static size_t
search_block(const struct block *block, const char *sought, size_t limit, int direction)
{
	const char *text = buf_str(&block->text), *end = text, *at;
	size_t best = NOWHERE;

	if (block_is_card(block) && block->summary != NULL && (limit > 0) == (direction < 0) &&
	    utf8_find(block->summary, strlen(block->summary), sought, &at) != NULL)
		best = 0;
	while ((direction < 0 || best == NOWHERE) &&
	       (at = utf8_find(end, block->text.len - (size_t)(end - text), sought, &end)) !=
	               NULL) {
		size_t place = (size_t)(at - text) + 1;

		if (direction < 0 && place >= limit)
			break;
		if (direction < 0 || place >= limit)
			best = place;
	}
	return best;
}

static void
go_to(struct tui *t, size_t block, size_t place)
{
	struct block *found = &t->mirror.transcript.blocks.items[block];
	char *older = focus_key_for(t, "messages.find-older"),
	     *newer = focus_key_for(t, "messages.find-newer");
	char *note = xasprintf(_("%s older match, %s newer"), older, newer);

	focus_set(t, VIEW_MESSAGES);
	found->expanded |= place > 0 && block_can_fold(found);
	messages_reveal(t, block, place, false);
	t->messages.found = place;
	str_set(&t->flash, note);
	free(older);
	free(newer);
	free(note);
}

static void search_page(struct tui *t);

static void
search(struct tui *t, size_t from, size_t limit, int direction)
{
	const struct transcript *transcript = &t->mirror.transcript;
	char *note;
	for (size_t at = from; at < transcript->blocks.len; at += (size_t)direction) {
		size_t place = search_block(&transcript->blocks.items[at], t->messages.sought,
		                            limit, direction);

		if (place != NOWHERE) {
			go_to(t, at, place);
			return;
		}
		limit = direction < 0 ? NOWHERE : 0;
	}
	t->messages.searched = transcript->blocks.len;
	if (direction < 0 && paging_reach_back(t, search_page))
		return;
	note = xasprintf(direction < 0 ? _("No older match for: %s") : _("No newer match for: %s"),
	                 t->messages.sought);
	str_set(&t->flash, note);
	free(note);
}

static void
search_page(struct tui *t)
{
	search(t, t->mirror.transcript.blocks.len - t->messages.searched - 1, NOWHERE, -1);
}

void
find_next(struct tui *t, int direction)
{
	if (t->messages.sought == NULL)
		find_open(t, 0);
	else
		search(t, t->mirror.transcript.marks[MARK_SELECTED],
		       t->messages.found + (direction > 0), direction);
}

void
find_set(struct tui *t, const char *words)
{
	free(t->messages.sought);
	t->messages.sought = str_word(&words);
}

void
find_in_block(struct tui *t, size_t block)
{
	const struct transcript *transcript = &t->mirror.transcript;
	const struct block *at = &transcript->blocks.items[block];
	size_t place;

	/* A reply's thinking has its seq too, and comes first. */
	block += at->kind == BLOCK_THINKING && block + 1 < transcript->blocks.len &&
	         at[1].seq == at->seq;
	place = search_block(&transcript->blocks.items[block], str_or(t->messages.sought, ""), 0,
	                     1);
	go_to(t, block, place != NOWHERE ? place : 0);
}

static void
begin(struct tui *t, const char *text, UNUSED const struct choice *choice,
      UNUSED const char *subject)
{
	struct transcript *transcript = &t->mirror.transcript;

	str_set(&t->messages.sought, str_or(text, NULL));
	if (*text == '\0' || transcript->blocks.len == 0)
		return;
	focus_set(t, VIEW_MESSAGES);
	search(t, transcript->blocks.len - 1, NOWHERE, -1);
}

void
find_open(struct tui *t, UNUSED int unused)
{
	static const struct picking picking = {.title = N_("Search this session"), .done = begin};

	picker_open(t, &picking, "", NULL);
}
