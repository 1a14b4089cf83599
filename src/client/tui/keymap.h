/*
 * What keys do. Every action is one row in a table beside its code; the help, the palette, the
 * hints and the names in tui.json all follow from those tables. Pure.
 */
#ifndef CLIENT_TUI_KEYMAP_H
#define CLIENT_TUI_KEYMAP_H

#include "base/json.h"
#include "base/message.h"

#define BINDING_KEYS 4

struct tui;

struct binding {
	const char *name;
	int keys[BINDING_KEYS];
	void (*run)(struct tui *tui, int argument);
	int argument;
	const char *help;
};

struct keyset {
	const char *name;               /* an action's full name is KEYSET.BINDING */
	const char *title;              /* in the help */
	const struct binding *bindings; /* ends with a row of zeroes */
	bool typing; /* it holds while text is typed, so it can have no letters */
};

/* An action and a word for it, which the status line shows after its key. */
struct hint {
	const char *action, *word;
};
#define HINTS 8

struct rebinding {
	const struct binding *binding;
	int keys[BINDING_KEYS];
};

/* The user's changes to the tables. All zeroes is none. */
struct keymap {
	VEC(struct rebinding) changes;
};

/* A list of keysets ends with NULL. A key that the user has bound wins, then the earlier set. */
const struct binding *keymap_lookup(const struct keymap *map, const struct keyset *const *sets,
                                    int key);

/* The binding with that full name, or NULL. If `set` is not NULL, it gets the binding's keyset. */
const struct binding *keymap_find(const struct keyset *const *sets, const char *action,
                                  const struct keyset **set);

/* The first `most` keys of a binding as a new string, such as "Home, Ctrl+A"; it may be empty. */
char *keymap_names(const struct keymap *map, const struct keyset *set,
                   const struct binding *binding, size_t most);

/* Gives an action a key or a list of keys, in place of its own. */
bool keymap_bind(struct keymap *map, const struct keyset *const *sets, const char *action,
                 json_object *keys, struct message *why);
void keymap_free(struct keymap *map);

#endif
