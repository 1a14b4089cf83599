#include <sys/stat.h>

#include "base/file.h"
#include "unit.h"

static char *
content(const char *path)
{
	struct message why = {0};
	struct buf out = {0};

	assert_true(file_read(path, &out, &why));
	return buf_detach(&out);
}

static mode_t
mode_of(const char *path)
{
	struct stat st;

	assert_int_equal(lstat(path, &st), 0);
	return st.st_mode;
}

TEST(new_file_gets_its_directories_and_every_byte)
{
	const char *path = scratch(state, "a/b/c");
	mode_t mask = umask(027);
	struct message why = {0};
	struct buf out = {0};

	assert_true(file_write(path, BYTES("x\0y\r\n"), &why));
	umask(mask);
	assert_int_equal(mode_of(path), S_IFREG | 0640);
	assert_true(file_read(path, &out, &why));
	assert_buf(&out, "x\0y\r\n");
}

TEST(rewriting_keeps_the_mode_and_leaves_nothing_behind)
{
	const char *path = scratch_file(state, "dir/script", "old");

	assert_int_equal(chmod(path, 0751), 0);
	assert_text(content(scratch_file(state, "dir/script", "new")), "new");
	assert_int_equal(mode_of(path), S_IFREG | 0751);
	assert_int_equal(unlink(path), 0);
	assert_int_equal(rmdir(scratch(state, "dir")), 0);
}

TEST(writing_goes_through_a_symbolic_link)
{
	const char *path = scratch_link(state, "link", "target");

	scratch_file(state, "link", "created");
	scratch_file(state, "link", "replaced");
	assert_true(S_ISLNK(mode_of(path)));
	assert_text(content(scratch(state, "target")), "replaced");
}

TEST(hard_links_stay_one_file)
{
	assert_int_equal(link(scratch_file(state, "a", "long old text"), scratch(state, "b")), 0);
	scratch_file(state, "a", "new");
	assert_text(content(scratch(state, "b")), "new");
}

TEST(what_is_no_regular_file_is_refused_by_name)
{
	const char *paths[] = {scratch(state, "fifo"), scratch(state, ""),
	                       scratch_link(state, "loop", "loop")};
	struct message why = {0};
	struct buf out = {0};

	assert_int_equal(mkfifo(paths[0], 0600), 0);
	for (size_t i = 0; i < COUNT(paths); i++) {
		assert_false(file_read(paths[i], &out, &why));
		assert_says(&why, paths[i]);
		assert_false(file_write(paths[i], BYTES("x"), &why));
		assert_says(&why, paths[i]);
	}
	assert_true(S_ISFIFO(mode_of(paths[0])));
}

TEST(failed_read_sets_errno)
{
	const char *path = scratch_file(state, "text", "a\r\nb");
	struct message why = {0};
	struct buf out = {0};

	assert_false(file_read(scratch(state, "missing"), &out, &why));
	assert_int_equal(errno, ENOENT);
	assert_false(file_read_text(path, 3, &out, &why));
	assert_int_equal(errno, EFBIG);
	assert_says(&why, "limit of 3 bytes");
	assert_true(file_read_text(path, 4, &out, &why));
	assert_buf(&out, "a\nb");
}

int
test_file(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(new_file_gets_its_directories_and_every_byte),
		scratch_test(rewriting_keeps_the_mode_and_leaves_nothing_behind),
		scratch_test(writing_goes_through_a_symbolic_link),
		scratch_test(hard_links_stay_one_file),
		scratch_test(what_is_no_regular_file_is_refused_by_name),
		scratch_test(failed_read_sets_errno),
	};

	return cmocka_run_group_tests_name("file", tests, NULL, NULL);
}
