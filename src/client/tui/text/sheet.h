/*
 * Text that is being edited, wrapped to a width. The wrapping is kept, and when text is added only
 * the last line is done again. Pure.
 */
#ifndef CLIENT_TUI_TEXT_SHEET_H
#define CLIENT_TUI_TEXT_SHEET_H

#include "base/buf.h"
#include "client/cells.h"

struct sheet_line {
	uint32_t start, len;
};

/*
 * All zeroes is an empty sheet. Add to `text` freely; after any other change call sheet_changed().
 */
struct sheet {
	struct buf text;
	VEC(struct sheet_line) lines;
	int width;
	size_t wrapped; /* how much of the text `lines` covers */
};

/* Returns the number of lines. Text that ends with a newline has an empty last one. */
size_t sheet_wrap(struct sheet *sheet, int width);
void sheet_changed(struct sheet *sheet, size_t from);
void sheet_free(struct sheet *sheet);

/* The line of a wrapped sheet that holds the byte at an offset. */
size_t sheet_line_at(const struct sheet *sheet, size_t offset);

#endif
