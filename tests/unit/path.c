#include <sys/stat.h>

#include "base/path.h"
#include "unit.h"

TEST(paths_start_from_the_directory_or_from_home)
{
	assert_text(path_absolute("/w", "/h", "a/../b"), "/w/a/../b");
	assert_text(path_absolute("/", "/h", "a"), "/a");
	assert_text(path_absolute("/w", "/h", "/a"), "/a");
	assert_text(path_absolute("/w", "/h", "~/a"), "/h/a");
	assert_text(path_absolute("/w", "/h", "~a"), "/w/~a");
	assert_text(path_absolute("/w", NULL, "~/a"), "/w/~/a");
}

TEST(tidying_goes_by_spelling)
{
	assert_text(path_tidy("//a/./b//../c/"), "/a/c");
	assert_text(path_tidy("/a/../../.."), "/");
	assert_text(path_tidy("/.../..a/.b"), "/.../..a/.b");
	assert_text(path_parent("/a"), "/");
	assert_text(path_parent("a"), ".");
	assert_string_equal(path_name("/a/b.c"), "b.c");
}

TEST(sibling_with_the_same_prefix_is_not_within)
{
	assert_string_equal(path_within("/w", "/w/a/b"), "a/b");
	assert_string_equal(path_within("/w", "/w"), ".");
	assert_string_equal(path_within("/", "/w"), "w");
	assert_null(path_within("/w", "/w2/a"));
	assert_null(path_within("/w/a", "/w"));
}

TEST(links_are_followed_before_dot_dot)
{
	scratch_file(state, "a/b/file", "");
	scratch_link(state, "link", "a/b");
	scratch_link(state, "dangling", scratch(state, "not/yet"));
	assert_text(path_resolve(scratch(state, "link/../new")), scratch(state, "a/new"));
	assert_text(path_resolve(scratch(state, "none/../link/file")), scratch(state, "a/b/file"));
	assert_text(path_resolve(scratch(state, "dangling")), scratch(state, "not/yet"));
}

TEST(half_followed_chain_of_links_leads_nowhere)
{
	char *resolved;

	scratch_file(state, "real/file", "");
	for (int i = 0; i < 50; i++) {
		char *name = xasprintf("%d", i), *next = xasprintf("%d", i + 1);

		scratch_link(state, name, i < 49 ? next : "real");
		free(name);
		free(next);
	}
	resolved = path_resolve(scratch(state, "0/file"));
	assert_int_equal(access(resolved, F_OK), -1);
	assert_int_equal(errno, ELOOP);
	free(resolved);
}

TEST(search_finds_only_programs)
{
	char *list = xasprintf(":%s:%s:%s", scratch(state, "a"), scratch(state, "b"),
	                       scratch(state, "c"));

	scratch_file(state, "a/tool", "");
	scratch_file(state, "b/tool/file", "");
	assert_int_equal(chmod(scratch_file(state, "c/tool", ""), 0755), 0);
	assert_text(path_search(list, "tool"), scratch(state, "c/tool"));
	assert_null(path_search(list, "other"));
	free(list);
}

int
test_path(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paths_start_from_the_directory_or_from_home),
		cmocka_unit_test(tidying_goes_by_spelling),
		cmocka_unit_test(sibling_with_the_same_prefix_is_not_within),
		scratch_test(links_are_followed_before_dot_dot),
		scratch_test(half_followed_chain_of_links_leads_nowhere),
		scratch_test(search_finds_only_programs),
	};

	return cmocka_run_group_tests_name("path", tests, NULL, NULL);
}
