/*
 * The log is standard error, which for the background engine is a file. Any thread may write.
 */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "base/base.h"

void log_line(const char *fmt, ...) PRINTF(1, 2);

#endif
