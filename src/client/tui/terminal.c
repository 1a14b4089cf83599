#include <curses.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "base/file.h"
#include "client/tui/terminal.h"

#define PASTE_ON "\033[?2004h"
#define PASTE_OFF "\033[?2004l"
#define ASK_SYNC "\033[?2026$p"
#define SYNC_BEGIN "\033[?2026h"
#define SYNC_END "\033[?2026l"

/* Global, since a signal handler restores the terminal from it. */
static struct {
	SCREEN *screen;
	struct termios modes;
	struct buf leave; /* what undoes all that was switched on */
	bool active, modern, cursor;
} tty;

static void
emit(const char *sequence)
{
	if (tty.modern)
		fd_write_all(STDOUT_FILENO, sequence, strlen(sequence));
}

/* Async-signal-safe. */
static void
restore(void)
{
	if (!tty.active)
		return;
	tty.active = false;
	fd_write_all(STDOUT_FILENO, tty.leave.data, tty.leave.len);
	tcsetattr(STDIN_FILENO, TCSAFLUSH, &tty.modes);
}

static void
crash(int signal)
{
	restore();
	raise(signal);
}

static const char *
capability(const char *name)
{
	const char *value = tigetstr(name);

	/* Padding is for curses to interpret, and no terminal that asks for it has these modes. */
	return (intptr_t)value == -1 || value == NULL || strstr(value, "$<") != NULL ? "" : value;
}

static void
enter(void)
{
	tty.active = tty.cursor = true;
	emit(PASTE_ON);
}

static void
leave(void)
{
	endwin();
	buf_truncate(&tty.leave, 0); /* curses has undone its own part */
	buf_adds(&tty.leave, tty.modern ? PASTE_OFF : "");
	restore();
	buf_addf(&tty.leave, "%s%s%s", capability("sgr0"), capability("cnorm"),
	         capability("rmcup"));
}

bool
terminal_start(struct message *why)
{
	static const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGQUIT};
	const char *const types[] = {getenv("TERM"), "xterm-256color", "xterm", "vt100"};
	struct sigaction action = {.sa_handler = crash,
	                           .sa_flags = (int)(SA_RESETHAND | SA_NODEFER)};

	if (tcgetattr(STDIN_FILENO, &tty.modes) != 0 || !isatty(STDOUT_FILENO) ||
	    str_eq(types[0], "dumb"))
		return message_set(
			why,
			N_("the interface needs a terminal; scripts use \"tiller -p\" or \"tiller send\""));
	for (size_t i = 0; i < COUNT(types) && tty.screen == NULL; i++)
		if (!str_empty(types[i]))
			tty.screen = newterm(types[i], stdout, stdin);
	if (tty.screen == NULL)
		return message_set(why, N_("no description of the terminal is installed"));

	/* Until it has been left once, ncurses flushes after every cursor move: a packet for each.
	 */
	endwin();
	doupdate();
	raw();
	noecho();
	nonl();
	typeahead(-1); /* keys are read and decoded by keys.c */
	idlok(stdscr, TRUE);
	tty.modern = *capability("cup") == '\033';
	buf_addf(&tty.leave, "%s%s%s%s", tty.modern ? PASTE_OFF : "", capability("sgr0"),
	         capability("cnorm"), capability("rmcup"));
	for (size_t i = 0; i < COUNT(crashes); i++)
		sigaction(crashes[i], &action, NULL);
	atexit(restore);
	enter();
	emit(ASK_SYNC);
	return true;
}

void
terminal_stop(void)
{
	leave();
	buf_free(&tty.leave);
}

void
terminal_suspend(void)
{
	void (*handler)(int) = signal(SIGTSTP, SIG_DFL);

	leave();
	kill(0, SIGTSTP);
	signal(SIGTSTP, handler);
	enter();
	doupdate();
	curs_set(1);
}

void
terminal_measure(int *rows, int *columns)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0 &&
	    is_term_resized(size.ws_row, size.ws_col))
		resize_term(size.ws_row, size.ws_col);
	*rows = LINES;
	*columns = COLS;
}

void
terminal_clear(bool repaint)
{
	erase();
	if (repaint)
		clearok(curscr, TRUE);
}

void
terminal_show(int cursor_y, int cursor_x, bool cursor, bool whole)
{
	if (whole)
		emit(SYNC_BEGIN);
	if (cursor != tty.cursor)
		curs_set((tty.cursor = cursor));
	move(cursor_y, cursor_x);
	refresh();
	if (whole)
		emit(SYNC_END);
}
