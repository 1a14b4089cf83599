#include "base/fuzzy.h"
#include "base/utf8.h"
#include "unit.h"

static const char *
best_of(const char *query, const char *const *texts)
{
	fuzzy_hits hits = {0};
	const char *best;

	for (size_t i = 0; texts[i] != NULL; i++)
		fuzzy_offer(&hits, query, texts[i], i);
	fuzzy_sort(&hits);
	best = hits.len > 0 ? texts[hits.items[0].index] : "";
	VEC_FREE(&hits);
	return best;
}

TEST(names_beat_folders_and_runs_beat_scattered_letters)
{
	static const char *const paths[] = {"pool/readme.md",    "src/p_o_o_l.c", "src/pool.c",
	                                    "tests/pool_test.c", "文档/说明.md",  NULL};

	assert_string_equal(best_of("POOL", paths), "src/pool.c");
	assert_string_equal(best_of("tpt", paths), "tests/pool_test.c");
	assert_string_equal(best_of("文说", paths), "文档/说明.md");
	assert_string_equal(best_of("", paths), "pool/readme.md");
	assert_string_equal(best_of("loop", paths), "");
}

TEST(words_are_found_in_any_case)
{
	const char *text = "Größe ÄNDERN", *end;

	assert_ptr_equal(utf8_find(text, strlen(text), "änd", &end), strchr(text, ' ') + 1);
	assert_string_equal(end, "ERN");
	assert_true(utf8_has_words(text, " ändern GRÖ"));
	assert_false(utf8_has_words(text, "ändern x"));
}

int
test_fuzzy(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_beat_folders_and_runs_beat_scattered_letters),
		cmocka_unit_test(words_are_found_in_any_case),
	};

	return cmocka_run_group_tests_name("fuzzy", tests, NULL, NULL);
}
