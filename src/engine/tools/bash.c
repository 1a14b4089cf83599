#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/path.h"
#include "base/sys.h"
#include "base/text.h"
#include "base/utf8.h"
#include "engine/reaper/reaper.h"
#include "engine/session.h"
#include "engine/tools/tool.h"

/* GRACE_MS is between TERM and KILL. DRAIN_MS is for a pipe that a background child holds open. */
enum { GRACE_MS = 30, DRAIN_MS = 50, CHECK_MS = 5, TIMEOUT_MAX = 86400 };

/* The user is shown the end of the output so far, this often at most. */
enum { TAIL_MS = 200, TAIL_BYTES = 2000, TAIL_LINES = 5 };

struct arguments {
	char *command;
	int64_t timeout;
	bool background;
};

static const struct field fields[] = {
	{FIELD(struct arguments, command, FIELD_STRING), .required = true, .help = ""},
	{FIELD(struct arguments, timeout, FIELD_INT), .help = "Seconds"},
	{FIELD(struct arguments, background, FIELD_BOOL)},
};
static const struct schema schema = {SCHEMA(struct arguments, fields)};

struct child {
	struct tool_use *use;
	pid_t pid;
	int output, exit_fd, status;
	bool exited;
	struct text_filter filter;
	struct buf tail;
	int64_t tail_due; /* 0 unless it has changed */
};

static const char *
subject(const void *arguments)
{
	return ((const struct arguments *)arguments)->command;
}

char *
bash_find_shell(const struct strv *env)
{
	char *bash = path_search(str_or(env_get(env, "PATH"), "/usr/bin:/bin"), "bash");

	return bash != NULL ? bash : xstrdup("/bin/sh");
}

/* Nobody is there to page, edit or answer, and a command has no use for tiller's own key. */
static void
make_env(struct strv *env, const struct config *config)
{
	static const char *const settings[][2] = {
		{"PAGER", "cat"},
		{"GIT_PAGER", "cat"},
		{"MANPAGER", "cat"},
		{"SYSTEMD_PAGER", "cat"},
		{"EDITOR", "false"},
		{"VISUAL", "false"},
		{"GIT_EDITOR", "true"},
		{"GIT_SEQUENCE_EDITOR", "true"},
		{"GIT_TERMINAL_PROMPT", "0"},
		{"TERM", "dumb"},
		{"GPG_TTY", NULL},
		{"TILLER_API_KEY", NULL},
	};

	strv_extend(env, &config->env);
	for (size_t i = 0; i < COUNT(settings); i++)
		env_set(env, settings[i][0], settings[i][1]);
	env_set(env, "PWD", config->dir);
}

static bool
start(struct child *child, const char *command)
{
	const struct config *config = child->use->config;
	char *shell = bash_find_shell(&config->env);
	const char *argv[] = {shell, "-c", "--", command, NULL};
	struct strv env = {0};
	int ends[2] = {-1, -1};

	make_env(&env, config);
	if (!path_is_directory(config->dir))
		message_set(&child->use->error, "the working directory %s is gone", config->dir);
	else if (!fd_pipe(ends))
		message_set(&child->use->error, "cannot make a pipe: %s", strerror(errno));
	else
		child->pid = reaper_spawn(child->use->reaper,
		                          (struct spawn){.argv = argv,
		                                         .env = env.items,
		                                         .dir = config->dir,
		                                         .fds = {-1, ends[1], ends[1], -1}},
		                          &child->use->error);
	child->output = ends[0];
	child->exit_fd = child->pid > 0 ? sys_exit_fd(child->pid) : -1;
	fd_close(&ends[1]);
	strv_free(&env);
	free(shell);
	return child->pid > 0;
}

static void
take_output(struct child *child)
{
	char bytes[16384];
	struct buf plain = {0};
	ssize_t got = read(child->output, bytes, sizeof bytes);

	if (got > 0)
		text_filter_feed(&child->filter, bytes, (size_t)got, &plain);
	else if (got == 0 || errno != EINTR)
		fd_close(&child->output);
	clip_add(&child->use->output, buf_str(&plain), plain.len);
	buf_add(&child->tail, buf_str(&plain), plain.len);
	buf_splice(&child->tail, 0, child->tail.len - MIN(child->tail.len, TAIL_BYTES), NULL, 0);
	if (got > 0 && child->tail_due == 0)
		child->tail_due = sys_tick_ms() + TAIL_MS;
	buf_free(&plain);
}

