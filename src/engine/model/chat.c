#include <ctype.h>

#include "base/utf8.h"
#include "engine/model/chat.h"
#include "engine/model/fault.h"

#define ROUTE "/chat/completions"

char *
chat_url(const char *base)
{
	size_t len = strcspn(base, "?");
	const char *query = base + len, *authority = strstr(base, "://"), *route;
	bool versioned = false;
	char *stem, *url;

	while (len > 0 && base[len - 1] == '/')
		len--;
	stem = xstrndup(base, len);
	route = stem + (authority != NULL ? MIN((size_t)(authority - base) + 3, len) : 0);
	while ((route = strstr(route, "/v")) != NULL)
		versioned |= isdigit((unsigned char)*(route += 2)) != 0;
	route = str_ends(stem, ROUTE) ? "" : versioned ? ROUTE : "/v1" ROUTE;
	url = xasprintf("%s%s%s", stem, route, query);
	free(stem);
	return url;
}

/* Consumes the value. Whatever has found its way into the log, the body is valid UTF-8. */
static void
encode(struct buf *out, json_object *value)
{
	struct buf raw = {0};

	json_write(&raw, value);
	utf8_repair(out, raw.data, raw.len);
	buf_free(&raw);
	json_object_put(value);
}

static json_object *
new_message(const char *role, const char *text)
{
	json_object *message = json_object_new_object();

	json_set_string(message, "role", role);
	json_set(message, "content", text != NULL ? json_object_new_string(text) : NULL);
	return message;
}

static json_object *
message_of(const struct utterance *utterance)
{
	static const char *const roles[] = {"user", "assistant", "tool"};
	json_object *message = new_message(roles[utterance->role], utterance->text), *calls = NULL;

	if (utterance->thinking_field != NULL)
		json_set_string(message, utterance->thinking_field, utterance->thinking);
	if (utterance->call_id != NULL)
		json_set_string(message, "tool_call_id", utterance->call_id);
	if (utterance->calls.len > 0)
		calls = json_set(message, "tool_calls", json_object_new_array());
	VEC_EACH (call, &utterance->calls) {
		json_object *item = json_push(calls, json_object_new_object()), *function;

		json_set_string(item, "id", call->id);
		json_set_string(item, "type", "function");
		function = json_set(item, "function", json_object_new_object());
		json_set_string(function, "name", call->name);
		json_set_string(function, "arguments", call->arguments);
	}
	return message;
}

static void
encode_epoch(struct buf *out, const struct history *history)
{
	json_object *declared = json_parse(history->tools, strlen(history->tools), NULL);
	json_object *tools = json_object_new_array();

	for (size_t i = 0; i < json_count(declared); i++) {
		json_object *tool = json_push(tools, json_object_new_object());

		json_set_string(tool, "type", "function");
		json_set(tool, "function", json_object_get(json_object_array_get_idx(declared, i)));
	}
	buf_adds(out, "{\"model\":");
	encode(out, json_object_new_string(history->model));
	buf_adds(out, ",\"stream\":true,\"stream_options\":{\"include_usage\":true},\"tools\":");
	encode(out, tools);
	buf_adds(out, ",\"messages\":[");
	encode(out, new_message("system", history->prompt));
	json_object_put(declared);
}

void
chat_encode(struct history *history)
{
	if (history->encoded.len == 0)
		encode_epoch(&history->encoded, history);
	while (history->encoded_count < history->utterances.len) {
		buf_addc(&history->encoded, ',');
		encode(&history->encoded,
		       message_of(&history->utterances.items[history->encoded_count++]));
	}
}

/* In a reply that came whole, every entry is a call of its own, whatever its index says. */
static void
decode_calls(struct reply *reply, json_object *calls, bool whole)
{
	for (size_t i = 0; i < json_count(calls); i++) {
		json_object *call = json_object_array_get_idx(calls, i),
			    *function = json_get(call, "function");
		int64_t index = json_get(call, "index") != NULL ? json_get_int(call, "index")
		                                                : REPLY_NO_INDEX;

		/* json_object_get_string() also serves for arguments that come as an object. */
		reply_add_call(reply, json_get_string(call, "id"), whole ? (int64_t)i : index,
		               json_get_string(function, "name"),
		               json_object_get_string(json_get(function, "arguments")));
	}
}

