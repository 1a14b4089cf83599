/*
 * UTF-8: decoding that always moves forward, repair, and cuts that fall between characters.
 */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include "base/buf.h"

#define UTF8_REPLACEMENT 0xFFFD

/* Decodes one character of len > 0 bytes and returns its size. A bad byte is one U+FFFD. */
size_t utf8_decode(const char *s, size_t len, int32_t *cp);
void utf8_add(struct buf *out, int32_t cp);

/* Adds s as a valid C string: bad bytes become U+FFFD, and a NUL becomes its picture, U+2400. */
void utf8_repair(struct buf *out, const char *s, size_t len);
char *utf8_repaired(const char *s, size_t len);

/* The length of s without a last character whose remaining bytes have not come yet. */
size_t utf8_complete(const char *s, size_t len);

/* The size of the grapheme that starts s, and the start of the one that ends at `at`. */
size_t utf8_grapheme(const char *s, size_t len);
size_t utf8_grapheme_before(const char *s, size_t at);

/* A key that is equal for strings which differ only in letter case and spacing. */
char *utf8_fold(const char *s);

/* Where needle first occurs in s, in any letter case, and where it ends there; or NULL. */
const char *utf8_find(const char *s, size_t len, const char *needle, const char **end);

/* Does s have each of the space-separated words somewhere, in any letter case? */
bool utf8_has_words(const char *s, const char *words);

#endif
