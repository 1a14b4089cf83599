#include "engine/model/fault.h"
#include "base/text.h"

#define WORDS_MAX 600

static char *
server_words(json_object *root, const struct buf *body)
{
	const char *words = json_get_string(json_get(root, "error"), "message");

	words = str_or(words,
	               str_or(json_get_string(root, "error"), json_get_string(root, "message")));
	return text_summary(str_or(words, str_or(json_get_string(root, "detail"), buf_str(body))),
	                    WORDS_MAX);
}

static bool
mentions(const struct buf *body, const char *const *phrases)
{
	while (*phrases != NULL && strcasestr(buf_str(body), *phrases) == NULL)
		phrases++;
	return *phrases != NULL;
}

/* An error inside a stream comes under status 200, but usually names its own. */
static int
status_within(json_object *root, const struct buf *body)
{
	static const char *const denied[] = {"authentication", "invalid_api_key",
	                                     "permission_error", NULL};
	static const char *const busy[] = {"overload",     "rate_limit", "rate limit",
	                                   "server_error", "api_error",  "unavailable",
	                                   "timeout",      "try again",  NULL};
	int64_t code = json_get_int(json_get(root, "error"), "code");

	if (code >= 400 && code < 600)
		return (int)code;
	return mentions(body, denied) ? 401 : mentions(body, busy) ? 503 : 400;
}

void
fault_from_server(struct reply *reply, int status, const struct buf *body)
{
	static const char *const spent[] = {"insufficient_quota", "spend_limit",
	                                    "insufficient balance", NULL};
	static const char *const full[] = {"context_length_exceeded", "exceed_context_size",
	                                   "maximum context length", NULL};
	json_object *parsed = json_parse(buf_str(body), body->len, NULL);
	json_object *root = json_count(parsed) > 0 ? json_object_array_get_idx(parsed, 0) : parsed;
	char *words = server_words(root, body), *said;
	struct message *fault = &reply->fault;

	said = status == 200 ? xstrdup(words)
	                     : xasprintf("%s%s(HTTP %d)", words, *words ? " " : "", status);
	if (status == 200)
		status = status_within(root, body);
	if (status == 401 || status == 403)
		message_set(
			fault,
			N_("The server refused the key: %s\nCheck TILLER_API_KEY, or api_key in config.json."),
			said);
	else if (status == 402 || mentions(body, spent))
		message_set(
			fault,
			N_("The account's quota is used up: %s\nTop it up, or choose another model."),
			said);
	else if (mentions(body, full))
		message_set(
			fault,
			N_("The conversation no longer fits the model: %s\nStart a /new session, or choose a model with a larger window."),
			said);
	else if (status == 404 || status == 405 || status < 400)
		message_set(
			fault,
			N_("The server does not know this address or model: %s\nCheck the base URL and the model's name."),
			said);
	else if ((reply->passing =
	                  status == 408 || status == 409 || status == 429 || status >= 500))
		message_set(fault, N_("The server is busy or failing: %s"), said);
	else
		message_set(fault, N_("The server rejected the request: %s"), said);
	json_object_put(parsed);
	free(words);
	free(said);
}

void
fault_from_transfer(struct reply *reply, const char *url, const struct http_response *response)
{
	char *shown = http_public_url(url);

	reply->passing = response->passing || response->error == NULL;
	if (response->status == 0)
		message_set(
			&reply->fault,
			N_("No answer from %s: %s\nCheck that the server is running and the base URL is right."),
			shown, response->error);
	else if (response->error != NULL)
		message_set(&reply->fault, N_("The reply was cut off: %s"), response->error);
	else if (reply->text.len + reply->thinking.len + reply->drafts.len > 0)
		message_set(&reply->fault,
		            N_("The reply was cut off: the stream ended before the model did."));
	else
		message_set(&reply->fault, N_("%s sent an empty reply."), shown);
	free(shown);
}
