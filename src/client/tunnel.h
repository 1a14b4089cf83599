/*
 * The line to an engine on another host: the user's own ssh, with `tiller relay` at its far end.
 */
#ifndef CLIENT_TUNNEL_H
#define CLIENT_TUNNEL_H

#include <sys/types.h>

#include "protocol/wire.h"

/* What the relay says first, on a line of its own: a login may print anything before it. */
#define RELAY_GREETING "tiller relay ready"

/* Set the host, and leave the rest zero. */
struct tunnel {
	const char *host;
	bool refused; /* trying again would only be refused again, and might get the user banned */

	/* Private. */
	pid_t pid;
	int errors;
};

/*
 * Starts ssh and returns at once; ssh may ask nothing. With `attended`, it has the terminal for a
 * password or a new host key, and this waits until the relay has answered.
 */
bool tunnel_open(struct tunnel *tunnel, struct wire *wire, bool attended, struct message *why);

/* Ends ssh. If why is not NULL, it gets what ssh said last. */
void tunnel_close(struct tunnel *tunnel, struct message *why);

#endif
