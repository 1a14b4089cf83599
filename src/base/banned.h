/*
 * Functions that are too easy to misuse. Use struct buf and spawn() instead.
 */
#ifndef BASE_BANNED_H
#define BASE_BANNED_H

#undef strcpy
#undef strcat
#undef strncpy
#undef sprintf
#undef vsprintf
#pragma GCC poison strcpy strcat strncpy sprintf vsprintf strtok system popen

#endif
