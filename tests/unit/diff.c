#include "base/diff.h"
#include "base/text.h"
#include "unit.h"

static char *
diff(const char *before, const char *after, struct diff_stat *stat)
{
	struct buf a = {0}, b = {0}, out = {0};

	buf_adds(&a, before);
	buf_adds(&b, after);
	*stat = diff_unified(&out, &a, &b);
	buf_free(&a);
	buf_free(&b);
	return buf_detach(&out);
}

TEST(hunks_are_in_unified_form)
{
	static const char *const cases[][3] = {
		{"a\n", "a\n", ""},
		{"", "a\n", "@@ -0,0 +1,1 @@\n+a\n"},
		{"a\n", "", "@@ -1,1 +0,0 @@\n-a\n"},
		{"a\n", "a", "@@ -1,1 +1,1 @@\n-a\n+a\n\\ No newline at end of file\n"},
		{"1\n2\n3\n4\n5\n6\n7\n8\n9\n", "1\n2\n3\n4\nx\n6\n7\n8\n9\n",
	         "@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-5\n+x\n 6\n 7\n 8\n"},
	};
	struct diff_stat stat;

	for (size_t i = 0; i < COUNT(cases); i++)
		assert_text(diff(cases[i][0], cases[i][1], &stat), cases[i][2]);
}

/* As strict as patch(1) without fuzz: line numbers and context must be right. */
static char *
patch(const char *before, const char *hunks, struct diff_stat *stat)
{
	const char *old = before;
	struct buf out = {0};

	for (size_t len; *hunks != '\0'; hunks += len + 1) {
		len = strcspn(hunks, "\n");
		if (*hunks == '@') {
			char *end;
			size_t first = strtoul(hunks + strlen("@@ -"), &end, 10);

			first -= !str_starts(end, ",0");
			while (text_count_lines(before, (size_t)(old - before)) < first) {
				assert_true(*old != '\0');
				buf_addc(&out, *old++);
			}
			first = strtoul(strchr(end, '+'), &end, 10);
			assert_int_equal(first - !str_starts(end, ",0"),
			                 text_count_lines(out.data, out.len));
			continue;
		}
		if (*hunks != '+') {
			assert_int_equal(strncmp(old, hunks + 1, len), 0);
			old += len;
		}
		if (*hunks != '-')
			buf_add(&out, hunks + 1, len);
		stat->added += *hunks == '+';
		stat->removed += *hunks == '-';
	}
	buf_adds(&out, old);
	return buf_detach(&out);
}

static void
check_round_trip(struct buf *before, struct buf *after)
{
	struct diff_stat claimed, counted = {0};
	char *hunks = diff(buf_str(before), buf_str(after), &claimed);

	assert_text(patch(buf_str(before), hunks, &counted), buf_str(after));
	assert_int_equal(claimed.added, counted.added);
	assert_int_equal(claimed.removed, counted.removed);
	free(hunks);
	buf_free(before);
	buf_free(after);
}

TEST(applying_the_diff_gives_the_new_text)
{
	static const char *const lines[] = {"a\n", "b\n", "\n", "-c\n", "@@\n", "中\n"};

	for (uint64_t round = 0; round < 500; round++) {
		uint64_t seed = round;
		struct buf before = {0}, after = {0};

		for (size_t n = pick(&seed, 60); n > 0; n--) {
			const char *line = PICK(&seed, lines);
			size_t fate = pick(&seed, 3 + round % 20);

			buf_adds(&before, fate != 0 ? line : NULL);
			buf_adds(&after, fate != 1 ? line : NULL);
		}
		check_round_trip(&before, &after);
	}
}

TEST(diff_of_a_huge_change_is_still_true)
{
	struct buf before = {0}, after = {0};

	for (int i = 0; i < 3000; i++) {
		buf_addf(&before, "%d\n", i);
		buf_addf(&after, "%d\n", i * 2 + 1);
	}
	check_round_trip(&before, &after);
}

int
test_diff(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hunks_are_in_unified_form),
		cmocka_unit_test(applying_the_diff_gives_the_new_text),
		cmocka_unit_test(diff_of_a_huge_change_is_still_true),
	};

	return cmocka_run_group_tests_name("diff", tests, NULL, NULL);
}
