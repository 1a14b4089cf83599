#include <langinfo.h>
#include <locale.h>

#include "base/path.h"
#include "client/i18n.h"

static const char *
wanted(const char *category)
{
	return str_or(getenv("LC_ALL"), str_or(getenv(category), str_or(getenv("LANG"), NULL)));
}

void
i18n_init(void)
{
	const char *language = wanted("LC_MESSAGES");
	char *dir = path_own("po", LOCALEDIR, ".");

	if (wanted("LC_CTYPE") == NULL || setlocale(LC_CTYPE, "") == NULL)
		setlocale(LC_CTYPE, "C.UTF-8");
	/* gettext heeds LANGUAGE in any locale but plain C. */
	if (language == NULL || setlocale(LC_MESSAGES, "") == NULL) {
		setlocale(LC_MESSAGES, "C.UTF-8");
		if (language != NULL)
			setenv("LANGUAGE", language, 0);
	}
	bindtextdomain(PACKAGE, str_or(getenv("TEXTDOMAINDIR"), dir));
	bind_textdomain_codeset(PACKAGE, "UTF-8");
	textdomain(PACKAGE);
	free(dir);
}

bool
i18n_is_utf8(void)
{
	return str_eq(nl_langinfo(CODESET), "UTF-8");
}

void
i18n_add(struct buf *out, const struct message *message)
{
	if (!str_empty(message->id))
		message_format(out, gettext(message->id), message);
}
