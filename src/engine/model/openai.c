/* Chat completions over HTTP. */
#include "base/log.h"
#include "engine/model/chat.h"
#include "engine/model/fault.h"
#include "engine/model/provider.h"

enum { STREAM_MAX = 256 << 20, REPLY_MAX = 8 << 20, KEY_MIN = 8 };

struct stream {
	struct exchange *exchange;
	struct chat_decoder decoder;
	size_t received;
};

static bool
receive(void *context, const char *data, size_t len)
{
	struct stream *stream = context;
	struct reply *reply = &stream->exchange->reply;
	size_t size = reply->text.len + reply->thinking.len + stream->decoder.sse.line.len;

	VEC_EACH (draft, &reply->drafts)
		size += draft->arguments.len;
	if ((stream->received += len) > STREAM_MAX || size > REPLY_MAX)
		return message_set(&reply->fault,
		                   N_("The reply was cut off: it passed the limit of %d MiB."),
		                   REPLY_MAX >> 20);
	chat_decoder_feed(&stream->decoder, data, len);
	return true;
}

static enum http_flow
between_bursts(void *context)
{
	struct stream *stream = context;
	bool flowing = stream->exchange->progress(stream->exchange);

	if (stream->decoder.done)
		return HTTP_ENOUGH;
	return flowing && !stream->exchange->reply.ended ? HTTP_PACE : HTTP_GO_ON;
}

/* Shorter keys are placeholders for local servers, and would match ordinary words. */
static char *
masked(const char *text, const char *key)
{
	struct buf copy = {0};

	buf_adds(&copy, text);
	if (strlen(key) >= KEY_MIN)
		buf_replace(&copy, key, "***");
	return buf_detach(&copy);
}

static void
debug(const struct http_request *request, const char *key)
{
	char *url = http_public_url(request->url), *body = masked(buf_str(request->body), key);

	log_line("POST %s\n%s%s", url, *key != '\0' ? "Authorization: Bearer ***\n" : "", body);
	free(url);
	free(body);
}

static void
conclude(struct reply *reply, const char *url, const struct http_response *response,
         const char *key)
{
	bool empty = str_blank(buf_str(&reply->text)) && str_blank(buf_str(&reply->held)) &&
	             reply->thinking.len + reply->drafts.len == 0;

	if (reply->fault.id == NULL && (!reply->ended || (empty && !reply->truncated)))
		fault_from_transfer(reply, url, response);
	reply->retry_after = response->retry_after;
	/* Servers like to quote a wrong key, and faults are stored. */
	for (size_t i = 0; i < reply->fault.args.len; i++) {
		char *plain = reply->fault.args.items[i];

		reply->fault.args.items[i] = masked(plain, key);
		free(plain);
	}
}

static void
ask(struct exchange *exchange)
{
	const struct config *config = exchange->config;
	const char *key = config->endpoint.api_key;
	struct buf *body = &exchange->history->encoded;
	char *url = chat_url(config->endpoint.base_url);
	struct stream stream = {.exchange = exchange};
	struct strv headers = {0};
	struct http_response response = {0};
	struct http_request request = {
		.url = url,
		.headers = &headers,
		.body = body,
		.env = &config->env,
		.connect_timeout = config->connect_timeout,
		.idle_timeout = config->idle_timeout,
		.cancel = exchange->cancel,
		.receive = receive,
		.pause = between_bursts,
		.context = &stream,
	};

	strv_add(&headers, "Content-Type: application/json");
	if (*key != '\0')
		strv_take(&headers, xasprintf("Authorization: Bearer %s", key));
	chat_encode(exchange->history);
	buf_adds(body, CHAT_END);
	if (config->debug)
		debug(&request, key);
	chat_decoder_init(&stream.decoder, &exchange->reply);
	http_post(exchange->http, &request, &response);
	chat_decoder_finish(&stream.decoder, response.status);
	conclude(&exchange->reply, url, &response, key);

	buf_truncate(body, body->len - strlen(CHAT_END));
	strv_free(&headers);
	free(response.error);
	free(url);
}

const struct provider openai_provider = {.protocol = "openai", .ask = ask};
