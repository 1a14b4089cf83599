/*
 * Full-text search over all sessions: their titles, messages, replies and calls. The index catches
 * up when it is asked, so that work costs nothing for it. For the main thread.
 */
#ifndef ENGINE_STORE_SEARCH_H
#define ENGINE_STORE_SEARCH_H

#include "engine/store/store.h"

/* Indexes for a moment. Call it until it leaves *more false, and then search. */
bool store_index_some(struct store *store, bool *more, struct message *why);

/*
 * Adds the sessions in which one title or event has all the words, each as a word or its start,
 * with the latest such event. The most recently used come first.
 */
bool store_search(struct store *store, const char *words, int64_t limit, session_list *sessions,
                  struct message *why);

#endif
