#include "client/tui/block.h"
#include "client/i18n.h"

static const struct {
	int indent;
	enum style style;
	bool spaced; /* set off by an empty row */
} looks[] = {
	[BLOCK_USER] = {3, STYLE_BOLD, true},     [BLOCK_TEXT] = {1, STYLE_PLAIN, true},
	[BLOCK_THINKING] = {3, STYLE_DIM, false}, [BLOCK_TOOL] = {3, STYLE_PLAIN, false},
	[BLOCK_STEP] = {3, STYLE_ACCENT, true},   [BLOCK_EDIT] = {3, STYLE_ACCENT, false},
	[BLOCK_NOTE] = {1, STYLE_DIM, false},     [BLOCK_ERROR] = {1, STYLE_BAD, false},
	[BLOCK_ANSWER] = {1, STYLE_PLAIN, true},
};

static bool
has_gap(const struct transcript *t, size_t at)
{
	const struct block *block = &t->blocks.items[at];

	if (at == 0 || block[-1].kind == BLOCK_STEP ||
	    (block->kind == BLOCK_TEXT && block[-1].kind == BLOCK_THINKING))
		return false;
	return looks[block->kind].spaced || block[-1].kind == BLOCK_USER ||
	       block[-1].kind == BLOCK_ANSWER;
}

static bool
is_queued(const struct transcript *t, size_t at)
{
	return at >= t->blocks.len - t->queued;
}

size_t
block_rows_above(const struct transcript *t, size_t at)
{
	return (size_t)has_gap(t, at) + block_is_card(&t->blocks.items[at]);
}

size_t
block_rows(struct transcript *t, size_t at, int width)
{
	struct block *block = &t->blocks.items[at];
	size_t rows = block_rows_above(t, at) + is_queued(t, at);

	if (block_is_card(block) && (!block->expanded || block->body.text.len == 0))
		return rows;
	return rows + sheet_wrap(&block->body, MAX(width - looks[block->kind].indent - 1, 1));
}

static void
add_duration(struct pane *pane, int64_t ms)
{
	if (ms >= 60000)
		pane_addf(pane, STYLE_DIM, " %jd:%02jd", (intmax_t)ms / 60000,
		          (intmax_t)ms / 1000 % 60);
	else if (ms >= 100)
		pane_addf(pane, STYLE_DIM, " %jd.%jds", (intmax_t)ms / 1000,
		          (intmax_t)ms / 100 % 10);
}

static void
add_outcome(struct pane *pane, const struct block *block)
{
	static const char *const words[] = {
		[OUTCOME_NONE] = N_("running"),
		[OUTCOME_REFUSED] = N_("refused"),
		[OUTCOME_INTERRUPTED] = N_("interrupted"),
		[OUTCOME_NOT_RUN] = N_("not run"),
		[OUTCOME_UNKNOWN] = N_("outcome unknown"),
		[OUTCOME_STAGED] = NULL,
	};

	if (block->waiting) {
		pane_addf(pane, STYLE_WARN, " %s", _("needs you"));
	} else if (words[block->outcome] != NULL) {
		pane_addf(pane, block->outcome == OUTCOME_NONE ? STYLE_ACCENT : STYLE_WARN, " %s",
		          _(words[block->outcome]));
	} else if (block->outcome != OUTCOME_OK) {
		pane_addf(pane, STYLE_BAD, " %s", glyph(GLYPH_FAILED));
	} else if (block->diff) {
		pane_addf(pane, STYLE_GOOD, " +%jd", (intmax_t)block->added);
		pane_addf(pane, STYLE_BAD, " -%jd", (intmax_t)block->removed);
	} else {
		pane_addf(pane, STYLE_GOOD, " %s", glyph(GLYPH_DONE));
	}
}

static void
add_heading(struct pane *pane, const struct block *block)
{
	pane_addf(pane, STYLE_DIM, " %s ", glyph(block->expanded ? GLYPH_UNFOLDED : GLYPH_FOLDED));
	if (block->kind == BLOCK_THINKING) {
		pane_add(pane, STYLE_DIM, _("thinking"));
		add_duration(pane, block->ms);
		return;
	}
	pane_add(pane, STYLE_BOLD, block->name);
	pane_addf(pane, STYLE_PLAIN, "  %s", block->summary);
	pane_align_right(pane);
	add_outcome(pane, block);
	add_duration(pane, block->ms);
	pane_add(pane, STYLE_PLAIN, " ");
}

static void
add_text(struct pane *pane, const struct block *block, size_t line, bool queued)
{
	enum style style = looks[block->kind].style;

	if (block->diff)
		style = pane_diff_style(block->body.lines.items[line].lead);
	else if (queued || block->outcome == OUTCOME_DROPPED ||
	         (block->kind == BLOCK_TEXT && block->outcome == OUTCOME_FAILED))
		style = STYLE_DIM;
	else if (block->kind == BLOCK_EDIT && block->outcome == OUTCOME_REFUSED)
		style = STYLE_BAD;
	pane_add(pane, STYLE_PLAIN, " ");
	if (line == 0 && looks[block->kind].indent > 1 && !block_is_card(block))
		pane_addf(pane, STYLE_ACCENT, "%s ",
		          glyph(block->kind == BLOCK_STEP ? GLYPH_CURRENT : GLYPH_PROMPT));
	else if (looks[block->kind].indent > 1)
		pane_add(pane, STYLE_PLAIN, "  ");
	pane_add_line(pane, style, &block->body, line);
}

void
block_draw_row(const struct transcript *t, size_t at, size_t row, struct pane *pane, bool selected)
{
	const struct block *block = &t->blocks.items[at];
	size_t above = block_rows_above(t, at);
	bool heading = block_is_card(block) && row + 1 == above;

	if (heading)
		add_heading(pane, block);
	else if (row >= above && row - above < block->body.lines.len)
		add_text(pane, block, row - above, is_queued(t, at));
	else if (row >= above)
		pane_addf(pane, STYLE_WARN, "   %s", _("queued"));
	pane_end_row(pane, heading && selected);
}
