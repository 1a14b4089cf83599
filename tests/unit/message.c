#include "unit.h"

static char *
translated(const char *format)
{
	struct message m = {0};
	struct buf out = {0};

	assert_false(message_set(&m, "%s: %d%% of %zu", "a%sb", -5, (size_t)7));
	message_format(&out, format != NULL ? format : m.id, &m);
	message_free(&m);
	return buf_detach(&out);
}

TEST(arguments_are_filled_in_once)
{
	assert_text(translated(NULL), "a%sb: -5% of 7");
}

TEST(translation_may_reorder)
{
	assert_text(translated("%3$zu, %2$d, %1$s, %3$zu"), "7, -5, a%sb, 7");
}

TEST(broken_formats_reach_nothing_but_the_arguments)
{
	assert_text(translated("%s %s %s %s %n"), "a%sb -5 7 ? ?");
	assert_text(translated("%9$s"), "?");
	assert_text(translated("100%"), "100%");
	assert_text(translated("%z"), "a%sb");
}

TEST(message_may_be_reworded_from_its_own_arguments)
{
	struct message m = {0}, copy = {0};

	message_set(&m, "no %s", "file");
	message_set(&m, "still no %s", m.args.items[0]);
	m.where = xstrdup("config.json:3");
	message_copy(&copy, &m);
	message_free(&m);
	assert_says(&copy, "config.json:3: still no file");
}

int
test_message(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arguments_are_filled_in_once),
		cmocka_unit_test(translation_may_reorder),
		cmocka_unit_test(broken_formats_reach_nothing_but_the_arguments),
		cmocka_unit_test(message_may_be_reworded_from_its_own_arguments),
	};

	return cmocka_run_group_tests_name("message", tests, NULL, NULL);
}
