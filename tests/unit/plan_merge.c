#include "outline.h"

/* A first list, the user's edit if any, a second list, and the plan after it. */
static void
check(struct plan *plan, const char *first, const char *edit, const char *second, const char *after)
{
	record_free(&plan_schema, plan);
	model_plans(plan, first);
	if (edit != NULL)
		user_edits(plan, edit);
	for (int round = 0; round < 2; round++) {
		struct message why = {0};
		struct buf stored = {0};

		model_plans(plan, second);
		assert_plan(plan, after);

		/* The same again, after a restart, changes nothing. */
		record_write(&stored, &plan_schema, plan);
		record_free(&plan_schema, plan);
		assert_true(record_parse(&plan_schema, plan, stored.data, stored.len, &why));
		buf_free(&stored);
	}
}

TEST(entries_match_by_id_and_then_by_title)
{
	check(*state, "A B", NULL, "A n2=X", "1:A* 2:X");
	check(*state, "A Run_it", NULL, "a RUN__IT", "1:A* 2:Run it");
	check(*state, "A B", NULL, "n9=A B", "1:A* 2:B");
}

TEST(new_entries_are_placed_as_listed)
{
	check(*state, "A B", NULL, "A X B ( Y ) Z", "1:A* 3:X 2:B ( 4:Y ) 5:Z");
	check(*state, "A B", NULL, "A ( X Y ) B", "1:A* ( 3:X* 4:Y ) 2:B");
	check(*state, "A B C", NULL, "A C B", "1:A* 3:C 2:B");
}

TEST(open_steps_left_out_are_cancelled_and_their_ids_not_reused)
{
	model_plans(*state, "A B C");
	model_ends(*state, STEP_DONE);
	model_plans(*state, "X");
	assert_plan(*state, "1:A+ 2:B/ 3:C/ 4:X*");
}

TEST(users_steps_cannot_be_left_out)
{
	check(*state, "A B", "/add X", "A", "1:A* 2:B/ 3:X");
	check(*state, "A B", "/edit 2 X", "A", "1:A* 2:X");
}

TEST(users_wording_wins)
{
	check(*state, "A B", "/edit 2 X", "A B", "1:A* 2:X");
	check(*state, "A B", "/edit 2 X", "A n2=Y", "1:A* 2:X");
}

TEST(users_order_wins)
{
	check(*state, "A B C", "/reorder 3 before 2", "A B C", "1:A* 3:C 2:B");
	check(*state, "A B ( C D )", "/reorder 4 before 2", "A B ( C D )", "1:A* 4:D 2:B ( 3:C )");
}

TEST(skipped_step_stays_skipped)
{
	check(*state, "A B", "/skip 2", "A B", "1:A* 2:B-");
	check(*state, "A B", "/skip 2", "A n2=X", "1:A* 2:B-");
	check(*state, "A B", "/skip 2", "A B ( X )", "1:A* 2:B- ( 3:X- )");
}

TEST(cancelled_step_stays_cancelled)
{
	check(*state, "A B C", "/cancel 2", "A B C", "1:A* 2:B/ 3:C/");
	check(*state, "A B C", "/cancel 2", "A B C ( X )", "1:A* 2:B/ 3:C/ ( 4:X/ )");
}

TEST(repeated_titles_keep_their_parents)
{
	check(*state, "A ( T ) B ( T )", "/skip 4", "B ( T ) A ( T )",
	      "3:B- ( 4:T- ) 1:A* ( 2:T* )");
	check(*state, "A ( T ) T", "/edit 1 X", "A ( T ) T", "1:X* ( 2:T* ) 3:T");
}

TEST(title_that_had_to_be_cut_still_matches)
{
	char *title = xasprintf("%0*d", PLAN_TITLE_MAX + 50, 0);
	struct plan *plan = *state;

	model_plans(plan, title);
	model_plans(plan, title);
	assert_int_equal(plan->steps.len, 1);
	free(title);
}

TEST(unusable_lists_are_refused)
{
	struct message why = {0};
	struct buf many = {0};

	assert_false(model_tries(*state, "", &why));
	assert_says(&why, "empty");
	assert_false(model_tries(*state, "A _", &why));
	assert_says(&why, "title");
	assert_false(model_tries(*state, "A ( B ( C ( D ( E ( F ( G ( H ( I", &why));
	assert_says(&why, "levels deep");
	for (int i = 0; i <= PLAN_STEPS_MAX; i++)
		buf_adds(&many, "A ");
	assert_false(model_tries(*state, many.data, &why));
	assert_says(&why, "at most 500 steps");
	buf_free(&many);
}

int
test_plan_merge(void)
{
	const struct CMUnitTest tests[] = {
		plan_test(entries_match_by_id_and_then_by_title),
		plan_test(new_entries_are_placed_as_listed),
		plan_test(open_steps_left_out_are_cancelled_and_their_ids_not_reused),
		plan_test(users_steps_cannot_be_left_out),
		plan_test(users_wording_wins),
		plan_test(users_order_wins),
		plan_test(skipped_step_stays_skipped),
		plan_test(cancelled_step_stays_cancelled),
		plan_test(repeated_titles_keep_their_parents),
		plan_test(title_that_had_to_be_cut_still_matches),
		plan_test(unusable_lists_are_refused),
	};

	return cmocka_run_group_tests_name("plan_merge", tests, NULL, NULL);
}