/* With the line that has no end yet, since that is where a progress bar is. */
static void
show_tail(struct child *child)
{
	struct buf text = {0};
	size_t start, lines = 0;

	utf8_repair(&text, buf_str(&child->tail), child->tail.len);
	utf8_repair(&text, buf_str(&child->filter.line), MIN(child->filter.line.len, TAIL_BYTES));
	buf_trim(&text);
	for (start = text.len; start > 0; start--)
		if (text.data[start - 1] == '\n' && ++lines == TAIL_LINES)
			break;
	session_show_tail(child->use->session, child->use->id, buf_str(&text) + start);
	child->tail_due = 0;
	buf_free(&text);
}

/* Takes output until the shell exits, or once it has, until the pipe closes. */
static void
follow(struct child *child, int64_t ms, const struct flag *stop)
{
	int64_t deadline = sys_tick_ms() + ms;
	bool draining = child->exited;

	while ((draining ? child->output >= 0 : !child->exited) && sys_timeout(deadline) > 0 &&
	       !(stop != NULL && flag_raised(stop))) {
		struct pollfd waits[] = {
			{.fd = child->output, .events = POLLIN},
			{.fd = draining ? -1 : child->exit_fd, .events = POLLIN},
			{.fd = stop != NULL ? stop->fd : -1, .events = POLLIN},
		};

		int64_t until = child->tail_due != 0 ? MIN(deadline, child->tail_due) : deadline;

		poll(waits, COUNT(waits), child->exit_fd >= 0 ? sys_timeout(until) : CHECK_MS);
		if (sys_timeout(child->tail_due) == 0)
			show_tail(child);
		if (waits[0].revents != 0)
			take_output(child);
		if (!child->exited)
			child->exited = waitpid(child->pid, &child->status, WNOHANG) != 0;
	}
}

static void
kill_all(struct child *child)
{
	sys_signal_session(child->pid, SIGTERM);
	follow(child, GRACE_MS, NULL);
	sys_signal_session(child->pid, SIGKILL);
	if (!child->exited)
		follow(child, DRAIN_MS, NULL);
}

static void
finish(struct child *child)
{
	struct buf rest = {0};

	text_filter_finish(&child->filter, &rest);
	clip_add(&child->use->output, buf_str(&rest), rest.len);
	buf_free(&rest);
	buf_free(&child->tail);
	fd_close(&child->output);
	fd_close(&child->exit_fd);
}

static bool
run(struct tool_use *use, const void *arguments)
{
	const struct arguments *a = arguments;
	int64_t timeout = a->timeout > 0 ? MIN(a->timeout, TIMEOUT_MAX) : use->config->tool_timeout;
	struct child child = {.use = use};
	bool started, killed = false;

	if (a->background)
		return message_set(
			&use->error,
			"there are no background jobs; `COMMAND >FILE 2>&1 &` works, but may be killed once your turn ends");
	if ((started = start(&child, a->command))) {
		follow(&child, timeout * 1000, use->stop);
		if ((killed = !child.exited))
			kill_all(&child);
		follow(&child, killed ? CHECK_MS : DRAIN_MS, NULL);
	}
	finish(&child);
	if (killed && flag_raised(use->stop))
		use->outcome = OUTCOME_INTERRUPTED;
	else if (killed)
		clip_note(&use->output, "[timed out after %jd s and was killed]",
		          (intmax_t)timeout);
	else if (WIFSIGNALED(child.status))
		clip_note(&use->output, "[killed by signal %d]", WTERMSIG(child.status));
	else if (child.status != 0)
		clip_note(&use->output, "[exit status %d]", WEXITSTATUS(child.status));
	return started && !killed && child.status == 0;
}

const struct tool bash_tool = {
	.name = "bash",
	.description =
		"Run a shell command and get its output. Each call is a new shell in the working directory, with no terminal or input.",
	.arguments = &schema,
	.access = ACCESS_COMMAND,
	.subject = subject,
	.run = run,
};
