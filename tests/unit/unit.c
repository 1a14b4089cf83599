#include <ftw.h>

#include "base/file.h"
#include "unit.h"

void
check_text(char *owned, const char *expected, const char *file, int line)
{
	_assert_string_equal(owned != NULL ? owned : "(null)", expected, file, line);
	free(owned);
}

void
check_buf(struct buf *b, const char *expected, size_t len, const char *file, int line)
{
	_assert_string_equal(buf_str(b), expected, file, line);
	_assert_int_equal(b->len, len, file, line);
	_assert_memory_equal(buf_str(b), expected, len + 1, file, line);
	buf_free(b);
}

void
check_says(struct message *why, const char *part, const char *file, int line)
{
	char *text = message_english(why);

	if (strstr(text, part) == NULL) {
		print_error("\"%s\" does not say \"%s\"\n", text, part);
		_fail(file, line);
	}
	free(text);
	message_free(why);
}

size_t
pick(uint64_t *seed, size_t bound)
{
	*seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (size_t)(*seed >> 33) % bound;
}

/* The state is a list of paths, of which the first is the directory. */
int
scratch_make(void **state)
{
	char *name = xasprintf("%s/tiller-unit-XXXXXX", str_or(getenv("TMPDIR"), "/tmp"));

	if (mkdtemp(name) == NULL)
		fatal(name);
	*state = xcalloc(1, sizeof(struct strv));
	strv_take(*state, realpath(name, NULL));
	free(name);
	return 0;
}

static int
remove_entry(const char *path, const struct stat *st UNUSED, int type UNUSED, struct FTW *at UNUSED)
{
	return remove(path);
}

int
scratch_remove(void **state)
{
	struct strv *paths = *state;
	int result = nftw(paths->items[0], remove_entry, 16, FTW_DEPTH | FTW_PHYS);

	strv_free(paths);
	free(paths);
	return result;
}

const char *
scratch(void **state, const char *name)
{
	struct strv *paths = *state;

	strv_take(paths, xasprintf("%s%s%s", paths->items[0], *name != '\0' ? "/" : "", name));
	return *VEC_LAST(paths);
}

const char *
scratch_file(void **state, const char *name, const char *content)
{
	const char *path = scratch(state, name);
	struct message why = {0};

	assert_true(file_write(path, content, strlen(content), &why));
	return path;
}

const char *
scratch_link(void **state, const char *name, const char *target)
{
	const char *path = scratch(state, name);

	assert_int_equal(symlink(target, path), 0);
	return path;
}
