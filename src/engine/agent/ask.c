#include "engine/agent/ask.h"
#include "base/sys.h"
#include "base/utf8.h"
#include "engine/context/prompt.h"
#include "engine/model/provider.h"
#include "engine/tools/tool.h"

/* With a provider's half second between calls, streamed text is on disk within a second. */
enum { SAVE_MS = 450, BYTES_PER_TOKEN = 4 };

struct asking {
	struct exchange exchange; /* first, so that progress() can find the rest */
	struct session *session;
	size_t text_shown, thinking_shown;
	int64_t saved, thinking_began, thinking_ms;
};

/* The history is read from the log even now, so that it cannot differ after a restart. */
static bool
catch_up(struct session *s, struct message *why)
{
	struct store_query query = {.types = HISTORY_EVENTS, .limit = 256};
	size_t count;
	bool ok;

	do {
		event_list events = {0};

		query.after = s->history.seq;
		ok = store_events(s->services->store, s->id, query, &events, why);
		count = ok ? events.len : 0;
		for (size_t i = 0; i < count; i++)
			history_apply(&s->history, &events.items[i]);
		record_free_list(&event_schema, &events);
	} while (count == (size_t)query.limit);
	history_seal(&s->history);
	return ok;
}

static bool
is_epoch_of(const struct history *history, const struct endpoint *endpoint)
{
	return str_eq(history->model, endpoint->model) &&
	       str_eq(history->protocol, endpoint->provider->protocol);
}

static bool
open_epoch(struct session *s, const struct config *config, struct message *why)
{
	char *prompt = prompt_build(config, why), *declarations = tool_declarations();
	struct event epoch = {.type = EVENT_EPOCH,
	                      .name = config->endpoint.provider->protocol,
	                      .model = config->endpoint.model,
	                      .text = prompt,
	                      .detail = declarations};
	bool ok = prompt != NULL && session_record(s, &epoch) && catch_up(s, why);

	free(prompt);
	free(declarations);
	return ok;
}

static char *
take_new(const struct buf *text, size_t *shown)
{
	size_t from = *shown;

	*shown = MAX(from, utf8_complete(buf_str(text), text->len));
	return *shown > from ? utf8_repaired(text->data + from, *shown - from) : NULL;
}

static bool
progress(struct exchange *exchange)
{
	struct asking *a = (struct asking *)exchange;
	char *text = take_new(&exchange->reply.text, &a->text_shown);
	char *thinking = take_new(&exchange->reply.thinking, &a->thinking_shown);
	int64_t now = sys_tick_ms();
	bool save = now - a->saved >= SAVE_MS, grown = text != NULL || thinking != NULL;

	if (thinking != NULL) {
		a->thinking_began = a->thinking_began != 0 ? a->thinking_began : now;
		a->thinking_ms = now - a->thinking_began;
	}
	if (grown || save)
		session_stream(a->session, text, thinking, save);
	if (save)
		a->saved = now;
	free(text);
	free(thinking);
	return grown;
}

/* Some servers give no ids, and some the same ones again and again. */
static void
name_calls(const struct history *history, call_list *calls)
{
	struct strv used = {0};

	VEC_EACH (call, calls) {
		if (str_blank(call->id) || strv_has(&used, call->id) ||
		    history_has_call(history, call->id)) {
			free(call->id);
			call->id = xasprintf("call_%jd_%zu", (intmax_t)history->seq, used.len);
		}
		strv_add(&used, call->id);
	}
	strv_free(&used);
}

static void
estimate_usage(struct reply *reply, const struct history *history)
{
	size_t output = reply->text.len + reply->thinking.len;

	VEC_EACH (call, &reply->calls)
		output += strlen(call->arguments);
	reply->input_tokens = (int64_t)(history->encoded.len / BYTES_PER_TOKEN);
	reply->output_tokens = (int64_t)((output + BYTES_PER_TOKEN - 1) / BYTES_PER_TOKEN);
}

static enum outcome
store_reply(struct asking *a)
{
	struct session *s = a->session;
	struct reply *reply = &a->exchange.reply;
	enum outcome outcome = flag_raised(&s->stop)     ? OUTCOME_INTERRUPTED
	                       : flag_raised(&s->drop)   ? OUTCOME_DROPPED
	                       : reply->fault.id != NULL ? OUTCOME_FAILED
	                                                 : OUTCOME_OK;

	if (outcome != OUTCOME_OK)
		record_free_list(&call_schema, &reply->calls);
	else if (reply->input_tokens + reply->output_tokens == 0)
		estimate_usage(reply, &s->history);
	name_calls(&s->history, &reply->calls);
	if (outcome != OUTCOME_OK && reply->text.len + reply->thinking.len == 0)
		return outcome;
	return session_record(s,
	                      &(struct event){
				      .type = EVENT_REPLY,
				      .outcome = outcome,
				      .text = str_or(reply->text.data, NULL),
				      .thinking = str_or(reply->thinking.data, NULL),
				      .name = reply->thinking_field,
				      .calls = reply->calls,
				      .ms = a->thinking_ms,
				      .input_tokens = reply->input_tokens,
				      .output_tokens = reply->output_tokens,
			      })
	               ? outcome
	               : OUTCOME_INTERRUPTED;
}

enum outcome
ask_model(struct session *s, const struct config *config, int attempt, struct reply *reply)
{
	struct asking a = {
		.exchange = {.config = config,
	                     .history = &s->history,
	                     .cancel = &s->drop,
	                     .attempt = attempt,
	                     .progress = progress},
		.session = s,
		.saved = sys_tick_ms(),
	};
	struct message *fault = &a.exchange.reply.fault;
	enum outcome outcome;

	if (s->http == NULL)
		s->http = http_new();
	a.exchange.http = s->http;
	if (config_check_model(config, fault) && catch_up(s, fault) &&
	    (is_epoch_of(&s->history, &config->endpoint) || open_epoch(s, config, fault)))
		config->endpoint.provider->ask(&a.exchange);
	progress(&a.exchange); /* what came together with the end */
	reply_finish(&a.exchange.reply);
	outcome = store_reply(&a);
	*reply = a.exchange.reply;
	return outcome;
}
