#include "client/tui/transcript.h"
#include "client/i18n.h"

/* Blocks that are still going on are near the end, so a search need not go further back. */
#define SEARCH_MAX 200

/* A diff this short is worth seeing without being asked for. */
#define OPEN_DIFF_MAX 12

static struct block *
add(struct transcript *t, enum block_kind kind, const char *text)
{
	size_t at = t->blocks.len - (kind == BLOCK_USER ? 0 : t->queued);
	struct block *block;

	/* In a replay, a reply comes after the edits that were made while it streamed. */
	while ((kind == BLOCK_TEXT || kind == BLOCK_THINKING) && at > 0 &&
	       t->blocks.items[at - 1].outcome == OUTCOME_STAGED)
		at--;
	block = VEC_INSERT(&t->blocks, at);

	block->kind = kind;
	block->expanded = t->expand_all;
	t->queued += kind == BLOCK_USER;
	sheet_set(&block->body, text);
	return block;
}

void
transcript_add(struct transcript *t, enum block_kind kind, const char *text)
{
	add(t, kind, text);
}

/* The latest block of a kind that has not come to its end, or else a new one. */
static struct block *
open_block(struct transcript *t, enum block_kind kind, const char *id)
{
	struct block *block;

	for (size_t i = t->blocks.len; i-- > 0 && t->blocks.len - i < SEARCH_MAX;) {
		block = &t->blocks.items[i];
		if (block->kind == kind && str_eq(block->id, id) &&
		    (block->outcome == OUTCOME_NONE || block->outcome == OUTCOME_STAGED))
			return block;
	}
	block = add(t, kind, NULL);
	block->id = xstrdup(id);
	return block;
}

static void
block_free(struct block *block)
{
	sheet_free(&block->body);
	free(block->id);
	free(block->name);
	free(block->summary);
}

/* The reply has the last word: what streamed as text may have turned out to be thinking. */
static void
close_stream(struct transcript *t, enum block_kind kind, const char *text,
             const struct event *reply)
{
	struct block *block = open_block(t, kind, NULL);

	if (str_blank(text)) {
		block_free(block);
		VEC_REMOVE(&t->blocks, (size_t)(block - t->blocks.items));
		return;
	}
	sheet_set(&block->body, text);
	block->outcome = reply->outcome;
	block->ms = reply->ms;
}

static void
apply_reply(struct transcript *t, const struct event *event)
{
	close_stream(t, BLOCK_THINKING, event->thinking, event);
	close_stream(t, BLOCK_TEXT, event->text, event);
	if (event->outcome == OUTCOME_DROPPED)
		add(t, BLOCK_NOTE, _("That reply is dropped, since its step changed."));
	t->streaming = false;
}

static void
apply_call(struct transcript *t, const struct event *event)
{
	struct block *block = open_block(t, BLOCK_TOOL, event->id);

	str_set(&block->name, str_or(event->name, ""));
	str_set(&block->summary, str_or(event->summary, ""));
	block->waiting = event->type == EVENT_APPROVAL;
	if (event->type != EVENT_RESULT)
		return;
	block->outcome = event->outcome;
	block->ms = event->ms;
	block->added = event->added;
	block->removed = event->removed;
	block->diff = event->detail != NULL;
	block->expanded |= block->diff && event->added + event->removed <= OPEN_DIFF_MAX;
	sheet_set(&block->body, block->diff ? event->detail : event->text);
}

static void
apply_edit(struct transcript *t, const struct event *event, const char *reason)
{
	struct block *block = event->outcome == OUTCOME_STAGED
	                              ? add(t, BLOCK_EDIT, NULL)
	                              : open_block(t, BLOCK_EDIT, event->text);
	char *text = xasprintf("%s (%s)", str_or(event->text, ""),
	                       event->outcome == OUTCOME_STAGED ? _("staged")
	                       : event->outcome == OUTCOME_OK   ? _("applied")
	                                                        : reason);

	str_set(&block->id, event->text);
	sheet_set(&block->body, text);
	block->outcome = event->outcome;
	free(text);
}

void
transcript_apply(struct transcript *t, const struct event *event)
{
	struct buf text = {0};

	i18n_add(&text, &event->message);
	switch (event->type) {
	case EVENT_USER:
		add(t, BLOCK_USER, event->text);
		break;
	case EVENT_DELIVER:
		t->queued = 0;
		break;
	case EVENT_DELTA:
		t->streaming = true;
		if (event->thinking != NULL)
			buf_adds(&open_block(t, BLOCK_THINKING, NULL)->body.text, event->thinking);
		if (event->text != NULL)
			buf_adds(&open_block(t, BLOCK_TEXT, NULL)->body.text, event->text);
		break;
	case EVENT_REPLY:
		apply_reply(t, event);
		break;
	case EVENT_APPROVAL:
	case EVENT_TOOL:
	case EVENT_RESULT:
		apply_call(t, event);
		break;
	case EVENT_STEP:
		buf_addf(&text, "%s %s", str_or(event->id, ""), str_or(event->text, ""));
		if (str_index(step_state_names, event->step_state) == STEP_IN_PROGRESS)
			add(t, BLOCK_STEP, text.data);
		break;
	case EVENT_EDIT:
		apply_edit(t, event, buf_str(&text));
		break;
	case EVENT_NOTICE:
		add(t, event->outcome == OUTCOME_FAILED ? BLOCK_ERROR : BLOCK_NOTE, text.data);
		break;
	default:
		break;
	}
	buf_free(&text);
}

void
transcript_remove_answers(struct transcript *t)
{
	for (size_t i = t->blocks.len; i-- > 0;)
		if (t->blocks.items[i].kind == BLOCK_ANSWER) {
			block_free(&t->blocks.items[i]);
			VEC_REMOVE(&t->blocks, i);
		}
}

void
transcript_clear(struct transcript *t)
{
	VEC_EACH (block, &t->blocks)
		block_free(block);
	VEC_FREE(&t->blocks);
	*t = (struct transcript){.expand_all = t->expand_all};
}
