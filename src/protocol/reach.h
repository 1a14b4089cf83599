/*
 * Finding an engine, or starting one. The functions return a socket, or -1.
 */
#ifndef PROTOCOL_REACH_H
#define PROTOCOL_REACH_H

#include <sys/types.h>

#include "base/message.h"

/* The descriptor on which a new engine finds its listening socket, or its owner. */
#define ENGINE_FD 3

int reach_listen(const char *path, struct message *why);
int reach_socket(const char *path, struct message *why);

/*
 * The background engine. One that has to be started is handed a socket that already listens, so
 * this never waits for it. If none runs and `start` is false, why is left empty.
 */
int reach_background(bool start, struct message *why);

/* A private engine: our child, which ends when the socket closes. */
int reach_private(pid_t *pid, struct message *why);

/* The file that the background engine logs to. */
char *reach_log_path(void);

#endif
