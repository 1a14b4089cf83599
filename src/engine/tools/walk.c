#include <dirent.h>
#include <sys/stat.h>

#include "base/path.h"
#include "engine/tools/walk.h"

#define NAMED_MAX 10

void
walk_pass_over(struct walk *walk, const char *shown)
{
	if (walk->passed_over.len <= NAMED_MAX)
		strv_add(&walk->passed_over, walk->passed_over.len < NAMED_MAX ? shown : "...");
}

static const char *
shown_path(const struct walk *walk, const char *path)
{
	return str_or(path_within(walk->use->config->policy.workspace, path), path);
}

/* A link may lead out of what was granted, so it is judged like a read of its own. */
static bool
may_read(struct walk *walk, const char *path, bool link)
{
	const struct policy *policy = &walk->use->config->policy;
	struct message reason = {0};
	enum verdict verdict =
		link ? policy_judge(policy, walk->use->tool->name, ACCESS_READ, path, &reason)
		     : policy_judge_found(policy, walk->use->tool->name, path);

	message_free(&reason);
	return verdict <= (link ? VERDICT_ALLOW : walk->granted);
}

static void
offer(struct walk *walk, const char *path, bool link)
{
	const char *below =
		strlen(path) > walk->root_len ? path + walk->root_len + 1 : path_name(path);

	if (walk->filter != NULL && !pattern_matches(walk->filter, below) &&
	    !pattern_matches(walk->filter, shown_path(walk, path)) &&
	    !(*walk->glob == '/' && pattern_matches(walk->filter, path)))
		return;
	if (may_read(walk, path, link))
		walk->visit(walk, path, shown_path(walk, path));
	else
		walk->withheld++;
}

static void
descend(struct walk *walk, const char *dir)
{
	DIR *listing = opendir(str_or(dir, "/"));
	const struct dirent *entry;
	struct strv paths = {0};
	struct stat st;

	if (listing == NULL) {
		walk_pass_over(walk, shown_path(walk, dir));
		return;
	}
	while ((entry = readdir(listing)) != NULL)
		if (!str_listed(". .. .git", entry->d_name))
			strv_take(&paths, xasprintf("%s/%s", dir, entry->d_name));
	closedir(listing);
	strv_sort(&paths);
	for (size_t i = 0; i < paths.len && !walk->enough && !flag_raised(walk->use->stop); i++) {
		if (lstat(paths.items[i], &st) != 0)
			continue;
		if (S_ISDIR(st.st_mode))
			descend(walk, paths.items[i]);
		else if (!path_is_directory(paths.items[i]))
			offer(walk, paths.items[i], S_ISLNK(st.st_mode));
	}
	strv_free(&paths);
}

static bool
compile_filter(struct walk *walk)
{
	const char *glob = walk->glob + (str_starts(walk->glob, "./") ? 2 : 0);
	char *text = xasprintf("%s%s", strchr(walk->glob, '/') == NULL ? "**/" : "", glob);

	walk->filter = pattern_compile(text, PATTERN_PATH, &walk->use->error);
	free(text);
	return walk->filter != NULL;
}

static void
report(struct walk *walk)
{
	struct clip *output = &walk->use->output;
	char *names = strv_join(&walk->passed_over, 0, ", ");

	if (flag_raised(walk->use->stop))
		walk->use->outcome = OUTCOME_INTERRUPTED;
	else if (walk->found == 0)
		clip_addf(output, "No matches.\n");
	if (walk->withheld > 0)
		clip_addf(output, "[%zu files left out by the permission rules]\n", walk->withheld);
	if (*names != '\0')
		clip_addf(output, "[could not be searched: %s]\n", names);
	free(names);
}

bool
walk_run(struct walk *walk, const char *path)
{
	char *absolute = tool_path(walk->use, path), *root = path_resolve(absolute);
	bool ok = access(root, F_OK) == 0 ||
	          message_set(&walk->use->error, "cannot search %s: %s", path, strerror(errno));

	if ((ok = ok && (str_empty(walk->glob) || compile_filter(walk)))) {
		/*
		 * If a rule asked about the root and the user agreed, that holds for what is in it.
		 */
		walk->granted = MIN(policy_judge_found(&walk->use->config->policy,
		                                       walk->use->tool->name, absolute),
		                    VERDICT_ASK);
		walk->root_len = str_eq(root, "/") ? 0 : strlen(root);
		if (path_is_directory(root))
			descend(walk, walk->root_len > 0 ? root : "");
		else
			offer(walk, root, false);
		report(walk);
	}
	pattern_free(walk->filter);
	strv_free(&walk->passed_over);
	free(absolute);
	free(root);
	return ok;
}
