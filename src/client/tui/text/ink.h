/*
 * Text with a style for each byte. Everything in text/ is pure: it knows nothing of curses.
 */
#ifndef CLIENT_TUI_TEXT_INK_H
#define CLIENT_TUI_TEXT_INK_H

#include "base/buf.h"

/* What a piece of text is. The theme says how that looks. */
enum style {
	STYLE_PLAIN,
	STYLE_DIM,
	STYLE_STRONG,
	STYLE_ACCENT,
	STYLE_GOOD,
	STYLE_BAD,
	STYLE_WARN,
	STYLE_BORDER,
	STYLE_SELECTED,
	STYLE_MATCH,
	STYLE_HEADING,
	STYLE_CODE,
	STYLE_LINK,
	STYLE_ADDED,
	STYLE_REMOVED,
	STYLE_KEYWORD,
	STYLE_TYPE,
	STYLE_STRING,
	STYLE_NUMBER,
	STYLE_COMMENT,
	STYLES,

	/* These can be added to any of the above. */
	STYLE_BOLD = 0x20,
	STYLE_ITALIC = 0x40,
};
#define STYLE_BASE(style) ((style) & (STYLE_BOLD - 1))

extern const char *const style_names[];

/* All zeroes is empty. */
struct ink {
	struct buf text, styles;
};

/* Tabs become spaces, with their stops counted from s. */
void ink_add(struct ink *ink, enum style style, const char *s, size_t len);
void ink_adds(struct ink *ink, enum style style, const char *s); /* NULL adds nothing */
void ink_repeat(struct ink *ink, enum style style, const char *s, int count);
void ink_append(struct ink *ink, const struct ink *from, size_t start, size_t len);
void ink_paint(struct ink *ink, size_t start, size_t len, enum style style);
void ink_truncate(struct ink *ink, size_t len);
void ink_free(struct ink *ink);

int ink_width(const struct ink *ink);

#endif
