#include "outline.h"

#define BEGUN "1:A+ 2:B* ( 3:C+ 4:D* 5:E ) 6:F ( 7:G ) 8:H"

static void
begin(struct plan *plan)
{
	record_free(&plan_schema, plan);
	model_plans(plan, "A B ( C D E ) F ( G ) H");
	model_ends(plan, STEP_DONE);
	model_ends(plan, STEP_DONE);
}

TEST(edits_wait_for_the_decision_point)
{
	static const struct {
		const char *command;
		bool disturbs;
		const char *after;
	} cases[] = {
		{"/skip 6", false, "1:A+ 2:B* ( 3:C+ 4:D* 5:E ) 6:F- ( 7:G- ) 8:H"},
		{"/skip n4", true, "1:A+ 2:B* ( 3:C+ 4:D- 5:E* ) 6:F ( 7:G ) 8:H"},
		{"/skip 2", true, "1:A+ 2:B+ ( 3:C+ 4:D- 5:E- ) 6:F* ( 7:G* ) 8:H"},
		{"/reorder 8 before 6", false, "1:A+ 2:B* ( 3:C+ 4:D* 5:E ) 8:H 6:F ( 7:G )"},
		{"/reorder 6 after 5", false, "1:A+ 2:B* ( 3:C+ 4:D* 5:E 6:F ( 7:G ) ) 8:H"},
		{"/reorder 4 after 5", true, "1:A+ 2:B* ( 3:C+ 5:E* 4:D ) 6:F ( 7:G ) 8:H"},
		{"/reorder 2 after 8", true, "1:A+ 6:F* ( 7:G* ) 8:H 2:B* ( 3:C+ 4:D 5:E )"},
		{"/edit 4  new \n text", true,
	         "1:A+ 2:B* ( 3:C+ 4:new text* 5:E ) 6:F ( 7:G ) 8:H"},
		{"/edit 8 X", false, "1:A+ 2:B* ( 3:C+ 4:D* 5:E ) 6:F ( 7:G ) 8:X"},
		{"/add X", false, BEGUN " 9:X"},
		{"/add after lunch", false, BEGUN " 9:after lunch"},
		{"/add under 8 X", false, BEGUN " ( 9:X )"},
		{"/add before 5 X", false, "1:A+ 2:B* ( 3:C+ 4:D* 9:X 5:E ) 6:F ( 7:G ) 8:H"},
		{"/add after 2 X", false, "1:A+ 2:B* ( 3:C+ 4:D* 5:E ) 9:X 6:F ( 7:G ) 8:H"},
		{"/cancel 5", false, "1:A+ 2:B* ( 3:C+ 4:D* 5:E/ ) 6:F/ ( 7:G/ ) 8:H/"},
		{"/cancel", true, "1:A+ 2:B+ ( 3:C+ 4:D/ 5:E/ ) 6:F/ ( 7:G/ ) 8:H/"},
	};
	struct plan *plan = *state;
	struct message why = {0};
	bool disturbs;

	for (size_t i = 0; i < COUNT(cases); i++) {
		begin(plan);
		assert_true(user_stages(plan, cases[i].command, &disturbs, &why));
		assert_plan(plan, BEGUN);
		assert_true(decision_point(plan, &why));
		assert_plan(plan, cases[i].after);
		assert_int_equal(disturbs, cases[i].disturbs);
		assert_int_equal(plan->news.len, 1);
	}
}

TEST(refusals_give_the_reason_and_change_nothing)
{
	static const char *const cases[][2] = {
		{"/skip 9", "no step n9"},
		{"/skip 1", "n1 is already done"},
		{"/edit 3 X", "n3 is already done"},
		{"/cancel 1", "n1 is already done"},
		{"/unskip 8", "n8 is not skipped"},
		{"/reorder 1 after 8", "n1 is already done"},
		{"/reorder 8 after 9", "no step n9"},
		{"/reorder 6 before 7", "into itself"},
		{"/reorder 8 after 8", "into itself"},
		{"/add under 4 X", "n4 is running"},
		{"/add under 1 X", "n1 is already done"},
		{"/skip", "usage"},
		{"/skip 5 6", "usage"},
		{"/edit 5", "usage"},
		{"/add before 5", "usage"},
		{"/reorder 8 under 4", "n4 is running"},
		{"/reorder 8 beside 6", "usage"},
	};
	struct plan *plan = *state;
	struct message why = {0};
	bool disturbs;

	begin(plan);
	for (size_t i = 0; i < COUNT(cases); i++) {
		assert_false(user_stages(plan, cases[i][0], &disturbs, &why));
		assert_says(&why, cases[i][1]);
		assert_int_equal(plan->staged.len, 0);
		assert_plan(plan, BEGUN);
	}
}

TEST(ahead_of_the_running_step_means_next)
{
	model_plans(*state, "A B C");
	user_edits(*state, "/reorder 3 before 1");
	assert_plan(*state, "3:C 1:A* 2:B");
	model_ends(*state, STEP_DONE);
	assert_plan(*state, "3:C* 1:A+ 2:B");
}

TEST(unskip_takes_a_skip_back)
{
	begin(*state);
	user_edits(*state, "/skip 6");
	user_edits(*state, "/unskip 6");
	assert_plan(*state, BEGUN);
}

TEST(edit_may_build_on_one_that_is_staged)
{
	struct message why = {0};
	bool disturbs;

	model_plans(*state, "A B");
	assert_true(user_stages(*state, "/add X", &disturbs, &why));
	assert_true(user_stages(*state, "/add under 3 Y", &disturbs, &why));
	assert_true(user_stages(*state, "/skip 2", &disturbs, &why));
	assert_false(user_stages(*state, "/edit 2 Z", &disturbs, &why));
	assert_says(&why, "n2 is already skipped");
	assert_true(decision_point(*state, &why));
	assert_plan(*state, "1:A* 2:B- 3:X ( 4:Y )");
}

TEST(edit_is_refused_if_its_step_finished_meanwhile)
{
	struct message why = {0};
	bool disturbs;

	model_plans(*state, "A B");
	assert_true(user_stages(*state, "/skip 1", &disturbs, &why));
	model_ends(*state, STEP_DONE);
	assert_false(decision_point(*state, &why));
	assert_says(&why, "n1 is already done");
	assert_plan(*state, "1:A+ 2:B*");
}

int
test_plan_edit(void)
{
	const struct CMUnitTest tests[] = {
		plan_test(edits_wait_for_the_decision_point),
		plan_test(refusals_give_the_reason_and_change_nothing),
		plan_test(ahead_of_the_running_step_means_next),
		plan_test(unskip_takes_a_skip_back),
		plan_test(edit_may_build_on_one_that_is_staged),
		plan_test(edit_is_refused_if_its_step_finished_meanwhile),
	};

	return cmocka_run_group_tests_name("plan_edit", tests, NULL, NULL);
}
