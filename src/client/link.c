#include <sys/wait.h>

#include "client/link.h"
#include "protocol/reach.h"

bool
link_connect(struct wire *wire, const char *socket, struct message *why)
{
	int fd;

	wire_close(wire);
	while (waitpid(-1, NULL, WNOHANG) > 0) /* an engine that we started earlier */
		continue;
	fd = str_empty(socket) ? reach_background(true, why) : reach_socket(socket, why);
	if (fd >= 0)
		wire_open(wire, fd);
	return fd >= 0;
}

void
link_send(struct wire *wire, const struct request *request)
{
	wire_put(wire, &request_schema, request);
	wire_flush(wire);
}

struct request
link_hello(void)
{
	return (struct request){
		.type = REQUEST_HELLO, .protocol = PROTOCOL_VERSION, .version = VERSION};
}

const char *
link_take(struct wire *wire, struct event *event)
{
	struct message ignored = {0};
	const char *line;

	while ((line = wire_take(wire)) != NULL &&
	       !record_parse(&event_schema, event, line, strlen(line), &ignored))
		record_free(&event_schema, event);
	message_free(&ignored);
	return line;
}

void
link_lost(struct message *why)
{
	char *log = reach_log_path();

	message_set(why, N_("the engine went away; %s may say why"), log);
	free(log);
}

void
link_unreachable(struct message *why, const char *socket)
{
	message_set(why, N_("the session is held by an engine that cannot be reached at %s"),
	            socket);
}
