#include "base/record.h"
#include "unit.h"

struct part {
	char *name;
};

struct sample {
	char *name;
	struct buf bytes;
	int64_t count;
	bool flag;
	enum { PLAIN, RED } colour;
	struct strv tags;
	struct part main;
	VEC(struct part) parts;
};

static const char *const colours[] = {"", "red", NULL};
static const struct field part_fields[] = {{FIELD(struct part, name, FIELD_STRING)}};
static const struct schema part_schema = {SCHEMA(struct part, part_fields), .from_string = true};
static const struct field fields[] = {
	{FIELD(struct sample, name, FIELD_STRING), .required = true},
	{FIELD(struct sample, bytes, FIELD_BYTES)},
	{FIELD(struct sample, count, FIELD_INT)},
	{FIELD(struct sample, flag, FIELD_BOOL)},
	{FIELD(struct sample, colour, FIELD_ENUM), .names = colours},
	{FIELD(struct sample, tags, FIELD_STRINGS)},
	{FIELD(struct sample, main, FIELD_RECORD), .of = &part_schema},
	{FIELD(struct sample, parts, FIELD_LIST), .of = &part_schema},
};
static const struct schema schema = {SCHEMA(struct sample, fields)};

/* Parses, copies and writes. */
static char *
rewritten(const char *text)
{
	struct sample parsed = {0}, copy = {0};
	struct message why = {0};
	struct buf out = {0};

	assert_true(record_parse(&schema, &parsed, text, strlen(text), &why));
	record_copy(&schema, &copy, &parsed);
	record_free(&schema, &parsed);
	record_write(&out, &schema, &copy);
	record_free(&schema, &copy);
	return buf_detach(&out);
}

TEST(every_kind_of_field_survives_a_round_trip)
{
	const char *text =
		"{\"name\":\"n\",\"bytes\":\"a\\u0000b\",\"count\":-9000000000,\"flag\":true,"
		"\"colour\":\"red\",\"tags\":[\"x\",\"y\"],\"main\":{\"name\":\"m\"},"
		"\"parts\":[{\"name\":\"p\"},{\"name\":\"q\"}]}";

	assert_text(rewritten(text), text);
}

TEST(empty_and_unknown_members_are_left_out)
{
	assert_text(rewritten("{\"name\":\"n\",\"count\":0,\"tags\":[],\"main\":null,\"new\":1}"),
	            "{\"name\":\"n\"}");
}

TEST(values_may_come_quoted)
{
	assert_text(
		rewritten(
			"{\"name\":7,\"count\":\"3\",\"flag\":\"true\",\"parts\":\"[\\\"p\\\"]\"}"),
		"{\"name\":\"7\",\"count\":3,\"flag\":true,\"parts\":[{\"name\":\"p\"}]}");
}

TEST(nul_does_not_cut_a_string_short)
{
	assert_text(rewritten("{\"name\":\"a\\u0000b\"}"), "{\"name\":\"a␀b\"}");
}

TEST(errors_name_the_member)
{
	static const char *const cases[][2] = {
		{"{", "not valid JSON"},
		{"[]", "object"},
		{"{}", "\"name\" is missing"},
		{"{\"name\":[]}", "\"name\" must be a string"},
		{"{\"name\":\"n\",\"count\":\"many\"}", "\"count\" must be a number"},
		{"{\"name\":\"n\",\"flag\":\"maybe\"}", "\"flag\""},
		{"{\"name\":\"n\",\"colour\":\"blue\"}", "\"colour\" cannot be \"blue\"; use red"},
		{"{\"name\":\"n\",\"tags\":[\"x\",{}]}", "\"tags\""},
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		struct sample sample = {0};
		struct message why = {0};

		assert_false(
			record_parse(&schema, &sample, cases[i][0], strlen(cases[i][0]), &why));
		assert_says(&why, cases[i][1]);
		record_free(&schema, &sample);
	}
}

int
test_record(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_kind_of_field_survives_a_round_trip),
		cmocka_unit_test(empty_and_unknown_members_are_left_out),
		cmocka_unit_test(values_may_come_quoted),
		cmocka_unit_test(nul_does_not_cut_a_string_short),
		cmocka_unit_test(errors_name_the_member),
	};

	return cmocka_run_group_tests_name("record", tests, NULL, NULL);
}
