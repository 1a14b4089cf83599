/*
 * Text wrapped to a width. The wrapping is kept, and when text is added only the last line is done
 * again. Pure, but for the locale's idea of a character's width.
 */
#ifndef CLIENT_TUI_SHEET_H
#define CLIENT_TUI_SHEET_H

#include "base/buf.h"

struct sheet_line {
	uint32_t start, len;
	char lead; /* the first byte of the unwrapped line, by which a diff is coloured */
};

/* All zeroes is an empty sheet. Add to `text` freely; after any other change call sheet_changed().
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
void sheet_set(struct sheet *sheet, const char *text);
void sheet_free(struct sheet *sheet);

/* The line of a wrapped sheet that holds the byte at an offset. */
size_t sheet_line_at(const struct sheet *sheet, size_t offset);

/*
 * The columns that a character takes when it comes at `column`. A control character is shown as ^X,
 * and one that the terminal cannot show as one replacement mark.
 */
int cell_width(int32_t cp, int column);
bool cell_is_shown(int32_t cp);
int text_width(const char *s, size_t len);

/* How many bytes of s fit into so many columns. */
size_t text_fit(const char *s, size_t len, int width);

#endif
