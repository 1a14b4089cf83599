#include <locale.h>

#include "unit.h"

#define ROW(subject) {#subject, test_##subject},

static const struct {
	const char *name;
	int (*run)(void);
} groups[] = {GROUPS(ROW)};

/* Runs every group, or the one that is named. */
int
main(int argc, char **argv)
{
	int failed = 0, ran = 0;

	if (setlocale(LC_CTYPE, "C.UTF-8") == NULL)
		fatal("the C.UTF-8 locale");
	for (size_t i = 0; i < COUNT(groups); i++)
		if (argc < 2 || str_eq(argv[1], groups[i].name)) {
			failed += groups[i].run();
			ran++;
		}
	if (ran == 0)
		fprintf(stderr, "there is no group %s\n", argv[1]);
	return ran == 0 || failed > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
