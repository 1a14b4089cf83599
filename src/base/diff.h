/*
 * Line diffs, for showing a change to a person.
 */
#ifndef BASE_DIFF_H
#define BASE_DIFF_H

#include "base/buf.h"

struct diff_stat {
	int added, removed;
};

/* Adds the hunks of a unified diff, without file names. */
struct diff_stat diff_unified(struct buf *out, const struct buf *before, const struct buf *after);

#endif
