/* The header, the status line, and the two rules. */
#include "base/path.h"
#include "base/sys.h"
#include "client/i18n.h"
#include "client/tui/frame.h"
#include "client/words.h"

static void
add_dot(struct pane *pane)
{
	pane_addf(pane, STYLE_DIM, " %s ", glyph(GLYPH_DOT));
}

static void
draw_header(struct pane *pane, const struct mirror *m)
{
	const struct event *opened = &m->opened, *setup = &m->setup;
	const struct session_info *session = mirror_session(m);

	if (opened->session == NULL) {
		pane_add(pane, STYLE_BOLD, " " PACKAGE);
		return;
	}
	pane_addf(pane, STYLE_BOLD, " %s", path_name(str_or(opened->dir, "")));
	pane_addf(pane, STYLE_PLAIN, " %s %s", glyph(GLYPH_PROMPT),
	          str_or(session != NULL ? session->title : NULL, _("new session")));
	pane_align_right(pane);
	if (setup->scripted || setup->model == NULL)
		pane_addf(pane, STYLE_WARN, "  %s",
		          setup->scripted ? _("scripted demo, no model") : _("no model"));
	else
		pane_addf(pane, STYLE_PLAIN, "  %s", setup->model);
	add_dot(pane);
	pane_add(pane, str_eq(setup->mode, "bypass") ? STYLE_WARN : STYLE_PLAIN, setup->mode);
	if (m->context_tokens > 0) {
		add_dot(pane);
		if (setup->window > 0)
			pane_addf(pane, STYLE_PLAIN, _("ctx %d%%"),
			          (int)(m->context_tokens * 100 / setup->window));
		else
			pane_addf(pane, STYLE_PLAIN, _("ctx %d.%dk"),
			          (int)(m->context_tokens / 1000),
			          (int)(m->context_tokens / 100 % 10));
	}
	pane_add(pane, STYLE_PLAIN, " ");
}

/* A stretch of rule with a label near its start. */
static void
add_rule(struct pane *pane, int width, enum style style, const char *label)
{
	size_t len = text_fit(label, strlen(label), MAX(width - 2, 0));
	const char *rule = glyph(GLYPH_RULE);

	if (width <= 0)
		return;
	pane_add(pane, STYLE_DIM, rule);
	if (len > 0)
		pane_addf(pane, style, "%.*s", (int)len, label);
	pane_add_repeated(pane, STYLE_DIM, rule, width - 1 - text_width(label, len));
}

static void
draw_rule(struct pane *pane, const struct tui *t, enum glyph tee, const char *const labels[VIEWS])
{
	static const enum view_id order[] = {VIEW_SESSIONS, VIEW_MESSAGES, VIEW_PLAN};

	for (size_t i = 0; i < COUNT(order); i++) {
		struct rect rect = t->panes[order[i]].rect;
		enum style style = tee == GLYPH_TEE_UP    ? STYLE_WARN
		                   : t->focus == order[i] ? STYLE_ACCENT
		                                          : STYLE_DIM;

		if (rect.x > 0)
			pane_add(pane, STYLE_DIM, glyph(tee));
		add_rule(pane, rect.width, style, str_or(labels[order[i]], ""));
	}
}

static void
draw_top_rule(struct pane *pane, const struct tui *t)
{
	const struct plan *plan = &t->mirror.plan;
	int all = plan_count(plan, ~0U), failed = plan_count(plan, STEP_BIT(STEP_FAILED));
	int over = plan_count(plan, STEP_BIT(STEP_DONE) | STEP_BIT(STEP_SKIPPED));
	char *progress = failed > 0 ? xasprintf(_("Plan %d/%d, %d failed"), over, all, failed)
	                            : xasprintf(_("Plan %d/%d"), over, all);

	draw_rule(pane, t, GLYPH_TEE_DOWN,
	          (const char *[VIEWS]){[VIEW_SESSIONS] = _("Sessions"),
	                                [VIEW_MESSAGES] =
	                                        t->focus == VIEW_MESSAGES ? _("Messages") : NULL,
	                                [VIEW_PLAN] = progress});
	free(progress);
}

static void
draw_bottom_rule(struct pane *pane, const struct tui *t)
{
	const char *below = !t->messages.browsing ? NULL
	                    : t->messages.showing ? _("more below: PgDn, or Esc to leave it")
	                                          : _("more below: PgDn");

	if (t->flash != NULL)
		add_rule(pane, pane->rect.width, STYLE_BOLD, t->flash);
	else
		draw_rule(pane, t, GLYPH_TEE_UP, (const char *[VIEWS]){[VIEW_MESSAGES] = below});
}

static void
add_activity(struct pane *pane, const struct tui *t)
{
	const struct mirror *m = &t->mirror;
	int seconds = (int)((sys_tick_ms() - m->since) / 1000);

	pane_add(pane, STYLE_PLAIN, " ");
	if (!uplink_is_connected(&t->uplink) && m->opened.session != NULL)
		pane_add(pane, STYLE_BAD, _("not connected"));
	else if (m->state == SESSION_RUNNING)
		pane_addf(pane, STYLE_GOOD, "%s %d:%02d", words_session_state(m->state),
		          seconds / 60, seconds % 60);
	else if (m->state != SESSION_NONE)
		pane_add(pane, m->state == SESSION_IDLE ? STYLE_DIM : STYLE_WARN,
		         words_session_state(m->state));
}

static void
add_hint(struct pane *pane, const char *hint)
{
	struct buf text = {0};

	buf_adds(&text, hint);
	buf_replace(&text, "·", glyph(GLYPH_DOT));
	pane_addf(pane, STYLE_DIM, "%s ", buf_str(&text));
	buf_free(&text);
}

static void
draw_status(struct pane *pane, const struct tui *t)
{
	const struct plan *plan = &t->mirror.plan;
	int running = plan_running(plan), waiting = 0;
	bool interruptible = session_state_is_busy(t->mirror.state) && t->focus <= VIEW_QUESTION &&
	                     !t->messages.showing;

	add_activity(pane, t);
	VEC_EACH (session, &t->mirror.sessions)
		waiting += session->state == SESSION_WAITING &&
		           !str_eq(session->id, t->mirror.opened.session);
	if (waiting > 0) {
		add_dot(pane);
		pane_addf(pane, STYLE_WARN,
		          ngettext("%d other session needs you", "%d other sessions need you",
		                   (unsigned long)waiting),
		          waiting);
	}
	if (running >= 0) {
		add_dot(pane);
		pane_addf(pane, STYLE_PLAIN, "%s %s", plan->steps.items[running].id,
		          plan->steps.items[running].title);
	}
	pane_align_right(pane);
	pane_add(pane, STYLE_PLAIN, "  ");
	if (interruptible)
		add_hint(pane, pane->rect.width >= 100 ? _("esc interrupt ·") : _("esc interrupt"));
	if (!interruptible || pane->rect.width >= 100)
		add_hint(pane, _(views[t->focus]->hint));
}

void
bars_draw(struct frame *frame, const struct tui *t)
{
	draw_header(&frame->bars[BAR_HEADER], &t->mirror);
	draw_top_rule(&frame->bars[BAR_TOP_RULE], t);
	draw_bottom_rule(&frame->bars[BAR_BOTTOM_RULE], t);
	draw_status(&frame->bars[BAR_STATUS], t);
	for (int i = 0; i < BARS; i++) {
		pane_end_row(&frame->bars[i], false);
		pane_finish(&frame->bars[i]);
	}
}
