/*
 * md4c's events made into rows. Private to markdown.c.
 */
#ifndef CLIENT_TUI_TEXT_RENDER_H
#define CLIENT_TUI_TEXT_RENDER_H

#include "client/tui/text/markdown.h"

/* Sets the text from `from` to `to` as a document of its own, below what the galley has. */
void render_piece(struct galley *galley, struct syntaxes *syntaxes, const char *text, size_t from,
                  size_t to);

/* `info` is what follows the opening fence. */
struct code_state render_code_start(struct syntaxes *syntaxes, const char *info, size_t len);
void render_code_line(struct galley *galley, struct code_state *code, const char *line, size_t len,
                      size_t source, const struct ink *prefix);

#endif
