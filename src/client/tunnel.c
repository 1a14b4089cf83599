#include <signal.h>
#include <sys/socket.h>

#include "base/file.h"
#include "base/spawn.h"
#include "base/text.h"
#include "client/tunnel.h"
#include "client/words.h"

/* Through a login shell, so that PATH and the keys are those of ~/.profile. */
#define RELAY \
	"sh -c 'TILLER=$(command -v tiller || echo tiller) exec \"${SHELL:-sh}\" -lc \"exec \\\"\\$TILLER\\\" relay\"'"

/* A link that has gone silent is given up after 15 s. */
#define OPTIONS "-T -C -o ServerAliveInterval=5 -o ServerAliveCountMax=3 -o ConnectTimeout=15"

enum { SAID_MAX = 65536, LAST_WORDS_MAX = 300 };

static void
explain(struct tunnel *t, struct buf *said, struct message *why)
{
	const char *last;
	char *words;

	while (buf_read(said, t->errors) > 0)
		continue;
	buf_trim(said);
	last = strrchr(buf_str(said), '\n');
	words = text_summary(last != NULL ? last : buf_str(said), LAST_WORDS_MAX);
	t->refused = strstr(words, "Permission denied (") != NULL ||
	             strstr(words, "verification failed") != NULL ||
	             strstr(words, "authentication failures") != NULL;
	if (strstr(words, "tiller") != NULL && strstr(words, "not found") != NULL)
		message_set(
			why,
			N_("tiller is not installed on %s, or not on its PATH; TILLER_REMOTE can name it"),
			t->host);
	else if (*words != '\0')
		message_set(why, N_("no connection to %s: %s"), t->host, words);
	else
		message_set(why, N_("the connection to %s was lost"), t->host);
	free(words);
}

void
tunnel_close(struct tunnel *t, struct message *why)
{
	struct buf said = {.max = SAID_MAX};

	if (t->pid <= 0)
		return;
	kill(t->pid, SIGKILL);
	spawn_wait(t->pid);
	if (why != NULL)
		explain(t, &said, why);
	fd_close(&t->errors);
	buf_free(&said);
	t->pid = 0;
}

/* What ssh says meanwhile is passed on, since it may be about how to log in. */
static bool
await_relay(struct tunnel *t, struct wire *wire, struct message *why)
{
	struct buf said = {.max = SAID_MAX};
	bool ready = false, talking = true;

	while (!ready && !wire->broken) {
		struct pollfd waits[] = {wire_pollfd(wire),
		                         {.fd = talking ? t->errors : -1, .events = POLLIN}};
		size_t heard = said.len;

		poll(waits, COUNT(waits), -1);
		if (waits[1].revents != 0 && (talking = buf_read(&said, t->errors) > 0)) {
			buf_replace(&said, "\r", "");
			words_print(stderr, said.data + heard);
		}
		wire_read(wire);
		for (const char *line; !ready && (line = wire_take(wire)) != NULL;)
			ready = str_eq(line, RELAY_GREETING);
	}
	if (!ready) {
		explain(t, &said, why);
		wire_close(wire);
		tunnel_close(t, NULL);
	}
	buf_free(&said);
	return ready;
}

bool
tunnel_open(struct tunnel *t, struct wire *wire, bool attended, struct message *why)
{
	const char *program = str_or(getenv("TILLER_REMOTE"), NULL);
	char *line =
		xasprintf("exec %s " OPTIONS " %s -- \"$@\"", str_or(getenv("TILLER_SSH"), "ssh"),
	                  attended ? "" : "-o BatchMode=yes");
	char *relay = program != NULL ? xasprintf("%s relay", program) : xstrdup(RELAY);
	const char *argv[] = {"/bin/sh", "-c", line, "sh", t->host, relay, NULL};
	int pair[2], errors[2];

	tunnel_close(t, NULL);
	wire_close(wire);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0 || !fd_pipe(errors))
		fatal("socketpair");
	fd_set_nonblocking(errors[0]);
	fd_set_nonblocking(errors[1]); /* nobody reads it until ssh has ended */
	t->pid = spawn(&(struct spawn){.argv = argv,
	                               .fds = {pair[1], pair[1], errors[1], -1},
	                               .attached = attended},
	               why);
	t->errors = errors[0];
	t->refused = false;
	wire_open(wire, pair[0]);
	close(pair[1]);
	close(errors[1]);
	free(line);
	free(relay);
	if (t->pid > 0)
		return !attended || await_relay(t, wire, why);
	fd_close(&t->errors);
	wire_close(wire);
	return false;
}
