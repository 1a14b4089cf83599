/*
 * Colour for code, a line at a time, by the grammars in data/syntax/.
 *
 * A grammar's first line is `names` and the words by which a fence may call its language. Each
 * other line is a style and a PCRE2 pattern, or two patterns around ` ... ` for a region that may
 * span lines. The leftmost match wins, and then the earlier rule.
 */
#ifndef CLIENT_TUI_TEXT_SYNTAX_H
#define CLIENT_TUI_TEXT_SYNTAX_H

#include "client/tui/text/ink.h"

struct grammar;

/* All zeroes is a set that has read nothing yet; the files are read when code first comes. */
struct syntaxes {
	VEC(struct grammar *) grammars;
	bool read;
};

/* NULL for a language that has no grammar, or a faulty one. */
struct grammar *syntax_find(struct syntaxes *syntaxes, const char *name);

/* Paints a line. *region is 0 before the first, and carries what is open to the next. */
void syntax_paint(struct grammar *grammar, size_t *region, struct ink *line);
void syntaxes_free(struct syntaxes *syntaxes);

#endif
