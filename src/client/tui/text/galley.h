/*
 * A source text set in styled rows of one width. Rows that more text cannot change are settled, so
 * that while the source grows only the rest is set again.
 */
#ifndef CLIENT_TUI_TEXT_GALLEY_H
#define CLIENT_TUI_TEXT_GALLEY_H

#include "client/tui/text/ink.h"

struct galley_row {
	uint32_t start, len; /* in the ink */
	uint32_t source;     /* where in the source it begins */
};

/* All zeroes is an empty galley. After any change to the source but growth, free it. */
struct galley {
	struct ink ink;
	VEC(struct galley_row) rows;
	int width;
	size_t covered; /* how much source the rows stand for */
	size_t settled, settled_rows;
};

struct origin {
	size_t at, source;
};

/* Text to be wrapped, and where its pieces came from. All zeroes is an empty passage. */
struct passage {
	struct ink ink;
	VEC(struct origin) origins;
};

/* Says that what is added next comes from that place in the source. */
void passage_note(struct passage *passage, size_t source);
size_t passage_source(const struct passage *passage, size_t at);
void passage_free(struct passage *passage);

/* Takes back the rows that are not settled. Returns false if they are right as they are. */
bool galley_resume(struct galley *galley, size_t source_len, int width);

/* Makes a row of what has been added to the ink. */
void galley_end_row(struct galley *galley, size_t source);

/*
 * Adds the passage's rows. `first` goes before the first, and `rest`, as wide, before the others.
 */
void galley_flow(struct galley *galley, const struct passage *passage, const struct ink *first,
                 const struct ink *rest);

/* The rows so far are final, and the next begins at `source`. */
void galley_settle(struct galley *galley, size_t source);

/* The row that shows a place in the source. */
size_t galley_row_at(const struct galley *galley, size_t source);
void galley_free(struct galley *galley);

/*
 * Ways to set a source, beside markdown.h. A unified diff gets line numbers. In columns, a line is
 * wrapped under the last of its parts, between which are two spaces or more.
 */
void galley_set_plain(struct galley *galley, const char *text, size_t len, int width);
void galley_set_diff(struct galley *galley, const char *text, size_t len, int width);
void galley_set_columns(struct galley *galley, const char *text, size_t len, int width);

#endif
