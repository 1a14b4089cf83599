#include "base/sys.h"
#include "engine/session.h"

static void *
chore_main(void *argument)
{
	struct chore *chore = argument;
	struct outbox *outbox = chore->session->services->outbox;

	chore->run(chore);
	atomic_store(&chore->over, true);
	outbox_wake(outbox); /* the session may be free to go */
	return NULL;
}

static void
forget(struct chore *chore)
{
	flag_free(&chore->stop);
	str_set(&chore->text, NULL);
	chore->run = NULL;
}

bool
chore_start(struct session *session, enum chore_kind kind, void (*run)(struct chore *),
            const char *text, struct message *why)
{
	struct chore *chore = &session->chores[kind];

	chore_finish(chore);
	chore->run = run;
	chore->session = session;
	chore->text = xstrdup(text);
	atomic_store(&chore->over, false);
	flag_init(&chore->stop);
	if (sys_start_thread(&chore->thread, chore_main, chore))
		return true;
	message_set(why, N_("cannot start a thread: %s"), strerror(errno));
	forget(chore);
	return false;
}

bool
chore_is_running(const struct chore *chore)
{
	return chore->run != NULL && !atomic_load(&chore->over);
}

bool
chore_stop(struct chore *chore)
{
	bool running = chore_is_running(chore);

	if (running)
		flag_raise(&chore->stop);
	return running;
}

void
chore_finish(struct chore *chore)
{
	if (chore->run == NULL)
		return;
	chore_stop(chore);
	pthread_join(chore->thread, NULL);
	forget(chore);
}
