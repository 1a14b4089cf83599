/* What a session shows before anything has happened in it. */
#include "client/i18n.h"
#include "client/tui/view.h"

static void
paragraph(struct pane *pane, enum style style, const char *text)
{
	struct sheet sheet = {0};

	sheet_set(&sheet, text);
	pane_end_row(pane, false);
	for (size_t i = 0, count = sheet_wrap(&sheet, MAX(pane->rect.width - 2, 1)); i < count;
	     i++) {
		pane_add(pane, STYLE_PLAIN, " ");
		pane_add_line(pane, style, &sheet, i);
		pane_end_row(pane, false);
	}
	sheet_free(&sheet);
}

void
home_draw(const struct mirror *mirror, struct pane *pane)
{
	if (mirror->setup.mode == NULL)
		return;
	if (mirror->setup.model != NULL) {
		paragraph(
			pane, STYLE_DIM,
			_("Say what you want done. Work of several steps gets a plan, which you can change while it runs: /skip n2, /reorder n4 before n3."));
		paragraph(pane, STYLE_DIM,
		          _("Enter sends, Esc interrupts, and /quit leaves the work running."));
		return;
	}
	paragraph(pane, STYLE_BOLD, _("No model is configured yet."));
	paragraph(
		pane, STYLE_PLAIN,
		_("tiller works with any server that speaks OpenAI's chat completions. Set these and start it again:"));
	paragraph(pane, STYLE_ACCENT,
	          "  export TILLER_BASE_URL=https://api.example.com\n"
	          "  export TILLER_MODEL=name-of-the-model\n"
	          "  export TILLER_API_KEY=your-key");
	paragraph(pane, STYLE_PLAIN, _("Or write config.json, as \"man tiller-config\" shows."));
	paragraph(pane, STYLE_BOLD, _("Type /demo for a tour that needs no model and no key."));
}
