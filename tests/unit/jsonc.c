#include "base/jsonc.h"
#include "base/file.h"
#include "unit.h"

static char *
after_setting(void **state, const char *content)
{
	const char *path = content != NULL ? scratch_file(state, "a.json", content)
	                                   : scratch(state, "new/a.json");
	struct message why = {0};
	struct buf text = {0};

	jsonc_write_member(path, "theme", "\"dark\"", &why);
	assert_true(file_read(path, &text, &why));
	message_free(&why);
	return buf_detach(&text);
}

TEST(setting_a_member_keeps_the_rest_of_the_file)
{
	assert_text(after_setting(state, NULL), "{\n  \"theme\": \"dark\"\n}\n");
	assert_text(after_setting(state,
	                          "// {x}\n{ \"Theme\": \"mono\" /* c */, \"a\": {\"theme\": 1} }"),
	            "// {x}\n{ \"Theme\": \"dark\" /* c */, \"a\": {\"theme\": 1} }");
	assert_text(after_setting(state, "/* { */ {\"a\": 1}"),
	            "/* { */ {\n  \"theme\": \"dark\",\"a\": 1}");
	assert_text(after_setting(state, "// only"), "// only\n{\n  \"theme\": \"dark\"\n}\n");
	assert_text(after_setting(state, "{oops"), "{oops");
}

int
test_jsonc(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(setting_a_member_keeps_the_rest_of_the_file),
	};

	return cmocka_run_group_tests_name("jsonc", tests, NULL, NULL);
}
