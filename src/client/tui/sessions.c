/* The sidebar: sessions under their projects, each marked with what it is doing. */
#include "base/path.h"
#include "client/i18n.h"
#include "client/tui/view.h"

static int
index_of(const struct tui *t, const char *id)
{
	VEC_EACH (session, &t->mirror.sessions)
		if (str_eq(session->id, id))
			return (int)(session - t->mirror.sessions.items);
	return -1;
}

static int
selected(const struct tui *t)
{
	return MAX(index_of(t, t->sessions.selected), 0);
}

static void
move_selection(struct tui *t, int by)
{
	int at = selected(t) + by;

	if (at >= 0 && at < (int)t->mirror.sessions.len)
		str_set(&t->sessions.selected, t->mirror.sessions.items[at].id);
}

static void
open_session(struct tui *t, int fresh)
{
	if (fresh || t->mirror.sessions.len > 0)
		uplink_open(&t->uplink, fresh ? NULL : t->mirror.sessions.items[selected(t)].id,
		            false);
	focus_set(t, VIEW_INPUT);
}

static const struct binding bindings[] = {
	{{K_UP, 'k'}, move_selection, -1, N_("previous session")},
	{{K_DOWN, 'j'}, move_selection, 1, N_("next session")},
	{{K_ENTER}, open_session, false, N_("switch to it")},
	{{'n'}, open_session, true, N_("start a new session")},
	{{0}, NULL, 0, NULL},
};

static bool
starts_project(const session_list *sessions, size_t at)
{
	return at == 0 || !str_eq(sessions->items[at].dir, sessions->items[at - 1].dir);
}

static void
draw_session(struct pane *pane, const struct session_info *session, bool open, bool chosen)
{
	pane_add(pane, STYLE_PLAIN, "  ");
	if (session->state == SESSION_RUNNING)
		pane_add(pane, STYLE_GOOD, glyph(GLYPH_RUNNING));
	else if (session->state == SESSION_WAITING)
		pane_add(pane, STYLE_WARN, "?");
	else if (session->state == SESSION_FAILED)
		pane_add(pane, STYLE_BAD, glyph(GLYPH_FAILED));
	else
		pane_add(pane, STYLE_DIM,
		         session->state == SESSION_STOPPED ? glyph(GLYPH_STOPPED) : " ");
	pane_add(pane, STYLE_PLAIN, " ");
	pane_add(pane, open ? STYLE_BOLD : STYLE_PLAIN, str_or(session->title, _("new session")));
	pane_end_row(pane, chosen);
}

static void
draw(struct tui *t, struct pane *pane)
{
	const session_list *sessions = &t->mirror.sessions;
	int open = index_of(t, t->mirror.opened.session),
	    wanted = t->focus == VIEW_SESSIONS ? selected(t) : open;
	int rows = 0, wanted_row = 0;

	for (size_t i = 0; i < sessions->len; i++) {
		rows += 1 + starts_project(sessions, i);
		wanted_row = (int)i == wanted ? rows - 1 : wanted_row;
	}
	t->sessions.top = pane_scroll(pane, t->sessions.top, wanted_row, rows);
	rows = 0;
	for (size_t i = 0; i < sessions->len && !pane_is_full(pane); i++) {
		if (starts_project(sessions, i) && rows++ >= t->sessions.top) {
			pane_add(pane, STYLE_PLAIN, " ");
			pane_add(pane, STYLE_ACCENT, path_name(sessions->items[i].dir));
			pane_end_row(pane, false);
		}
		if (rows++ >= t->sessions.top)
			draw_session(pane, &sessions->items[i], (int)i == open,
			             t->focus == VIEW_SESSIONS && (int)i == wanted);
	}
}

/* Sessions that other engines hold change without a word, so the list is asked for again. */
static void
enter(struct tui *t)
{
	str_set(&t->sessions.selected, t->mirror.opened.session);
	uplink_list(&t->uplink);
}

const struct view sessions_view = {
	.title = N_("In the sessions:"),
	.hint = N_("j/k move · enter switch · n new · esc back"),
	.bindings = bindings,
	.draw = draw,
	.enter = enter,
};
