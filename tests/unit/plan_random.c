#include "outline.h"

#define HOLDS(condition) \
	do { \
		if (!(condition)) \
			fail_msg("not (%s) after:\n%s", #condition, buf_str(story)); \
	} while (0)

static void
add_list(struct buf *out, uint64_t *seed, int depth)
{
	for (size_t n = 1 + pick(seed, 3); n > 0; n--) {
		if (pick(seed, 6) == 0)
			buf_addf(out, "%zu=", 1 + pick(seed, 10));
		buf_addf(out, "%c ", 'A' + (int)pick(seed, 10));
		if (depth < 2 && pick(seed, 3) == 0) {
			buf_adds(out, "( ");
			add_list(out, seed, depth + 1);
			buf_adds(out, ") ");
		}
	}
}

static void
add_command(struct buf *out, uint64_t *seed, const struct plan *plan)
{
	static const char *const forms[] = {"/skip @",
	                                    "/skip @",
	                                    "/unskip @",
	                                    "/cancel @",
	                                    "/edit @ X",
	                                    "/add Y",
	                                    "/add under @ Z",
	                                    "/add before @ A",
	                                    "/reorder @ before @",
	                                    "/reorder @ under @",
	                                    "/reorder @ after @"};

	for (const char *p = PICK(seed, forms); *p != '\0'; p++)
		if (*p == '@')
			buf_addf(out, "%zu", 1 + pick(seed, plan->steps.len + 1));
		else
			buf_addc(out, *p);
}

/* Returns whether it was a command that may bring a skipped step back. */
static bool
act(struct plan *plan, uint64_t *seed, struct buf *story)
{
	size_t kind = plan->steps.len > 0 ? pick(seed, 6) : 0, start = story->len;
	struct message why = {0};
	bool disturbs;

	if (kind < 2) {
		add_list(story, seed, 0);
		model_tries(plan, story->data + start, &why);
	} else if (kind == 2 && plan_running(plan) >= 0) {
		buf_adds(story, "step");
		model_ends(plan, pick(seed, 4) > 0 ? STEP_DONE : STEP_FAILED);
	} else {
		add_command(story, seed, plan);
		user_stages(plan, story->data + start, &disturbs, &why);
		assert_true(decision_point(plan, &why));
	}
	message_free(&why);
	return str_starts(story->data + start, "/unskip");
}

static void
check_shape(const struct plan *plan, const struct buf *story)
{
	const struct step *steps = plan->steps.items;

	HOLDS(plan_count(plan, STEP_BIT(STEP_IN_PROGRESS)) == (plan_count(plan, STEPS_OPEN) > 0));
	for (int i = 0; i < (int)plan->steps.len; i++) {
		int parent = plan_parent(plan, i);

		HOLDS(plan_find(plan, steps[i].id) == i);
		HOLDS(steps[i].depth == (parent < 0 ? 0 : steps[parent].depth + 1));
		HOLDS(steps[i].depth < PLAN_DEPTH_MAX);
		HOLDS(parent < 0 || !step_is_open(&steps[i]) || step_is_open(&steps[parent]));
	}
}

static void
check_change(const struct plan *old, const struct plan *plan, bool unskipped,
             const struct buf *story)
{
	VEC_EACH (was, &old->steps) {
		int at = plan_find(plan, was->id);

		HOLDS(at >= 0);
		HOLDS(unskipped || was->state != STEP_SKIPPED ||
		      !step_is_open(&plan->steps.items[at]));
		HOLDS(unskipped || was->state != STEP_CANCELLED ||
		      !step_is_open(&plan->steps.items[at]));
		HOLDS(unskipped || step_is_open(was) || at != plan_running(plan));
	}
}

static void
check_resending(struct plan *plan, bool with_ids, const struct buf *story)
{
	char *before = outline_of(plan), *after;
	struct buf list = {0};
	int64_t depth = 0;

	VEC_EACH (step, &plan->steps) {
		for (; depth != step->depth; depth += depth < step->depth ? 1 : -1)
			buf_adds(&list, depth < step->depth ? "( " : ") ");
		buf_addf(&list, "%s=%s ", with_ids ? step->id : "", step->title);
	}
	model_plans(plan, list.data);
	after = outline_of(plan);
	HOLDS(str_eq(before, after));
	free(before);
	free(after);
	buf_free(&list);
}

TEST(invariants_hold_whatever_user_and_model_do)
{
	struct plan *plan = *state;

	for (uint64_t round = 0; round < 300; round++) {
		uint64_t seed = round;
		struct buf story = {0};

		record_free(&plan_schema, plan);
		for (int turn = 0; turn < 16; turn++) {
			struct plan old = {0};
			bool unskipped;
			char *outline;

			record_copy(&plan_schema, &old, plan);
			unskipped = act(plan, &seed, &story);
			buf_addf(&story, " => %s\n", outline = outline_of(plan));
			check_shape(plan, &story);
			check_change(&old, plan, unskipped, &story);
			check_resending(plan, turn % 2 == 0, &story);
			record_free(&plan_schema, &old);
			free(outline);
		}
		buf_free(&story);
	}
}

int
test_plan_random(void)
{
	const struct CMUnitTest tests[] = {
		plan_test(invariants_hold_whatever_user_and_model_do),
	};

	return cmocka_run_group_tests_name("plan_random", tests, NULL, NULL);
}
