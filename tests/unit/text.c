#include "base/text.h"
#include "unit.h"

TEST(filter_leaves_what_a_person_would_have_seen)
{
	static const char *const cases[][2] = {
		{"\033[1;31mred\033[0m\n", "red\n"},
		{"10%\r50%\r100%\ndone", "100%\ndone"},
		{"one\r\ntwo\r\r\n", "one\ntwo\n"},
		{"last\r", "last"},
		{"\033]0;title\aa\033]8;;link\033\\b", "ab"},
		{"\033(Ba\033[?25lb\a", "ab"},
		{"\033]never ended\nnext", "\nnext"},
		{"\ba中\bb", "ab"},
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		for (size_t cut = 0, len = strlen(cases[i][0]); cut <= len; cut++) {
			struct text_filter filter = {0};
			struct buf out = {0};

			text_filter_feed(&filter, cases[i][0], cut, &out);
			text_filter_feed(&filter, cases[i][0] + cut, len - cut, &out);
			text_filter_finish(&filter, &out);
			assert_text(buf_detach(&out), cases[i][1]);
		}
}

TEST(filter_keeps_what_follows_a_nul)
{
	struct text_filter filter = {0};
	struct buf out = {0};

	text_filter_feed(&filter, BYTES("a\0b"), &out);
	text_filter_finish(&filter, &out);
	assert_buf(&out, "a\0b");
}

TEST(controls_are_spelled_out)
{
	struct buf out = {0};

	text_visible(&out, "a\033[2J\r\x7f\t\n\xc2\x9b\u2028");
	assert_buf(&out, "a^[[2J^M^?\t\n<U+009B><U+2028>");
	assert_true(text_is_control(0x202e)); /* right-to-left override */
}

TEST(summary_is_one_line_cut_between_characters)
{
	assert_text(text_summary("  one\n\ttwo  ", 7), "one two");
	assert_text(text_summary("one two three", 7), "one two…");
	assert_text(text_summary("中文字", 7), "中文…");
}

static char *
normalised(const char *bytes, size_t len)
{
	struct buf text = {0};

	buf_add(&text, bytes, len);
	text_normalise(&text);
	return buf_detach(&text);
}

TEST(editors_encodings_become_utf8_with_lf)
{
	assert_text(normalised(BYTES("")), "");
	assert_text(normalised(BYTES("\xef\xbb\xbfx\r\ny\rz\n")), "x\ny\nz\n");
	assert_text(normalised(BYTES("\xff\xfex\0\r\0\n\0\x2d\x4e")), "x\n中");
	assert_text(normalised(BYTES("\xfe\xff\0x\xd8\x3d\xde\x00")), "x😀");
}

int
test_text(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(filter_leaves_what_a_person_would_have_seen),
		cmocka_unit_test(filter_keeps_what_follows_a_nul),
		cmocka_unit_test(controls_are_spelled_out),
		cmocka_unit_test(summary_is_one_line_cut_between_characters),
		cmocka_unit_test(editors_encodings_become_utf8_with_lf),
	};

	return cmocka_run_group_tests_name("text", tests, NULL, NULL);
}
