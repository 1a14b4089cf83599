#include <time.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"

void
log_line(const char *fmt, ...)
{
	struct buf text = {0}, line = {0};
	time_t now = time(NULL);
	char stamp[32];
	struct tm tm;
	va_list ap;

	va_start(ap, fmt);
	buf_vaddf(&text, fmt, ap);
	va_end(ap);
	strftime(stamp, sizeof stamp, "%F %T ", localtime_r(&now, &tm));
	buf_adds(&line, stamp);
	text_visible(&line, buf_str(&text));
	buf_addc(&line, '\n');
	fd_write_all(STDERR_FILENO, line.data, line.len);
	buf_free(&text);
	buf_free(&line);
}
