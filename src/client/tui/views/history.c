#include "client/tui/view.h"

enum { ENTRIES_MAX = 500, ENTRY_MAX = 1 << 20 };

static void
add(struct strv *entries, const char *text)
{
	for (size_t i = entries->len; i-- > 0;)
		if (str_eq(entries->items[i], text) || (i == 0 && entries->len >= ENTRIES_MAX)) {
			free(entries->items[i]);
			VEC_REMOVE(entries, i);
		}
	strv_add(entries, text);
}

void
history_stop(struct tui *t)
{
	t->history.back = 0;
	t->history.wanted = false;
	str_set(&t->history.draft, NULL);
}

void
history_add(struct tui *t, const char *text)
{
	if (strlen(text) <= ENTRY_MAX)
		add(&t->history.entries, text);
}

void
history_forget(struct tui *t)
{
	history_stop(t);
	strv_free(&t->history.entries);
	t->history.loaded = false;
}

static void
load(struct tui *t)
{
	if (!t->history.loaded && !uplink_is_asking(&t->uplink, REQUEST_HISTORY))
		uplink_ask(&t->uplink,
		           &(struct request){.type = REQUEST_HISTORY, .limit = ENTRIES_MAX / 2});
}

static const char *
current(const struct history_walk *h)
{
	return h->back > 0 ? h->entries.items[h->entries.len - h->back] : h->draft;
}

const char *
history_hidden_draft(const struct tui *t)
{
	char *text = t->history.back > 0 ? editor_text(&t->input.editor) : NULL;
	bool hidden = text != NULL && str_eq(text, current(&t->history));

	free(text);
	return hidden ? t->history.draft : NULL;
}

void
history_step(struct tui *t, int direction)
{
	struct history_walk *h = &t->history;

	if (direction < 0)
		load(t);
	h->wanted = direction < 0 && h->back == h->entries.len && !h->loaded;
	if (direction < 0 ? h->back == h->entries.len : h->back == 0)
		return;
	if (h->back == 0) {
		free(h->draft);
		h->draft = editor_text(&t->input.editor);
	}
	h->back = direction < 0 ? h->back + 1 : h->back - 1;
	editor_set(&t->input.editor, current(h));
	complete_dismiss(t, 0);
}

static void
recall(struct tui *t, UNUSED const char *text, const struct choice *choice,
       UNUSED const char *subject)
{
	history_stop(t);
	editor_set(&t->input.editor, choice->value);
	complete_dismiss(t, 0);
}

static const struct picking searching = {
	.title = N_("Earlier input"), .listed = true, .matching = MATCH_WORDS, .done = recall};

static void
fill(const struct history_walk *h, struct menu *menu)
{
	for (size_t i = h->entries.len; menu != NULL && i-- > 0;)
		menu_add(menu, h->entries.items[i], h->entries.items[i], NULL);
}

void
history_search(struct tui *t, UNUSED int unused)
{
	load(t);
	fill(&t->history, picker_open(t, &searching, "", NULL));
}

/* Those that are known already stay last, so a walk through them keeps its place. */
void
history_take(struct tui *t, const struct strv *texts)
{
	struct history_walk *h = &t->history;
	struct strv all = {0};

	for (size_t i = 0; i < texts->len; i++)
		add(&all, texts->items[i]);
	for (size_t i = 0; i < h->entries.len; i++)
		add(&all, h->entries.items[i]);
	strv_free(&h->entries);
	h->entries = all;
	h->loaded = true;
	if (h->wanted && t->focus == VIEW_INPUT)
		history_step(t, -1);
	fill(h, picker_refill(t, &searching));
	picker_update(t);
}
