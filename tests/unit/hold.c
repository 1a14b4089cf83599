#include "engine/store/hold.h"
#include "unit.h"

TEST(second_engine_learns_where_the_first_one_is)
{
	const char *dir = scratch(state, "data");
	struct hold first = {0}, second = {0}, other = {0};
	struct message why = {0};
	char *holder = NULL;

	/* What an engine that died has left behind. */
	scratch_file(state, "data/locks/s1", "a longer name of a socket");
	assert_true(hold_take(&first, dir, "s1", "one", &holder, &why));
	assert_true(hold_take(&other, dir, "s2", "two", &holder, &why));
	assert_false(hold_take(&second, dir, "s1", "two", &holder, &why));
	assert_says(&why, "session s1 is in use");
	assert_text(holder, "one");
	hold_release(&first);
	assert_true(hold_take(&second, dir, "s1", "two", &holder, &why));
	hold_release(&second);
	hold_release(&other);
}

int
test_hold(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(second_engine_learns_where_the_first_one_is),
	};

	return cmocka_run_group_tests_name("hold", tests, NULL, NULL);
}