static void
decode_delta(struct reply *reply, json_object *delta, bool whole)
{
	static const char *const fields[] = {"reasoning_content", "reasoning"};
	json_object *text;

	for (size_t i = 0; i < COUNT(fields); i++) {
		if ((text = json_get_typed(delta, fields[i], json_type_string)) == NULL)
			continue;
		if (reply->thinking.len == 0)
			reply->thinking_field = fields[i];
		buf_add(&reply->thinking, json_object_get_string(text),
		        (size_t)json_object_get_string_len(text));
		if (json_object_get_string_len(text) > 0)
			break; /* some servers send it under both names */
	}
	if ((text = json_get_typed(delta, "content", json_type_string)) != NULL)
		reply_add_text(reply, json_object_get_string(text),
		               (size_t)json_object_get_string_len(text));
	decode_calls(reply, json_get(delta, "tool_calls"), whole);
}

static void
decode_chunk(struct chat_decoder *decoder, json_object *chunk, const struct buf *text)
{
	struct reply *reply = decoder->reply;
	json_object *choices = json_get(chunk, "choices"), *usage = json_get(chunk, "usage");
	json_object *choice =
		json_count(choices) > 0 ? json_object_array_get_idx(choices, 0) : NULL;
	json_object *delta = json_get(choice, "delta");
	const char *finish = json_get_string(choice, "finish_reason");

	if (json_get(chunk, "error") != NULL || str_eq(json_get_string(chunk, "object"), "error") ||
	    str_eq(finish, "error")) {
		fault_from_server(reply, 200, text);
		decoder->done = true;
		return;
	}
	decode_delta(reply, delta != NULL ? delta : json_get(choice, "message"), delta == NULL);
	reply->ended |= !str_empty(finish);
	reply->filtered |= str_eq(finish, "content_filter");
	reply->truncated |= str_eq(finish, "length") || reply->filtered;
	if (json_get_int(usage, "prompt_tokens") + json_get_int(usage, "completion_tokens") > 0) {
		reply->input_tokens = json_get_int(usage, "prompt_tokens");
		reply->output_tokens = json_get_int(usage, "completion_tokens");
	}
}

static void
decode_event(void *context, const char *name, const struct buf *data)
{
	struct chat_decoder *decoder = context;
	json_object *chunk;

	decoder->streaming = true;
	if (decoder->done)
		return;
	if (str_starts(buf_str(data), "[DONE]")) {
		decoder->done = decoder->reply->ended = true;
	} else if (str_eq(name, "error") || str_starts(name, "overloaded")) {
		fault_from_server(decoder->reply, 200, data);
		decoder->reply->passing |= str_starts(name, "overloaded");
		decoder->done = true;
	} else if ((chunk = json_parse(buf_str(data), data->len, NULL)) != NULL) {
		decode_chunk(decoder, chunk, data);
		json_object_put(chunk);
	} else if (*buf_str(data) == '{') {
		/* Going on would leave a hole in the text, or in a file that is being written. */
		message_set(&decoder->reply->fault,
		            N_("The reply was cut off: part of the stream was not valid JSON."));
		decoder->done = decoder->reply->passing = true;
	}
}

void
chat_decoder_init(struct chat_decoder *decoder, struct reply *reply)
{
	*decoder = (struct chat_decoder){.reply = reply,
	                                 .sse = {.event = decode_event, .context = decoder}};
}

void
chat_decoder_feed(struct chat_decoder *decoder, const char *bytes, size_t len)
{
	if (!decoder->streaming)
		buf_add(&decoder->raw, bytes, len);
	sse_feed(&decoder->sse, bytes, len);
}

void
chat_decoder_finish(struct chat_decoder *decoder, int status)
{
	const struct buf *raw = &decoder->raw;
	json_object *whole;

	sse_finish(&decoder->sse);
	if (status != 0 && status != 200) {
		fault_from_server(decoder->reply, status, raw);
	} else if (!decoder->streaming &&
	           (whole = json_parse(buf_str(raw), raw->len, NULL)) != NULL) {
		decoder->reply->ended = true;
		decode_chunk(decoder, whole, raw);
		json_object_put(whole);
	}
	buf_free(&decoder->raw);
}
