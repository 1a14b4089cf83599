#include "client/tui/transcript.h"
#include "unit.h"

/* A log in which stories overlap, as they do when the user types while the agent works. */
static event_list
make_log(uint64_t seed, size_t rounds)
{
	event_list log = {0};

	while (rounds-- > 0) {
		bool spoke = pick(&seed, 2), withdrew = spoke && pick(&seed, 2),
		     edited = pick(&seed, 2);
		int64_t message = (int64_t)log.len + 3;

		*VEC_PUSH(&log) = (struct event){.type = EVENT_REPLY,
		                                 .outcome = OUTCOME_OK,
		                                 .text = "said",
		                                 .thinking = "thought"};
		*VEC_PUSH(&log) = (struct event){.type = EVENT_TOOL, .id = "c"};
		if (spoke)
			*VEC_PUSH(&log) = (struct event){.type = EVENT_USER, .text = "asked"};
		if (edited)
			*VEC_PUSH(&log) = (struct event){
				.type = EVENT_EDIT, .text = "/skip", .outcome = OUTCOME_STAGED};
		*VEC_PUSH(&log) =
			(struct event){.type = EVENT_RESULT, .id = "c", .outcome = OUTCOME_OK};
		if (withdrew)
			*VEC_PUSH(&log) = (struct event){.type = EVENT_WITHDRAW, .of = message};
		if (edited)
			*VEC_PUSH(&log) = (struct event){
				.type = EVENT_EDIT, .text = "/skip", .outcome = OUTCOME_OK};
		*VEC_PUSH(&log) = (struct event){.type = EVENT_DELIVER};
	}
	VEC_EACH (event, &log)
		event->seq = event - log.items + 1;
	return log;
}

/* The events from seq `from` up to `before`, as the engine would send them. */
static void
play(struct transcript *t, const event_list *log, int64_t from, int64_t before)
{
	for (int64_t seq = from; seq < before; seq++)
		transcript_apply(t, &log->items[seq - 1]);
	if (from > 1)
		transcript_apply(t, &(struct event){.type = EVENT_MORE, .of = from});
}

static void
page_back(struct transcript *t, const event_list *log, uint64_t *seed)
{
	while (t->floor > 0) {
		int64_t size = 1 + (int64_t)pick(seed, 9);
		struct transcript page = {0};

		play(&page, log, MAX(t->floor - size, 1), t->floor);
		transcript_prepend(t, &page);
	}
}

/* Frees the transcript, and returns a letter for the block that each event closed. */
static char *
census(struct transcript *t, const event_list *log)
{
	char *letters = memset(xcalloc(log->len + 1, 1), 'a', log->len);

	VEC_EACH (block, &t->blocks)
		letters[block->seq - 1] = (char)(letters[block->seq - 1] + 1 + (int)block->kind);
	transcript_free(t);
	return letters;
}

TEST(pages_cut_anywhere_add_up_to_the_whole)
{
	for (uint64_t round = 1; round <= 300; round++) {
		event_list log = make_log(round, 8);
		struct transcript whole = {0}, paged = {0};
		int64_t end = (int64_t)log.len + 1;
		uint64_t seed = round;
		char *expected;

		play(&whole, &log, 1, end);
		play(&paged, &log, end - 1 - (int64_t)pick(&seed, 9), end);
		page_back(&paged, &log, &seed);
		assert_text(census(&paged, &log), expected = census(&whole, &log));
		free(expected);
		VEC_FREE(&log);
	}
}

TEST(what_is_trimmed_comes_back_exactly)
{
	for (uint64_t round = 1; round <= 20; round++) {
		event_list log = make_log(round, 400);
		struct transcript whole = {0}, trimmed = {0};
		uint64_t seed = round;
		char *expected;

		play(&whole, &log, 1, (int64_t)log.len + 1);
		play(&trimmed, &log, 1, (int64_t)log.len + 1);
		trimmed.marks[MARK_TOP] = trimmed.blocks.len - 1;
		transcript_trim(&trimmed);
		assert_in_range(trimmed.blocks.len, 500, 510);
		assert_int_equal(trimmed.marks[MARK_TOP], trimmed.blocks.len - 1);
		page_back(&trimmed, &log, &seed);
		assert_text(census(&trimmed, &log), expected = census(&whole, &log));
		free(expected);
		VEC_FREE(&log);
	}
}

int
test_transcript(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pages_cut_anywhere_add_up_to_the_whole),
		cmocka_unit_test(what_is_trimmed_comes_back_exactly),
	};

	return cmocka_run_group_tests_name("transcript", tests, NULL, NULL);
}
