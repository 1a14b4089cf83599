/*
 * The conversation as a list of blocks, built from events. Pure.
 */
#ifndef CLIENT_TUI_TRANSCRIPT_H
#define CLIENT_TUI_TRANSCRIPT_H

#include "client/tui/sheet.h"
#include "protocol/event.h"

enum block_kind {
	BLOCK_USER,
	BLOCK_TEXT,
	BLOCK_THINKING,
	BLOCK_TOOL,
	BLOCK_STEP,
	BLOCK_EDIT,
	BLOCK_NOTE,
	BLOCK_ERROR,
	BLOCK_ANSWER
};

struct block {
	enum block_kind kind;
	struct sheet body;
	char *id, *name, *summary; /* of a tool's call */
	enum outcome outcome;      /* OUTCOME_NONE while it is still going on */
	int64_t ms, added, removed;
	bool diff;    /* the body is one */
	bool waiting; /* for approval */
	bool expanded;
};

/* All zeroes is an empty transcript. */
struct transcript {
	VEC(struct block) blocks;
	size_t queued;   /* the last so many are messages that the model has not had yet */
	bool streaming;  /* a reply is coming */
	bool expand_all; /* how new cards start */
};

void transcript_apply(struct transcript *transcript, const struct event *event);

/* Adds something that is for this screen only. */
void transcript_add(struct transcript *transcript, enum block_kind kind, const char *text);
void transcript_remove_answers(struct transcript *transcript);
void transcript_clear(struct transcript *transcript);

static inline bool
block_is_card(const struct block *block)
{
	return block->kind == BLOCK_THINKING || block->kind == BLOCK_TOOL;
}

#endif
