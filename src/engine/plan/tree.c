#include "engine/plan/tree.h"

char *
plan_parse_id(const char *word)
{
	const char *digits = word != NULL ? word + (*word == 'n' || *word == 'N') : "";

	if (*digits == '\0' || digits[strspn(digits, "0123456789")] != '\0')
		return NULL;
	return xasprintf("n%s", digits);
}

char *
plan_new_id(struct plan *plan)
{
	return xasprintf("n%jd", (intmax_t)++plan->last_id);
}

struct step *
plan_insert(struct plan *plan, int at, int64_t depth, char *id, const char *title)
{
	struct step *step = VEC_INSERT(&plan->steps, (size_t)at);

	step->id = id;
	step->title = xstrdup(title);
	step->depth = depth;
	return step;
}

void
plan_move(struct plan *plan, int from, int to, int64_t depth)
{
	struct step *steps = plan->steps.items, *moved;
	int count = plan_end(plan, from) - from;
	int64_t deeper = depth - steps[from].depth;

	assert(to <= from || to >= from + count);
	moved = memcpy(xcalloc((size_t)count, sizeof *moved), steps + from,
	               (size_t)count * sizeof *moved);
	if (to > from) {
		to -= count;
		memmove(steps + from, steps + from + count, (size_t)(to - from) * sizeof *steps);
	} else {
		memmove(steps + to + count, steps + to, (size_t)(from - to) * sizeof *steps);
	}
	for (int i = 0; i < count; i++) {
		steps[to + i] = moved[i];
		steps[to + i].depth += deeper;
	}
	free(moved);
}

void
plan_retitle(struct step *step, const char *title)
{
	if (!strv_has(&step->former, step->title))
		strv_add(&step->former, step->title);
	str_set(&step->title, title);
}

static enum step_state
parent_state(unsigned children)
{
	static const enum step_state precedence[] = {STEP_FAILED, STEP_DONE, STEP_SKIPPED};
	unsigned started = STEP_BIT(STEP_IN_PROGRESS) | STEP_BIT(STEP_DONE) | STEP_BIT(STEP_FAILED);

	if (children & STEPS_OPEN)
		return children & started ? STEP_IN_PROGRESS : STEP_PENDING;
	for (size_t i = 0; i < COUNT(precedence); i++)
		if (children & STEP_BIT(precedence[i]))
			return precedence[i];
	return STEP_CANCELLED;
}

void
plan_settle(struct plan *plan)
{
	for (int i = (int)plan->steps.len - 1; i >= 0; i--) {
		unsigned children = 0;

		for (int child = i + 1, end = plan_end(plan, i); child < end;
		     child = plan_end(plan, child))
			children |= STEP_BIT(plan->steps.items[child].state);
		if (children != 0)
			plan->steps.items[i].state = parent_state(children);
	}
}

bool
plan_advance(struct plan *plan)
{
	if (plan_running(plan) >= 0)
		return false;
	for (int i = 0; i < (int)plan->steps.len; i++)
		if (plan->steps.items[i].state == STEP_PENDING && plan_is_leaf(plan, i)) {
			plan->steps.items[i].state = STEP_IN_PROGRESS;
			plan_settle(plan);
			return true;
		}
	return false;
}

bool
plan_finish(struct plan *plan, const char *id, enum step_state state, const char *note,
            struct message *why)
{
	int running = plan_running(plan);
	char *named = plan_parse_id(id);
	bool matches =
		running >= 0 && (str_blank(id) || str_eq(named, plan->steps.items[running].id));

	free(named);
	if (running < 0)
		return message_set(why, "no step is in progress, so there is none to end");
	if (!matches)
		return message_set(
			why, "%s is not the current step, and only that one can be ended", id);
	plan->steps.items[running].state = state;
	str_set(&plan->steps.items[running].note, str_or(note, NULL));
	plan_settle(plan);
	return true;
}

void
plan_describe(const struct plan *plan, struct buf *out)
{
	VEC_EACH (step, &plan->steps)
		buf_addf(out, "%*s%s [%s] %s\n", (int)step->depth * 2, "", step->id,
		         step_state_names[step->state], step->title);
}

void
plan_describe_current(const struct plan *plan, struct buf *out)
{
	int running = plan_running(plan);

	if (running < 0) {
		buf_adds(
			out,
			"No steps are left. Call no more tools, and tell the user briefly how it went.");
		return;
	}
	for (int at = plan_parent(plan, running); at >= 0; at = plan_parent(plan, at))
		buf_addf(out, "This is part of: %s\n", plan->steps.items[at].title);
	buf_addf(
		out,
		"This step is not done yet. Do its work and no more, then report with step.\nCurrent step: %s %s",
		plan->steps.items[running].id, plan->steps.items[running].title);
}
