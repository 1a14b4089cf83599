#include "base/utf8.h"
#include "unit.h"

TEST(repair_replaces_each_bad_byte)
{
	assert_text(utf8_repaired(BYTES("aé中😀�")), "aé中😀�");
	assert_text(utf8_repaired(BYTES("a\0b")), "a␀b");
	assert_text(utf8_repaired(BYTES("\xff!\x80")), "�!�");
	assert_text(utf8_repaired(BYTES("\xe4\xb8")), "��");
	assert_text(utf8_repaired(BYTES("\xc0\xaf")), "��");           /* overlong */
	assert_text(utf8_repaired(BYTES("\xed\xa0\xbd")), "���");      /* a surrogate */
	assert_text(utf8_repaired(BYTES("\xf4\x90\x80\x80")), "����"); /* past U+10FFFF */
}

TEST(what_is_no_character_is_encoded_as_a_replacement)
{
	struct buf b = {0};

	utf8_add(&b, 0x1F600);
	utf8_add(&b, 0xD83D);
	utf8_add(&b, 0x110000);
	assert_buf(&b, "😀��");
}

TEST(unfinished_character_is_held_back)
{
	static const size_t complete[] = {0, 1, 1, 3, 3, 3, 6, 6, 6, 6, 10};

	for (size_t len = 0; len < COUNT(complete); len++)
		assert_int_equal(utf8_complete("aé中😀", len), complete[len]);
}

TEST(graphemes_are_the_same_in_both_directions)
{
	static const char *const graphemes[] = {"a",  "e\u0301", "🇩🇪", "🇫🇷",  "👩\u200d💻",
	                                        "\r", "\n",      "中", "\xff"};
	struct buf text = {0};
	size_t at = 0;

	for (size_t i = 0; i < COUNT(graphemes); i++)
		buf_adds(&text, graphemes[i]);
	for (size_t i = 0; i < COUNT(graphemes); i++) {
		size_t size = strlen(graphemes[i]);

		assert_int_equal(utf8_grapheme(text.data + at, text.len - at), size);
		assert_int_equal(utf8_grapheme_before(text.data, at + size), at);
		at += size;
	}
	buf_free(&text);
}

TEST(folding_ignores_case_and_spacing)
{
	assert_text(utf8_fold(" Größe\tPRÜFEN "), "grösseprüfen");
	assert_text(utf8_fold("E\u0301\xff"), "é�");
}

int
test_utf8(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(repair_replaces_each_bad_byte),
		cmocka_unit_test(what_is_no_character_is_encoded_as_a_replacement),
		cmocka_unit_test(unfinished_character_is_held_back),
		cmocka_unit_test(graphemes_are_the_same_in_both_directions),
		cmocka_unit_test(folding_ignores_case_and_spacing),
	};

	return cmocka_run_group_tests_name("utf8", tests, NULL, NULL);
}
