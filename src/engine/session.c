#include "engine/session.h"
#include "base/log.h"
#include "base/sys.h"
#include "engine/agent/recover.h"
#include "engine/model/provider.h"

static bool
load(struct session *s, struct message *why)
{
	enum { OPTIONS, PLAN, STATE, USER, DELIVER, SHELL, KINDS };
	static const enum event_type types[KINDS] = {EVENT_OPTIONS, EVENT_PLAN,    EVENT_STATE,
	                                             EVENT_USER,    EVENT_DELIVER, EVENT_SHELL};
	struct event last[KINDS] = {0};
	bool ok = store_last_seq(s->services->store, s->id, &s->seq, why);

	for (int i = 0; ok && i < KINDS; i++)
		ok = store_last(s->services->store, s->id, types[i], &last[i], why);
	record_copy(&options_schema, &s->options, &last[OPTIONS].options);
	record_copy(&plan_schema, &s->plan, &last[PLAN].plan);
	s->state = last[STATE].seq > 0 ? last[STATE].state : SESSION_IDLE;
	s->heard = MIN(last[USER].seq, last[DELIVER].seq);
	s->told = last[DELIVER].time;
	ok = ok && queue_load(&s->queue, s->services->store, s->id, last[DELIVER].seq, why) &&
	     recover_shell(s, &last[SHELL], why);
	for (int i = 0; i < KINDS; i++)
		record_free(&event_schema, &last[i]);
	return ok && (!session_state_is_busy(s->state) || recover_session(s, why));
}

struct session *
session_open(const struct services *services, const char *id, const char *dir, char **holder,
             struct message *why)
{
	struct session *s = xcalloc(1, sizeof *s);

	s->services = services;
	s->id = id != NULL ? xstrdup(id) : sys_random_hex(SESSION_ID_DIGITS);
	s->dir = xstrdup(dir);
	s->state = SESSION_IDLE;
	flag_init(&s->stop);
	flag_init(&s->drop);
	pthread_mutex_init(&s->mutex, NULL);
	pthread_cond_init(&s->changed, NULL);
	if (hold_take(&s->hold, services->data_dir, s->id, services->socket, holder, why) &&
	    (id == NULL || load(s, why)))
		return s;
	session_close(s);
	return NULL;
}

void
session_close(struct session *s)
{
	if (s->joinable)
		pthread_join(s->thread, NULL);
	for (int i = 0; i < CHORES; i++)
		chore_finish(&s->chores[i]);
	hold_release(&s->hold);
	record_free_list(&event_schema, &s->queue);
	record_free_list(&event_schema, &s->tails);
	http_free(s->http);
	history_free(&s->history);
	config_unref(s->config);
	record_free(&options_schema, &s->options);
	record_free(&plan_schema, &s->plan);
	buf_free(&s->unsaved_text);
	buf_free(&s->unsaved_thinking);
	flag_free(&s->stop);
	flag_free(&s->drop);
	pthread_cond_destroy(&s->changed);
	pthread_mutex_destroy(&s->mutex);
	free(s->id);
	free(s->dir);
	free(s);
}

void
session_announce(struct session *s, const struct event *event)
{
	char *line = event_line(event);

	outbox_post(s->services->outbox, (struct letter){s->id, line, event->type == EVENT_STATE});
	free(line);
}

static void
forget_tail(struct session *s, const char *id)
{
	for (size_t i = s->tails.len; i-- > 0;)
		if (str_eq(s->tails.items[i].id, id)) {
			record_free(&event_schema, &s->tails.items[i]);
			VEC_REMOVE(&s->tails, i);
		}
}

void
session_show_tail(struct session *s, const char *id, const char *text)
{
	struct event event = {.type = EVENT_OUTPUT, .id = id, .text = text};

	pthread_mutex_lock(&s->mutex);
	forget_tail(s, id);
	record_copy(&event_schema, VEC_PUSH(&s->tails), &event);
	session_announce(s, &event);
	pthread_mutex_unlock(&s->mutex);
}

