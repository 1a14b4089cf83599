#include "engine/model/reply.h"
#include "unit.h"

TEST(think_tags_are_found_wherever_the_text_is_split)
{
	static const char *const cases[][3] = {
		{"<think>a < b</think>\n\nyes", "a < b", "yes"},
		{"\n<think>\nnever closed</th", "never closed</th", ""},
		{"only closed</think>\nyes", "only closed", "yes"},
		{"write `</think>` there", "", "write `</think>` there"},
		{"use <think>x</think>", "", "use <think>x</think>"},
		{"<thin", "", "<thin"},
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		for (size_t cut = 0, len = strlen(cases[i][0]); cut <= len; cut++) {
			struct reply reply = {0};

			reply_add_text(&reply, cases[i][0], cut);
			reply_add_text(&reply, cases[i][0] + cut, len - cut);
			reply_finish(&reply);
			assert_string_equal(buf_str(&reply.thinking), cases[i][1]);
			assert_string_equal(buf_str(&reply.text), cases[i][2]);
			reply_free(&reply);
		}
}

#define A "{\"a\":1}"
#define B "{\"b\":2}"

struct piece {
	const char *id;
	int64_t index;
	const char *name, *arguments;
};

/* The pieces end with one that has no arguments. */
static char *
assemble(const struct piece *piece)
{
	struct reply reply = {0};
	struct buf out = {0};

	for (; piece->arguments != NULL; piece++)
		reply_add_call(&reply, piece->id, piece->index, piece->name, piece->arguments);
	reply_finish(&reply);
	VEC_EACH (call, &reply.calls) {
		buf_separate(&out, " ");
		buf_addf(&out, "%s:%s%s%s", call->id, call->name, call->arguments,
		         call->error != NULL ? "!" : "");
	}
	reply_free(&reply);
	return buf_detach(&out);
}

#define CALLS(...) assemble((const struct piece[]){__VA_ARGS__, {0}})

TEST(parallel_calls_stay_apart)
{
	assert_text(CALLS({"x", 0, "f", A}, {"y", 0, "f", B}), "x:f" A " y:f" B);
	assert_text(CALLS({NULL, 0, "f", A}, {NULL, 0, "f", B}), ":f" A " :f" B);
	assert_text(CALLS({"", REPLY_NO_INDEX, "f", A}, {"", REPLY_NO_INDEX, "g", ""}),
	            ":f" A " :g{}");
	assert_text(CALLS({"x", 0, "f", "{\"a\""}, {"y", 1, "g", "{\"b\""}, {NULL, 0, NULL, ":1}"},
	                  {NULL, 1, NULL, ":2}"}),
	            "x:f" A " y:g" B);
}

TEST(index_may_change_in_the_middle_of_a_call)
{
	assert_text(CALLS({"x", 1, "f", "{\"a\""}, {NULL, INT64_MAX, NULL, ":1}"}), "x:f" A);
}

TEST(repeated_call_runs_once)
{
	assert_text(CALLS({"x", 0, "f", "{\"a\""}, {"x", 0, "f", ":1}"}, {"x", 0, "f", A}),
	            "x:f" A);
	assert_text(CALLS({"x", 0, "f", "{}"}, {NULL, 0, NULL, A}), "x:f" A);
}

TEST(arguments_are_stored_in_one_form)
{
	assert_text(CALLS({"x", 0, "f", ""}), "x:f{}");
	assert_text(CALLS({"x", 0, "f", "{ \"a\": 1 }"}), "x:f" A);
	assert_text(CALLS({"x", 0, "f", "\"{\\\"a\\\":1}\""}), "x:f" A);
}

TEST(broken_arguments_are_never_repaired)
{
	assert_text(CALLS({"x", 0, "f", "{\"a\":\"cut"}), "x:f{}!");
	assert_text(CALLS({"x", 0, "f", "[1]"}), "x:f{}!");
	assert_text(CALLS({"x", 0, "f", A B}), "x:f{}!");
}

TEST(output_limit_fails_only_the_call_that_it_cut)
{
	struct reply reply = {.truncated = true};

	reply_add_call(&reply, "x", 0, "f", "");
	reply_add_call(&reply, "y", 1, "g", "");
	reply_finish(&reply);
	assert_null(reply.calls.items[0].error);
	assert_non_null(strstr(reply.calls.items[1].error, "output limit"));
	reply_free(&reply);
}

int
test_reply(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(think_tags_are_found_wherever_the_text_is_split),
		cmocka_unit_test(parallel_calls_stay_apart),
		cmocka_unit_test(index_may_change_in_the_middle_of_a_call),
		cmocka_unit_test(repeated_call_runs_once),
		cmocka_unit_test(arguments_are_stored_in_one_form),
		cmocka_unit_test(broken_arguments_are_never_repaired),
		cmocka_unit_test(output_limit_fails_only_the_call_that_it_cut),
	};

	return cmocka_run_group_tests_name("reply", tests, NULL, NULL);
}
