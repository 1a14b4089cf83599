/*
 * How a plan moves: one leaf at a time, depth first. Everything in engine/plan/ is pure.
 */
#ifndef ENGINE_PLAN_TREE_H
#define ENGINE_PLAN_TREE_H

#include "protocol/steps.h"

enum { PLAN_STEPS_MAX = 500, PLAN_DEPTH_MAX = 8, PLAN_TITLE_MAX = 1000 };

/* "n2" for "n2", "N2" or "2"; NULL for what is no id. */
char *plan_parse_id(const char *word);
char *plan_new_id(struct plan *plan);

/* Inserts a pending step so that it has index `at`. It takes id. */
struct step *plan_insert(struct plan *plan, int at, int64_t depth, char *id, const char *title);

/* Moves a step with its descendants to just ahead of what now has index `to`. */
void plan_move(struct plan *plan, int from, int to, int64_t depth);

/* Keeps the old title among the former ones. */
void plan_retitle(struct step *step, const char *title);

/* Works out the states of parents from those of their children. Call it after any change. */
void plan_settle(struct plan *plan);

/* Starts the next leaf if none is running. Returns whether it did. */
bool plan_advance(struct plan *plan);

/* Ends the running step for the model, which may name it by id. */
bool plan_finish(struct plan *plan, const char *id, enum step_state state, const char *note,
                 struct message *why);

/* For the model: the whole tree; and the line that hands it its step, or says that none is left. */
void plan_describe(const struct plan *plan, struct buf *out);
void plan_describe_current(const struct plan *plan, struct buf *out);

#endif
