/*
 * A table, fitted to a galley's width.
 */
#ifndef CLIENT_TUI_TEXT_TABLE_H
#define CLIENT_TUI_TEXT_TABLE_H

#include "client/tui/text/galley.h"

enum alignment { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT };

struct table_cell {
	struct passage passage;
	enum alignment alignment;
};

/* Whole rows of cells, of which the first is the header. */
struct table {
	size_t columns;
	VEC(struct table_cell) cells;
};

/* Wide columns are wrapped. If there is no room for that, each row becomes a list of its cells. */
void table_set(const struct table *table, struct galley *galley, const struct ink *prefix);
void table_free(struct table *table);

#endif
