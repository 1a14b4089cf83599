/*
 * Signals as poll(2) events, for a program's main loop. There is one set for the process.
 */
#ifndef BASE_SIGNALS_H
#define BASE_SIGNALS_H

#include <signal.h>

#include "base/base.h"

/* Catches the signals of a 0-terminated list. Returns a descriptor that is readable after one. */
int signals_catch(const int *signals);

/* The next signal that has arrived, or 0. */
int signals_next(void);

#endif
