#include "base/diff.h"
#include "base/utf8.h"

/* Past TABLE_MAX cells, the middle is shown as replaced whole: longer, but still true. */
enum { CONTEXT = 3, TABLE_MAX = 4 << 20 };

struct line {
	const char *text;
	size_t len;
	char mark; /* ' ', '-' or '+' */
};

typedef VEC(struct line) line_list;

static void
split(line_list *lines, const struct buf *text)
{
	const char *at = buf_str(text), *end = at + text->len;

	while (at < end) {
		const char *newline = memchr(at, '\n', (size_t)(end - at));
		size_t len = (size_t)((newline != NULL ? newline + 1 : end) - at);

		*VEC_PUSH(lines) = (struct line){at, len, ' '};
		at += len;
	}
}

static bool
same(const struct line *a, const struct line *b)
{
	return a->len == b->len && memcmp(a->text, b->text, a->len) == 0;
}

/* Marks the lines that are not in a longest common subsequence of a[0..n) and b[0..m). */
static void
mark(struct line *a, size_t n, struct line *b, size_t m)
{
	size_t i = 0, j = 0, width = m + 1;

	if (n > 0 && m > 0 && n <= TABLE_MAX / m) {
		uint16_t *common = xcalloc((n + 1) * width, sizeof *common);

		for (size_t y = n; y-- > 0;)
			for (size_t x = m; x-- > 0;) {
				uint16_t *cell = &common[y * width + x];

				*cell = (uint16_t)(same(&a[y], &b[x]) ? cell[width + 1] + 1
				                                      : MAX(cell[width], cell[1]));
			}
		while (i < n && j < m) {
			if (same(&a[i], &b[j]))
				i++, j++;
			else if (common[(i + 1) * width + j] >= common[i * width + j + 1])
				a[i++].mark = '-';
			else
				b[j++].mark = '+';
		}
		free(common);
	}
	while (i < n)
		a[i++].mark = '-';
	while (j < m)
		b[j++].mark = '+';
}

static void
interleave(line_list *script, line_list *a, line_list *b)
{
	size_t head = 0, n = a->len, m = b->len;

	while (head < n && head < m && same(&a->items[head], &b->items[head]))
		head++;
	while (n > head && m > head && same(&a->items[n - 1], &b->items[m - 1]))
		n--, m--;
	mark(n > head ? a->items + head : NULL, n - head, m > head ? b->items + head : NULL,
	     m - head);
	for (size_t i = 0, j = 0; i < a->len || j < b->len;) {
		if (i < a->len && a->items[i].mark == '-')
			*VEC_PUSH(script) = a->items[i++];
		else if (j < b->len && b->items[j].mark == '+')
			*VEC_PUSH(script) = b->items[j++];
		else if (i < a->len)
			*VEC_PUSH(script) = a->items[i++], j++;
	}
}

static void
add_hunk(struct buf *out, const struct line *lines, size_t count, size_t old_at, size_t new_at)
{
	size_t old_len = 0, new_len = 0;

	for (size_t i = 0; i < count; i++) {
		old_len += lines[i].mark != '+';
		new_len += lines[i].mark != '-';
	}
	buf_addf(out, "@@ -%zu,%zu +%zu,%zu @@\n", old_at + (old_len > 0), old_len,
	         new_at + (new_len > 0), new_len);
	for (size_t i = 0; i < count; i++) {
		const char *text = lines[i].text;
		size_t len = lines[i].len;
		bool ended = text[len - 1] == '\n';

		len -= ended;
		len -= ended && len > 0 && text[len - 1] == '\r';
		buf_addc(out, lines[i].mark);
		utf8_repair(out, text, len);
		buf_adds(out, ended ? "\n" : "\n\\ No newline at end of file\n");
	}
}

struct diff_stat
diff_unified(struct buf *out, const struct buf *before, const struct buf *after)
{
	line_list a = {0}, b = {0}, script = {0};
	struct diff_stat stat = {0};

	split(&a, before);
	split(&b, after);
	interleave(&script, &a, &b);
	for (size_t i = 0; i < script.len; i++) {
		size_t start = i - MIN(i, CONTEXT), last = i;
		size_t old_at = start - (size_t)stat.added, new_at = start - (size_t)stat.removed;

		if (script.items[i].mark == ' ')
			continue;
		for (; i < script.len && i <= last + 1 + 2 * (size_t)CONTEXT; i++) {
			stat.added += script.items[i].mark == '+';
			stat.removed += script.items[i].mark == '-';
			last = script.items[i].mark != ' ' ? i : last;
		}
		add_hunk(out, script.items + start, MIN(last + CONTEXT + 1, script.len) - start,
		         old_at, new_at);
		i = last;
	}
	VEC_FREE(&a);
	VEC_FREE(&b);
	VEC_FREE(&script);
	return stat;
}
