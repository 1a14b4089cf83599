#include <utf8proc.h>

#include "base/utf8.h"

size_t
utf8_decode(const char *s, size_t len, int32_t *cp)
{
	utf8proc_ssize_t size;

	if ((unsigned char)*s < 0x80) {
		*cp = (unsigned char)*s;
		return 1;
	}
	size = utf8proc_iterate((const utf8proc_uint8_t *)s, (utf8proc_ssize_t)len, cp);
	if (size > 0)
		return (size_t)size;
	*cp = UTF8_REPLACEMENT;
	return 1;
}

void
utf8_add(struct buf *out, int32_t cp)
{
	utf8proc_uint8_t bytes[4];

	if (!utf8proc_codepoint_valid(cp))
		cp = UTF8_REPLACEMENT;
	buf_add(out, bytes, (size_t)utf8proc_encode_char(cp, bytes));
}

void
utf8_repair(struct buf *out, const char *s, size_t len)
{
	size_t good = 0;

	for (size_t at = 0; at < len;) {
		int32_t cp;
		size_t size = utf8_decode(s + at, len - at, &cp);

		if (cp == 0 || (cp == UTF8_REPLACEMENT && size == 1)) {
			buf_add(out, s + good, at - good);
			utf8_add(out, cp == 0 ? 0x2400 : cp);
			good = at + 1;
		}
		at += size;
	}
	buf_add(out, s + good, len - good);
}

char *
utf8_repaired(const char *s, size_t len)
{
	struct buf out = {0};

	utf8_repair(&out, s, len);
	return buf_detach(&out);
}

size_t
utf8_complete(const char *s, size_t len)
{
	for (size_t back = 1; back <= 3 && back <= len; back++) {
		unsigned char byte = (unsigned char)s[len - back];
		size_t needs = byte >= 0xF0 ? 4 : byte >= 0xE0 ? 3 : 2;

		if (byte < 0x80)
			break;
		if (byte >= 0xC0)
			return back < needs ? len - back : len;
	}
	return len;
}

size_t
utf8_grapheme(const char *s, size_t len)
{
	int32_t previous, cp, state = 0;
	size_t at = utf8_decode(s, len, &previous);

	while (at < len) {
		size_t size = utf8_decode(s + at, len - at, &cp);

		/* ASCII is the common case; it also keeps CR and LF apart. */
		if ((previous < 0x80 && cp < 0x80) ||
		    utf8proc_grapheme_break_stateful(previous, cp, &state))
			break;
		previous = cp;
		at += size;
	}
	return at;
}

size_t
utf8_grapheme_before(const char *s, size_t at)
{
	size_t start = at > 0 ? at - 1 : 0, next;

	/* Boundaries can only be found forwards, from a place that is sure to be one. */
	while (start > 0 &&
	       ((unsigned char)s[start] >= 0x80 || (unsigned char)s[start - 1] >= 0x80) &&
	       s[start - 1] != '\n')
		start--;
	while (start < at && (next = start + utf8_grapheme(s + start, at - start)) < at)
		start = next;
	return start;
}

char *
utf8_fold(const char *s)
{
	char *valid = utf8_repaired(s, strlen(s));
	char *key = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)valid), *to = key;

	if (key == NULL)
		fatal("utf8proc");
	for (const char *from = key; *from != '\0'; from++)
		if ((unsigned char)*from > ' ')
			*to++ = *from;
	*to = '\0';
	free(valid);
	return key;
}

static const char *
match_here(const char *s, const char *end, const char *needle, const char *needle_end)
{
	while (needle < needle_end && s < end) {
		int32_t a, b;

		s += utf8_decode(s, (size_t)(end - s), &a);
		needle += utf8_decode(needle, (size_t)(needle_end - needle), &b);
		if (a != b && utf8proc_tolower(a) != utf8proc_tolower(b))
			return NULL;
	}
	return needle == needle_end ? s : NULL;
}

const char *
utf8_find(const char *s, size_t len, const char *needle, const char **end)
{
	const char *needle_end = needle + strlen(needle);

	for (const char *at = s; at < s + len && *needle != '\0'; at++)
		if ((*at & 0xC0) != 0x80 &&
		    (*end = match_here(at, s + len, needle, needle_end)) != NULL)
			return at;
	return NULL;
}

bool
utf8_has_words(const char *s, const char *words)
{
	bool found = true;
	const char *end;

	for (char *word; found && (word = str_word(&words)) != NULL; free(word))
		found = utf8_find(s, strlen(s), word, &end) != NULL;
	return found;
}