/* Keeps what is derived from the log in step with it. */
static void
absorb(struct session *s, const struct event *event)
{
	if (event->type == EVENT_DELIVER) {
		VEC_EACH (queued, &s->queue)
			s->heard = queued->type == EVENT_USER ? queued->seq : s->heard;
		s->told = event->time;
	}
	if (event->type == EVENT_RESULT || event->type == EVENT_SHELL)
		forget_tail(s, event->id);
	if (event->type == EVENT_SHELL)
		s->shell_open = event->outcome == OUTCOME_NONE;
	queue_apply(&s->queue, event);
}

static bool
commit(struct session *s, struct event *events, size_t count, struct message *why)
{
	struct strv lines = {0};
	bool ok;

	for (size_t i = 0; i < count; i++) {
		events[i].seq = s->seq + 1 + (int64_t)i;
		events[i].time = sys_now_ms();
		strv_take(&lines, event_line(&events[i]));
	}
	if ((ok = store_append(s->services->store, s->id, s->dir, events, &lines, why)))
		s->seq += (int64_t)count;
	for (size_t i = 0; ok && i < count; i++) {
		bool relists = events[i].seq == 1 || events[i].type == EVENT_STATE ||
		               events[i].type == EVENT_USER;

		absorb(s, &events[i]);
		if (events[i].type != EVENT_DELTA) /* clients have had those already */
			outbox_post(s->services->outbox,
			            (struct letter){s->id, lines.items[i], relists});
	}
	strv_free(&lines);
	return ok;
}

static bool
commit_options(struct session *s, const struct options *options, struct message *why)
{
	struct event event = {.type = EVENT_OPTIONS, .options = *options};

	event.options.debug = false;
	if (str_index(mode_names, options->mode) == MODE_BYPASS)
		event.options.mode = NULL;
	return commit(s, &event, 1, why);
}

bool
session_record_locked(struct session *s, struct event *events, size_t count, struct message *why)
{
	struct event notice = {.type = EVENT_NOTICE, .outcome = OUTCOME_FAILED};
	struct message *cause = why != NULL ? why : &notice.message;
	bool ok = (s->seq > 0 || commit_options(s, &s->options, cause)) &&
	          (count == 0 || commit(s, events, count, cause));

	if (!ok && why == NULL && !s->broken) {
		char *text = message_english(cause);

		log_line("session %s: %s", s->id, text);
		free(text);
		session_announce(s, &notice);
		s->broken = true;
		session_interrupt_locked(s, INTERRUPT_NOW);
	}
	message_free(&notice.message);
	return ok;
}

bool
session_record(struct session *s, struct event *event)
{
	bool ok;

	pthread_mutex_lock(&s->mutex);
	if (event->type == EVENT_REPLY) {
		buf_free(&s->unsaved_text);
		buf_free(&s->unsaved_thinking);
	}
	ok = session_record_locked(s, event, 1, NULL);
	pthread_mutex_unlock(&s->mutex);
	return ok;
}

bool
session_keep(struct session *s, struct message *why)
{
	bool ok;

	pthread_mutex_lock(&s->mutex);
	ok = session_record_locked(s, NULL, 0, why);
	pthread_mutex_unlock(&s->mutex);
	return ok;
}

void
session_notice(struct session *s, enum outcome outcome, const char *id, ...)
{
	struct event event = {.type = EVENT_NOTICE, .outcome = outcome};
	va_list ap;

	va_start(ap, id);
	message_vset(&event.message, id, ap);
	va_end(ap);
	session_record(s, &event);
	message_free(&event.message);
}

void
session_set_state_locked(struct session *s, enum session_state state)
{
	struct event event = {.type = EVENT_STATE, .state = state};

	s->state = state;
	if (!session_record_locked(s, &event, 1, NULL))
		session_announce(s, &(struct event){.type = EVENT_STATE, .state = state});
}

struct event
session_unsaved_locked(const struct session *s)
{
	return (struct event){
		.type = EVENT_DELTA,
		.text = str_or(s->unsaved_text.data, NULL),
		.thinking = str_or(s->unsaved_thinking.data, NULL),
	};
}

void
session_stream(struct session *s, const char *text, const char *thinking, bool save)
{
	pthread_mutex_lock(&s->mutex);
	if (text != NULL || thinking != NULL)
		session_announce(
			s,
			&(struct event){.type = EVENT_DELTA, .text = text, .thinking = thinking});
	buf_adds(&s->unsaved_text, text);
	buf_adds(&s->unsaved_thinking, thinking);
	if (save && s->unsaved_text.len + s->unsaved_thinking.len > 0) {
		struct event delta = session_unsaved_locked(s);

		session_record_locked(s, &delta, 1, NULL);
		buf_truncate(&s->unsaved_text, 0);
		buf_truncate(&s->unsaved_thinking, 0);
	}
	pthread_mutex_unlock(&s->mutex);
}

