/*
 * The tour: a provider that plays data/demo/script.json, in a scratch folder.
 */
#ifndef ENGINE_MODEL_DEMO_H
#define ENGINE_MODEL_DEMO_H

#include "base/message.h"

/* Makes the folder under TMPDIR, with the tour's files in it, and returns its path; or NULL. */
char *demo_make_folder(const struct strv *env, struct message *why);

#endif
