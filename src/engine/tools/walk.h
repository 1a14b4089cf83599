/*
 * The files below a path, in sorted order, for grep and glob. The walk never enters .git or follows
 * a link to a directory, and leaves out what the permission rules keep from being read.
 */
#ifndef ENGINE_TOOLS_WALK_H
#define ENGINE_TOOLS_WALK_H

#include "engine/policy/pattern.h"
#include "engine/tools/tool.h"

struct walk {
	struct tool_use *use;
	const char *glob; /* NULL for all; without a slash, it matches a name at any depth */

	/* `shown` is the path as the model should see it. */
	void (*visit)(struct walk *walk, const char *path, const char *shown);
	const void *context;
	size_t found; /* for visit() to count in */
	bool enough;  /* for visit() to end the walk with */

	/* Private. */
	struct pattern *filter;
	size_t root_len, withheld;
	enum verdict granted;
	struct strv passed_over;
};

/* Notes a file that could not be searched, to be named after the results. */
void walk_pass_over(struct walk *walk, const char *shown);

bool walk_run(struct walk *walk, const char *path);

#endif
