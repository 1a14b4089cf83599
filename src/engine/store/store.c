#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

#include "base/text.h"
#include "engine/store/schema.h"
#include "engine/store/store.h"

enum { BUSY_MS = 10000, TITLE_MAX = 80 };

enum statement {
	BEGIN,
	COMMIT,
	TOUCH,
	INSERT,
	FIRST,
	FINAL,
	LAST,
	LAST_SEQ,
	SESSIONS,
	DELETE,
	TRUST,
	TRUSTED,
	STATEMENTS
};

#define EVENTS_WHERE \
	"FROM events WHERE session = ?1 AND seq > ?2 AND (?3 = '' OR instr(?3, ' ' || type || ' '))"

static const char *const statements[STATEMENTS] = {
	[BEGIN] = "BEGIN IMMEDIATE",
	[COMMIT] = "COMMIT",
	[TOUCH] = "INSERT INTO sessions VALUES (?1, ?2, ?3, coalesce(?4, 'idle'), ?5, ?5)"
		  " ON CONFLICT (id) DO UPDATE SET state = coalesce(?4, state),"
		  " title = CASE title WHEN '' THEN ?3 ELSE title END,"
		  " updated = CASE ?3 WHEN '' THEN updated ELSE ?5 END",
	[INSERT] = "INSERT INTO events VALUES (?, ?, ?, ?)",
	[FIRST] = "SELECT body " EVENTS_WHERE " ORDER BY seq LIMIT ?4",
	[FINAL] = "SELECT body " EVENTS_WHERE " ORDER BY seq DESC LIMIT ?4",
	[LAST] =
		"SELECT body FROM events INDEXED BY events_by_type WHERE session = ? AND type = ? ORDER BY seq DESC LIMIT 1",
	[LAST_SEQ] = "SELECT max(seq) FROM events WHERE session = ?",
	[SESSIONS] = "SELECT id, title, dir, state, updated FROM sessions"
		     " WHERE (?1 IS NULL OR instr(id, lower(?1)) = 1) AND (?2 IS NULL OR dir = ?2)"
		     " AND (NOT ?3 OR state IN ('running', 'waiting')) AND (NOT ?4 OR updated < ?4)"
		     " ORDER BY updated DESC LIMIT ?5",
	[DELETE] = "DELETE FROM sessions WHERE id = ?",
	[TRUST] = "REPLACE INTO trust VALUES (?, ?)",
	[TRUSTED] = "SELECT 1 FROM trust WHERE path = ? AND content = ?",
};

struct store {
	pthread_mutex_t mutex;
	sqlite3 *db;
	sqlite3_stmt *prepared[STATEMENTS];
	bool sync_input;
};

/* Returns whether it wants more rows. */
typedef bool row_fn(sqlite3_stmt *row, void *context);

/* Runs a statement with the mutex held. Each letter of `types` binds a string or an int64_t. */
static bool
run(struct store *store, enum statement which, row_fn *each, void *context, struct message *why,
    const char *types, ...)
{
	sqlite3_stmt **statement = &store->prepared[which];
	va_list ap;
	int code;

	if (*statement == NULL &&
	    sqlite3_prepare_v2(store->db, statements[which], -1, statement, NULL) != SQLITE_OK)
		return schema_error(store->db, why);
	va_start(ap, types);
	for (int i = 0; types[i] != '\0'; i++)
		if (types[i] == 's')
			sqlite3_bind_text(*statement, i + 1, va_arg(ap, const char *), -1,
			                  SQLITE_STATIC);
		else
			sqlite3_bind_int64(*statement, i + 1, va_arg(ap, int64_t));
	va_end(ap);
	while ((code = sqlite3_step(*statement)) == SQLITE_ROW && each != NULL)
		if (!each(*statement, context)) {
			code = SQLITE_DONE;
			break;
		}
	if (code != SQLITE_DONE)
		schema_error(store->db, why);
	sqlite3_reset(*statement);
	sqlite3_clear_bindings(*statement);
	return code == SQLITE_DONE;
}

#define LOCKED(store, call) (pthread_mutex_lock(&(store)->mutex), unlock_with(store, call))

