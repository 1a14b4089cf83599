#include "base/signals.h"
#include "base/file.h"

/* A handler can reach nothing but a global. */
static int arrivals[2] = {-1, -1};

static void
note(int signal)
{
	int saved = errno;
	unsigned char byte = (unsigned char)signal;

	fd_write_all(arrivals[1], &byte, 1);
	errno = saved;
}

int
signals_catch(const int *signals)
{
	struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};

	if (arrivals[0] < 0) {
		if (!fd_pipe(arrivals))
			fatal("pipe");
		fd_set_nonblocking(arrivals[0]);
		fd_set_nonblocking(arrivals[1]);
	}
	for (; *signals != 0; signals++)
		sigaction(*signals, &action, NULL);
	return arrivals[0];
}

int
signals_next(void)
{
	unsigned char byte;

	return read(arrivals[0], &byte, 1) == 1 ? byte : 0;
}
