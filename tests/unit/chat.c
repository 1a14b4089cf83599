#include "engine/model/chat.h"
#include "unit.h"

/* In these fixtures ' stands for ". */
#define DELTA(members) "data: {'choices':[{'delta':{" members "}}]}\n\n"
#define CALL(members) DELTA("'tool_calls':[{" members "}]")
#define FINISH(reason) "data: {'choices':[{'delta':{},'finish_reason':'" reason "'}]}\n\n"
#define USAGE(in, out) \
	"data: {'choices':[],'usage':{'prompt_tokens':" #in ",'completion_tokens':" #out "}}\n\n"
#define DONE "data: [DONE]\n\n"

static char *
describe(const struct reply *reply)
{
	struct buf out = {0};

	if (reply->thinking.len > 0)
		buf_addf(&out, "%s(%s) ", str_or(reply->thinking_field, ""), reply->thinking.data);
	buf_adds(&out, reply->text.data);
	VEC_EACH (call, &reply->calls)
		buf_addf(&out, "[%s %s %s]", call->id, call->name,
		         call->error ? "error" : call->arguments);
	if (reply->input_tokens > 0)
		buf_addf(&out, " %jd+%jd", (intmax_t)reply->input_tokens,
		         (intmax_t)reply->output_tokens);
	if (reply->fault.id != NULL)
		buf_addf(
			&out, " %s: %s", reply->passing ? "passing" : "fault",
			str_or(reply->fault.args.len > 0 ? reply->fault.args.items[0] : NULL, "?"));
	else
		buf_adds(&out, reply->truncated ? " truncated" : reply->ended ? "" : " unended");
	buf_replace(&out, "\"", "'");
	return buf_detach(&out);
}

/* Decodes the body once for each place where the network could split it. */
static void
check(int status, const char *fixture, const char *expected)
{
	struct buf body = {0};

	buf_adds(&body, fixture);
	buf_replace(&body, "'", "\"");
	for (size_t cut = 0; cut <= body.len; cut++) {
		struct chat_decoder decoder;
		struct reply reply = {0};

		chat_decoder_init(&decoder, &reply);
		chat_decoder_feed(&decoder, body.data, cut);
		chat_decoder_feed(&decoder, body.data + cut, body.len - cut);
		chat_decoder_finish(&decoder, status);
		reply_finish(&reply);
		assert_text(describe(&reply), expected);
		reply_free(&reply);
	}
	buf_free(&body);
}

TEST(base_url_works_with_or_without_its_version)
{
	static const char *const cases[][2] = {
		{"http://h:1", "http://h:1/v1/chat/completions"},
		{"http://h/v1/", "http://h/v1/chat/completions"},
		{"http://v1.test/vllm", "http://v1.test/vllm/v1/chat/completions"},
		{"http://h/v1beta/openai", "http://h/v1beta/openai/chat/completions"},
		{"http://h/x/chat/completions", "http://h/x/chat/completions"},
		{"http://h/?a=/v2", "http://h/v1/chat/completions?a=/v2"},
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		assert_text(chat_url(cases[i][0]), cases[i][1]);
}

TEST(text_is_joined_and_repaired)
{
	check(200,
	      DELTA("'content':'中'") DELTA("'content':null") DELTA("'content':'\\ud83d\\ude00'")
	              DONE,
	      "中😀");
	check(200, DELTA("'content':'a\\u0000\\ud83d!'") FINISH("stop"), "a␀�!");
}

TEST(reasoning_is_read_under_either_name)
{
	check(200, DELTA("'reasoning_content':'r'") DELTA("'content':'a'") DONE,
	      "reasoning_content(r) a");
	check(200, DELTA("'reasoning_content':'','reasoning':'r'") FINISH("length"),
	      "reasoning(r)  truncated");
	check(200, DELTA("'reasoning_content':'r','reasoning':'r'") DONE, "reasoning_content(r) ");
}

TEST(keep_alives_are_skipped_and_the_latest_usage_is_kept)
{
	check(200,
	      ":\n\nevent: ping\ndata: alive\n\n" USAGE(9, 1) DELTA("'content':'a'") FINISH("stop")
	              USAGE(9, 2) DONE,
	      "a 9+2");
}

TEST(calls_count_whatever_the_finish_reason)
{
	check(200,
	      CALL("'index':1,'id':'a','function':{'name':'f','arguments':'{\\'x\\''}")
	              CALL("'index':1,'function':{'arguments':':1}'}") FINISH("stop"),
	      "[a f {'x':1}]");
	check(200, CALL("'function':{'name':'f','arguments':{'x':1}}") DONE, "[ f {'x':1}]");
	check(200,
	      CALL("'id':'a','function':{'name':'f','arguments':'{\\'x\\':1'}")
	              FINISH("tool_calls"),
	      "[a f error]");
}

TEST(stream_without_an_end_is_not_whole)
{
	check(200, "", " unended");
	check(200, DELTA("'content':'a'"), "a unended");
	check(200, DELTA("'content':'a'") "data: {'choi\n\n" DONE, "a passing: ?");
}

TEST(error_inside_a_stream_ends_it)
{
	check(200,
	      DELTA("'content':'a'") "data: {'error':{'message':'no'}}\n\n" DELTA("'content':'b'")
	              DONE,
	      "a fault: no");
	check(200, "event: error\ndata: {'message':'Overloaded'}\n\n", " passing: Overloaded");
}

TEST(body_need_not_be_a_stream)
{
	check(200,
	      "{'choices':[{'message':{'content':'a','tool_calls':"
	      "[{'function':{'name':'f'}},{'function':{'name':'f'}}]}}]}",
	      "a[ f {}][ f {}]");
	check(429, "{'error':{'message':'slow down'}}", " passing: slow down (HTTP 429)");
}

int
test_chat(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(base_url_works_with_or_without_its_version),
		cmocka_unit_test(text_is_joined_and_repaired),
		cmocka_unit_test(reasoning_is_read_under_either_name),
		cmocka_unit_test(keep_alives_are_skipped_and_the_latest_usage_is_kept),
		cmocka_unit_test(calls_count_whatever_the_finish_reason),
		cmocka_unit_test(stream_without_an_end_is_not_whole),
		cmocka_unit_test(error_inside_a_stream_ends_it),
		cmocka_unit_test(body_need_not_be_a_stream),
	};

	return cmocka_run_group_tests_name("chat", tests, NULL, NULL);
}
