#include "base/file.h"
#include "unit.h"

TEST(empty_buffer_is_an_empty_string)
{
	struct buf b = {0};

	buf_adds(&b, NULL);
	buf_separate(&b, ", ");
	buf_trim(&b);
	assert_string_equal(buf_str(&b), "");
	assert_text(buf_detach(&b), "");
}

TEST(edits_reach_past_nul_bytes)
{
	struct buf b = {0};

	buf_add(&b, BYTES("one\0two one \n"));
	buf_replace(&b, "one", "1 one");
	buf_splice(&b, 0, 2, BYTES(">"));
	buf_trim(&b);
	assert_buf(&b, ">one\0two 1 one");
}

TEST(ceiling_can_be_reached_but_not_passed)
{
	struct buf b = {.max = 4};

	buf_addf(&b, "%d", 1234);
	buf_splice(&b, 0, 2, BYTES("ab"));
	assert_false(b.overflow);
	buf_addc(&b, '5');
	assert_true(b.overflow);
	assert_buf(&b, "ab34");
	assert_int_equal(b.max, 4);
}

TEST(replacing_past_the_ceiling_changes_nothing)
{
	struct buf b = {.max = 6};

	buf_adds(&b, "a-b-c");
	buf_replace(&b, "-", "+++");
	assert_true(b.overflow);
	buf_replace(&b, "c", "d");
	assert_true(b.overflow);
	assert_buf(&b, "a-b-d");
}

TEST(reading_past_the_ceiling_fails)
{
	struct buf b = {.max = 4};
	int ends[2];

	assert_true(fd_pipe(ends) && fd_write_all(ends[1], BYTES("abc")));
	assert_int_equal(buf_read(&b, ends[0]), 3);
	assert_true(fd_write_all(ends[1], BYTES("de")));
	assert_int_equal(buf_read(&b, ends[0]), -1);
	assert_int_equal(errno, EFBIG);
	assert_buf(&b, "abc");
	close(ends[0]);
	close(ends[1]);
}

int
test_buf(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(empty_buffer_is_an_empty_string),
		cmocka_unit_test(edits_reach_past_nul_bytes),
		cmocka_unit_test(ceiling_can_be_reached_but_not_passed),
		cmocka_unit_test(replacing_past_the_ceiling_changes_nothing),
		cmocka_unit_test(reading_past_the_ceiling_fails),
	};

	return cmocka_run_group_tests_name("buf", tests, NULL, NULL);
}