static bool
unlock_with(struct store *store, bool result)
{
	pthread_mutex_unlock(&store->mutex);
	return result;
}

static bool
configure(struct store *store, bool shared, struct message *why)
{
	const char *sql =
		shared ? "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL;"
		       : "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
			 "PRAGMA wal_autocheckpoint = 250; PRAGMA journal_size_limit = 4194304;";
	int code, tries = BUSY_MS / 10;

	/* Changing the journal mode does not wait for other engines by itself. */
	while ((code = sqlite3_exec(store->db, sql, NULL, NULL, NULL)) == SQLITE_BUSY &&
	       tries-- > 0)
		sqlite3_sleep(10);
	if (code == SQLITE_OK)
		code = sqlite3_exec(store->db, "PRAGMA foreign_keys = ON; PRAGMA cache_size = -512",
		                    NULL, NULL, NULL);
	/* A checkpoint at every exit would cost a one-line `tiller -p` more than all its work. */
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	return code == SQLITE_OK || schema_error(store->db, why);
}

struct store *
store_open(const char *path, struct store_options options, struct message *why)
{
	struct store *store = xcalloc(1, sizeof *store);
	int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;

	pthread_mutex_init(&store->mutex, NULL);
	store->sync_input = options.durable && !options.shared;
	mknod(path, S_IFREG | 0600, 0); /* SQLite would make it readable to all */
	if (sqlite3_open_v2(path, &store->db, flags, NULL) != SQLITE_OK)
		message_set(why, N_("cannot use the database %s: %s"), path,
		            sqlite3_errmsg(store->db));
	else if (sqlite3_busy_timeout(store->db, BUSY_MS) == SQLITE_OK &&
	         schema_check(store->db, why) && configure(store, options.shared, why) &&
	         schema_migrate(store->db, why))
		return store;
	store_close(store);
	return NULL;
}

void
store_close(struct store *store)
{
	if (store == NULL)
		return;
	for (int i = 0; i < STATEMENTS; i++)
		sqlite3_finalize(store->prepared[i]);
	sqlite3_close(store->db);
	pthread_mutex_destroy(&store->mutex);
	free(store);
}

/* The sessions table is an index over the log: the first words, the last state, the last input. */
static bool
insert(struct store *store, const char *session, const char *dir, const struct event *event,
       const char *line, struct message *why)
{
	bool ok = true;

	if (event->seq == 1 || event->type == EVENT_USER || event->type == EVENT_STATE) {
		char *title = text_summary(event->type == EVENT_USER ? event->text : "", TITLE_MAX);

		ok = run(store, TOUCH, NULL, NULL, why, "ssssi", session, dir, title,
		         str_or(session_state_names[event->state], NULL), event->time);
		free(title);
	}
	return ok && run(store, INSERT, NULL, NULL, why, "siss", session, event->seq,
	                 event_type_names[event->type], line);
}

bool
store_append(struct store *store, const char *session, const char *dir, const struct event *events,
             const struct strv *lines, struct message *why)
{
	bool sync = false, ok;

	for (size_t i = 0; i < lines->len; i++)
		sync |= store->sync_input &&
		        (events[i].type == EVENT_USER || events[i].outcome == OUTCOME_STAGED);
	pthread_mutex_lock(&store->mutex);
	if (sync)
		sqlite3_exec(store->db, "PRAGMA synchronous = FULL", NULL, NULL, NULL);
	ok = run(store, BEGIN, NULL, NULL, why, "");
	for (size_t i = 0; ok && i < lines->len; i++)
		ok = insert(store, session, dir, &events[i], lines->items[i], why);
	if (!(ok = ok && run(store, COMMIT, NULL, NULL, why, "")))
		sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
	if (sync)
		sqlite3_exec(store->db, "PRAGMA synchronous = NORMAL", NULL, NULL, NULL);
	return unlock_with(store, ok);
}

static char *
column(sqlite3_stmt *row, int index)
{
	return xstrdup(str_or((const char *)sqlite3_column_text(row, index), ""));
}

struct gathering {
	struct strv lines;
	size_t bytes, budget;
};

