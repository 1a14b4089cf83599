/*
 * Keys from the terminal's bytes, which a slow link may split anywhere. Pure.
 */
#ifndef CLIENT_TUI_KEYS_H
#define CLIENT_TUI_KEYS_H

#include "base/buf.h"

/* A key is a character, or one of these; either may have modifiers. */
enum {
	K_TAB = '\t',
	K_ENTER = '\r',
	K_ESCAPE = 0x1b,
	K_BACKSPACE = 0x7f,
	K_UP = 0x110000,
	K_DOWN,
	K_RIGHT,
	K_LEFT,
	K_HOME,
	K_END,
	K_PAGE_UP,
	K_PAGE_DOWN,
	K_DELETE,
	K_F1,
	K_PASTE,        /* the text is in keys->paste, with plain newlines */
	K_SYNC_OFFERED, /* no key: the terminal's word that it has synchronised output */
	K_UNKNOWN,

	K_SHIFT = 1 << 24,
	K_ALT = 1 << 25,
	K_CTRL = 1 << 26,
};

#define CONTROL(letter) (K_CTRL | (letter))

/* Add input to `pending`; the rest starts as zeroes. */
struct keys {
	struct buf pending, paste;
	size_t at, searched;
	bool pasting;
};

/*
 * The next key, or 0 if more input is needed. Once no more has come for keys_patience() ms, call it
 * with `stale`, and what there is will do: that is how a lone Esc is told from a sequence's start.
 */
int keys_next(struct keys *keys, bool stale);
int keys_patience(const struct keys *keys); /* -1 if nothing is pending */
void keys_free(struct keys *keys);

static inline bool
key_is_text(int key)
{
	return key >= ' ' && key < K_UP && key != K_BACKSPACE;
}

/* Such as "Ctrl+O", as a new string. */
char *key_name(int key);

#endif