void
session_interrupt_locked(struct session *s, enum interruption how)
{
	if (how != INTERRUPT_REPLY)
		s->wanted = s->resumed = false;
	if (how == INTERRUPT_NOW)
		flag_raise(&s->stop);
	s->cancelled |= how == INTERRUPT_TASK;
	flag_raise(&s->drop);
	pthread_cond_broadcast(&s->changed);
}

struct event
session_setup(const struct config *config)
{
	const struct endpoint *endpoint = &config->endpoint;

	return (struct event){
		.type = EVENT_SETUP,
		.model = endpoint->model,
		.mode = mode_names[config->policy.mode],
		.window = endpoint->context_window,
		.scripted = endpoint->provider != NULL && endpoint->provider->scripted,
	};
}

static bool
override(char **option, const char *value)
{
	bool changes = value != NULL && !str_eq(*option, value);

	if (changes)
		str_set(option, value);
	return changes;
}

/* To look in on a session must not change where its requests go, nor what its commands find. */
static bool
is_credential(const char *name)
{
	return str_starts(name, "SSH_") || str_ends(name, "_KEY") || str_ends(name, "_TOKEN") ||
	       str_listed("DISPLAY XAUTHORITY WAYLAND_DISPLAY KRB5CCNAME", name);
}

static void
refresh_credentials(struct strv *env, const struct strv *newer)
{
	bool same_server =
		str_eq(env_get(env, "TILLER_BASE_URL"), env_get(newer, "TILLER_BASE_URL"));

	for (size_t i = 0; i < newer->len; i++) {
		char *name = xstrndup(newer->items[i], strcspn(newer->items[i], "="));

		if (is_credential(name) && env_get(newer, name) != NULL &&
		    (same_server || !str_eq(name, "TILLER_API_KEY")))
			env_set(env, name, env_get(newer, name));
		free(name);
	}
}

/* Only the main thread changes the options and the config, so it can read them unlocked. */
bool
session_configure(struct session *s, const struct options *given, const struct strv *env,
                  struct message *why)
{
	struct options options = {0};
	struct strv merged = {0};
	struct config *config;
	bool changed = false, ok;

	record_copy(&options_schema, &options, &s->options);
	if (given != NULL) {
		changed |= override(&options.model, given->model);
		changed |= override(&options.config, given->config);
		changed |= override(&options.mode, given->mode);
		options.demo |= given->demo && s->seq == 0;
		options.debug |= given->debug;
	}
	strv_extend(&merged, s->config != NULL ? &s->config->env : env);
	if (s->config != NULL && env != NULL)
		refresh_credentials(&merged, env);
	config = config_load(s->dir, &options, &merged, s->services->store, why);

	pthread_mutex_lock(&s->mutex);
	if ((ok = config != NULL &&
	          (!changed || s->seq == 0 || commit_options(s, &options, why)))) {
		struct event setup = session_setup(config);

		session_announce(s, &setup);
		config_unref(s->config);
		s->config = config_ref(config);
		record_free(&options_schema, &s->options);
		record_copy(&options_schema, &s->options, &options);
	}
	pthread_mutex_unlock(&s->mutex);
	config_unref(config);
	record_free(&options_schema, &options);
	strv_free(&merged);
	return ok;
}

struct config *
session_config(struct session *s)
{
	struct config *config;

	pthread_mutex_lock(&s->mutex);
	config = config_ref(s->config);
	pthread_mutex_unlock(&s->mutex);
	return config;
}

enum session_state
session_state(struct session *s)
{
	enum session_state state;

	pthread_mutex_lock(&s->mutex);
	state = s->state;
	pthread_mutex_unlock(&s->mutex);
	return state;
}

bool
session_is_working(struct session *s)
{
	for (int i = 0; i < CHORES; i++)
		if (chore_is_running(&s->chores[i]))
			return true;
	return session_state_is_busy(session_state(s));
}
