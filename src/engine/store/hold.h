/*
 * One engine at a time writes to a session. It holds a flock(2) on a file that names its socket,
 * so the claim dies with it, and anyone else learns where to ask.
 */
#ifndef ENGINE_STORE_HOLD_H
#define ENGINE_STORE_HOLD_H

#include "base/message.h"

struct hold {
	char *path; /* NULL when nothing is held */
	int fd;
};

/* If another engine has the session, this fails with *holder set to that engine's socket. */
bool hold_take(struct hold *hold, const char *data_dir, const char *session, const char *socket,
               char **holder, struct message *why);
void hold_release(struct hold *hold);

#endif
