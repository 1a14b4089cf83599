/*
 * The interface's line to the engine. It never waits: requests queue, go out one at a time, and
 * outlast a lost connection, which is made again by itself.
 */
#ifndef CLIENT_TUI_UPLINK_H
#define CLIENT_TUI_UPLINK_H

#include "client/link.h"

enum errand_kind { ERRAND_HELLO, ERRAND_LIST, ERRAND_OPEN, ERRAND_SEND };

struct input {
	const char *text;
	const char *about; /* the call that an answer is for */
	bool yes;
	bool typed; /* the text is the user's, and is handed back if it fails */
};

struct errand {
	enum errand_kind kind;
	char *text;       /* what to send; the session to open, or NULL */
	char *id, *about; /* see struct request */
	bool yes, typed, again;
	bool latest, demo; /* what to open, if no session is named */
	bool flags;        /* the command line's options apply to it */
	int hops;          /* redirects so far */
	int64_t limit;
};

struct uplink {
	const struct intent *intent;

	/* Gets every event, and the errand that is under way, which may be NULL. */
	void (*on_event)(void *context, const struct event *event, const struct errand *errand);
	void *context;

	char *session; /* the one that is open */
	bool stored;   /* ... and can be opened again by its id; the owner keeps this true */
	bool stopped;  /* the engine said goodbye, or cannot be had; see `failure` */
	struct message failure;

	/* Private. */
	struct wire wire;
	VEC(struct errand) errands; /* the first is under way if `waiting` */
	bool waiting;
	char *redirect;
	int failures;
	int64_t retry_at, limit;
	bool attached;        /* a session is open on this connection */
	struct strv bypassed; /* sessions in the `bypass` that our command line gave them */
};

/* Queues the opening of the intended session. Nothing happens until uplink_work(). */
void uplink_init(struct uplink *uplink);
void uplink_free(struct uplink *uplink);

struct pollfd uplink_pollfd(const struct uplink *uplink);
int uplink_timeout(const struct uplink *uplink);

/* Connects, reads, hands events on, and sends the next request; whatever is due. */
void uplink_work(struct uplink *uplink, bool readable);

bool uplink_is_connected(const struct uplink *uplink);
bool uplink_is_idle(const struct uplink *uplink);

/* With a NULL session, a new one. */
void uplink_open(struct uplink *uplink, const char *session, bool demo);

/* Opens the session again with more of its past. */
void uplink_reach_back(struct uplink *uplink);
void uplink_list(struct uplink *uplink);

void uplink_send(struct uplink *uplink, const struct input *input);

/* Adds what the user typed and the engine has not acknowledged. */
void uplink_unsent(const struct uplink *uplink, struct buf *out);

#endif
