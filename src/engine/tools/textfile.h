/*
 * What the file tools share: reading a file, going through its lines, and changing it.
 */
#ifndef ENGINE_TOOLS_TEXTFILE_H
#define ENGINE_TOOLS_TEXTFILE_H

#include "engine/tools/tool.h"

#define TEXTFILE_MAX (64 << 20)

/* Reads the file at a path that the model gave; errno tells a missing one. */
bool textfile_read(struct tool_use *use, const char *path, struct buf *content);

/* A line without its ending, or a first line's byte order mark. Start from all zeroes. */
struct textfile_line {
	const char *text;
	size_t len, number, next;
};
bool textfile_next(const struct buf *content, struct textfile_line *line);

/* Records the change as a diff in use->detail and, if `commit`, makes it. */
bool textfile_change(struct tool_use *use, const char *path, const struct buf *before,
                     const struct buf *after, bool commit);

#endif
