/*
 * The OpenAI chat completions format: requests from a history, and replies from bytes. Pure.
 */
#ifndef ENGINE_MODEL_CHAT_H
#define ENGINE_MODEL_CHAT_H

#include "engine/model/history.h"
#include "engine/model/reply.h"
#include "engine/net/sse.h"

/* The route for a base URL that may lack its /v1. */
char *chat_url(const char *base);

/* Brings history->encoded up to date. With CHAT_END added, it is the request's body. */
void chat_encode(struct history *history);
#define CHAT_END "]}"

struct chat_decoder {
	struct reply *reply;
	struct sse sse;
	struct buf raw; /* the body, for as long as it may be something other than a stream */
	bool streaming;
	bool done; /* nothing more of interest will come */
};

void chat_decoder_init(struct chat_decoder *decoder, struct reply *reply);
void chat_decoder_feed(struct chat_decoder *decoder, const char *bytes, size_t len);

/* Takes the response's HTTP status, and frees the decoder. */
void chat_decoder_finish(struct chat_decoder *decoder, int status);

#endif
