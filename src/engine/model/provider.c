#include "engine/model/provider.h"

/* Those that a configuration can name. */
static const struct provider *const providers[] = {&openai_provider};

const struct provider *
provider_find(const char *protocol)
{
	for (size_t i = 0; i < COUNT(providers); i++)
		if (strcasecmp(providers[i]->protocol, protocol) == 0)
			return providers[i];
	return NULL;
}