static bool
take_line(sqlite3_stmt *row, void *context)
{
	struct gathering *g = context;

	strv_take(&g->lines, column(row, 0));
	g->bytes += (size_t)sqlite3_column_bytes(row, 0);
	return g->budget == 0 || g->bytes < g->budget;
}

static bool
take_number(sqlite3_stmt *row, void *number)
{
	*(int64_t *)number = sqlite3_column_int64(row, 0);
	return true;
}

static bool
take_session(sqlite3_stmt *row, void *sessions)
{
	int state = str_index(session_state_names, (const char *)sqlite3_column_text(row, 3));

	*VEC_PUSH((session_list *)sessions) = (struct session_info){
		.id = column(row, 0),
		.title = column(row, 1),
		.dir = column(row, 2),
		.state = state > 0 ? (enum session_state)state : SESSION_IDLE,
		.updated = sqlite3_column_int64(row, 4),
	};
	return true;
}

bool
store_lines(struct store *store, const char *session, struct store_query query, struct strv *lines,
            struct message *why)
{
	struct gathering found = {.budget = query.bytes};
	struct buf types = {0};
	bool ok;

	for (int type = 0; event_type_names[type] != NULL; type++)
		if (query.types & EVENT_BIT(type))
			buf_addf(&types, " %s ", event_type_names[type]);
	ok = LOCKED(store,
	            run(store, query.from_end ? FINAL : FIRST, take_line, &found, why, "sisi",
	                session, query.after, buf_str(&types), query.limit > 0 ? query.limit : -1));
	for (size_t i = 0; i < found.lines.len; i++)
		strv_take(lines, found.lines.items[query.from_end ? found.lines.len - 1 - i : i]);
	VEC_FREE(&found.lines);
	buf_free(&types);
	return ok;
}

static bool
parse(const char *session, const char *line, struct event *event, struct message *why)
{
	char *cause;

	if (record_parse(&event_schema, event, line, strlen(line), why))
		return true;
	cause = message_english(why);
	message_set(why, N_("an event of session %s cannot be read: %s"), session, cause);
	free(cause);
	return false;
}

bool
store_events(struct store *store, const char *session, struct store_query query, event_list *events,
             struct message *why)
{
	struct strv lines = {0};
	bool ok = store_lines(store, session, query, &lines, why);

	for (size_t i = 0; ok && i < lines.len; i++)
		ok = parse(session, lines.items[i], VEC_PUSH(events), why);
	strv_free(&lines);
	return ok;
}

bool
store_last(struct store *store, const char *session, enum event_type type, struct event *event,
           struct message *why)
{
	struct gathering found = {0};
	bool ok = LOCKED(store, run(store, LAST, take_line, &found, why, "ss", session,
	                            event_type_names[type]));

	ok = ok && (found.lines.len == 0 || parse(session, found.lines.items[0], event, why));
	strv_free(&found.lines);
	return ok;
}

bool
store_last_seq(struct store *store, const char *session, int64_t *seq, struct message *why)
{
	return LOCKED(store, run(store, LAST_SEQ, take_number, seq, why, "s", session));
}

bool
store_sessions(struct store *store, struct store_filter filter, session_list *sessions,
               struct message *why)
{
	return LOCKED(store, run(store, SESSIONS, take_session, sessions, why, "ssiii",
	                         filter.prefix, filter.dir, (int64_t)filter.busy, filter.before,
	                         filter.limit > 0 ? filter.limit : -1));
}

bool
store_delete(struct store *store, const char *session, struct message *why)
{
	return LOCKED(store, run(store, DELETE, NULL, NULL, why, "s", session));
}

bool
store_trust(struct store *store, const char *path, const char *content, struct message *why)
{
	return LOCKED(store, run(store, TRUST, NULL, NULL, why, "ss", path, content));
}

bool
store_is_trusted(struct store *store, const char *path, const char *content)
{
	struct message ignored = {0};
	int64_t found = 0;

	LOCKED(store, run(store, TRUSTED, take_number, &found, &ignored, "ss", path, content));
	message_free(&ignored);
	return found != 0;
}
