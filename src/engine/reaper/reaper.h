/*
 * Children die with the engine, grandchildren too, even after kill -9. A small process is told of
 * each child over a pipe, and ends what is left of them when that pipe closes. Any thread may
 * spawn.
 */
#ifndef ENGINE_REAPER_REAPER_H
#define ENGINE_REAPER_REAPER_H

#include "base/spawn.h"

struct reaper;

/* The process is started with the first child. Freeing waits until all children are gone. */
struct reaper *reaper_new(void);
void reaper_free(struct reaper *reaper);

/* spawn(), under the reaper's watch. */
pid_t reaper_spawn(struct reaper *reaper, struct spawn how, struct message *why);

#endif
