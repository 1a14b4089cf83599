/* The plan panel. Its keys send the same commands that could be typed. */
#include "client/i18n.h"
#include "client/tui/view.h"

static const struct {
	enum glyph glyph;
	enum style mark, text;
} looks[] = {
	[STEP_PENDING] = {GLYPH_PENDING, STYLE_DIM, STYLE_PLAIN},
	[STEP_IN_PROGRESS] = {GLYPH_CURRENT, STYLE_ACCENT, STYLE_BOLD},
	[STEP_DONE] = {GLYPH_DONE, STYLE_GOOD, STYLE_DIM},
	[STEP_FAILED] = {GLYPH_FAILED, STYLE_BAD, STYLE_PLAIN},
	[STEP_SKIPPED] = {GLYPH_SKIPPED, STYLE_DIM, STYLE_DIM},
	[STEP_CANCELLED] = {GLYPH_CANCELLED, STYLE_DIM, STYLE_DIM},
};

static int
selected(const struct tui *t)
{
	return MAX(plan_find(&t->mirror.plan, t->plan.selected), 0);
}

static const struct step *
selected_step(const struct tui *t)
{
	return &t->mirror.plan.steps.items[selected(t)];
}

static void
select_at(struct tui *t, int at)
{
	const struct plan *plan = &t->mirror.plan;

	str_set(&t->plan.selected, plan->steps.items[MAX(MIN(at, (int)plan->steps.len - 1), 0)].id);
}

static void
move_selection(struct tui *t, int by)
{
	select_at(t, selected(t) + by);
}

static void
send_edit(struct tui *t, const struct edit *edit)
{
	char *command = edit_command(edit);

	uplink_send(&t->uplink, &(struct input){.text = command});
	free(command);
}

static void
toggle_skip(struct tui *t, UNUSED int unused)
{
	const struct step *step = selected_step(t);
	bool skipped = step->state == STEP_SKIPPED || step->barred;

	VEC_EACH (edit, &t->mirror.plan.staged)
		if (str_eq(edit->id, step->id) &&
		    (edit->verb == EDIT_SKIP || edit->verb == EDIT_UNSKIP))
			skipped = edit->verb == EDIT_SKIP;
	send_edit(t, &(struct edit){.verb = skipped ? EDIT_UNSKIP : EDIT_SKIP, .id = step->id});
}

/* The selected step's siblings in the order that they will have after the staged moves. */
static void
list_siblings(const struct tui *t, struct strv *ids)
{
	const struct plan *plan = &t->mirror.plan;
	int parent = plan_parent(plan, selected(t));

	for (int at = parent + 1; at < plan_end(plan, parent); at = plan_end(plan, at))
		strv_add(ids, plan->steps.items[at].id);
	VEC_EACH (edit, &plan->staged) {
		struct strv moved = {0};

		if (edit->verb != EDIT_REORDER || !strv_has(ids, edit->id) ||
		    !strv_has(ids, edit->anchor))
			continue;
		for (size_t i = 0; i < ids->len; i++) {
			if (str_eq(ids->items[i], edit->anchor) && edit->place == PLACE_BEFORE)
				strv_add(&moved, edit->id);
			if (!str_eq(ids->items[i], edit->id))
				strv_add(&moved, ids->items[i]);
			if (str_eq(ids->items[i], edit->anchor) && edit->place == PLACE_AFTER)
				strv_add(&moved, edit->id);
		}
		strv_free(ids);
		*ids = moved;
	}
}

static void
move_step(struct tui *t, int direction)
{
	struct edit edit = {.verb = EDIT_REORDER,
	                    .id = selected_step(t)->id,
	                    .place = direction < 0 ? PLACE_BEFORE : PLACE_AFTER};
	struct strv ids = {0};

	list_siblings(t, &ids);
	for (size_t i = 0; i + 1 < ids.len; i++)
		if (str_eq(ids.items[i + (direction < 0)], edit.id))
			edit.anchor = ids.items[i + (direction > 0)];
	if (edit.anchor != NULL)
		send_edit(t, &edit);
	strv_free(&ids);
}

/* These need words, or are too much for one key, so they are left in the input to finish. */
static void
begin_edit(struct tui *t, int verb)
{
	const struct step *step = selected_step(t);
	char *command = verb == EDIT_REWORD ? xasprintf("/edit %s %s", step->id, step->title)
	                : verb == EDIT_ADD  ? xasprintf("/add after %s ", step->id)
	                                    : xasprintf("/cancel %s", step->id);

	input_prefill(t, command);
	free(command);
}

static const struct binding bindings[] = {
	{{K_UP, 'k'}, move_selection, -1, N_("previous step")},
	{{K_DOWN, 'j'}, move_selection, 1, N_("next step")},
	{{'s'}, toggle_skip, 0, N_("skip it, or take that back")},
	{{'K', K_SHIFT | K_UP}, move_step, -1, N_("move it up")},
	{{'J', K_SHIFT | K_DOWN}, move_step, 1, N_("move it down")},
	{{'e'}, begin_edit, EDIT_REWORD, N_("reword it")},
	{{'a'}, begin_edit, EDIT_ADD, N_("add a step after it")},
	{{'x'}, begin_edit, EDIT_CANCEL, N_("cancel it and all after it")},
	{{0}, NULL, 0, NULL},
};

static void
draw_step(struct pane *pane, const struct plan *plan, const struct step *step, bool chosen)
{
	bool staged = false;

	VEC_EACH (edit, &plan->staged)
		staged |= str_eq(edit->id, step->id);
	pane_addf(pane, looks[step->state].mark, " %*s%s ", (int)step->depth * 2, "",
	          glyph(looks[step->state].glyph));
	pane_add(pane, STYLE_DIM, step->id);
	pane_addf(pane, looks[step->state].text, " %s", step->title);
	pane_align_right(pane);
	if (staged)
		pane_addf(pane, STYLE_WARN, " %s", _("staged"));
	pane_end_row(pane, chosen);
}

static void
draw(struct tui *t, struct pane *pane)
{
	const struct plan *plan = &t->mirror.plan;
	int count = (int)plan->steps.len,
	    wanted = t->focus == VIEW_PLAN ? selected(t) : plan_running(plan);

	t->plan.top = pane_scroll(pane, t->plan.top, wanted >= 0 ? wanted : t->plan.top, count);
	for (int at = t->plan.top; at < count && !pane_is_full(pane); at++)
		draw_step(pane, plan, &plan->steps.items[at],
		          t->focus == VIEW_PLAN && at == wanted);
	VEC_EACH (edit, &plan->staged) {
		char *command = edit_command(edit);

		if (edit == plan->staged.items)
			pane_end_row(pane, false);
		pane_addf(pane, STYLE_WARN, " %s", command);
		pane_end_row(pane, false);
		free(command);
	}
}

static void
enter(struct tui *t)
{
	select_at(t, plan_running(&t->mirror.plan));
}

const struct view plan_view = {
	.title = N_("In the plan:"),
	.hint = N_("s skip · J/K move · e edit · a add · x cancel · esc back"),
	.bindings = bindings,
	.draw = draw,
	.enter = enter,
};
