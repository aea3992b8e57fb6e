#include "storage/database.h"
#include "storage/platform.h"
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

enum {
    APPLICATION_ID = 0x47524654, /* "GRFT" */
    WRITER_PATIENCE_MS = 1000,
    READER_PATIENCE_MS = 20, /* readers run on the HTTP threads */
};

/* `uses` stands apart from `results` because updating a row rewrites its blob. */
static const char schema_sql[] =
    "PRAGMA auto_vacuum = INCREMENTAL;"
    "BEGIN IMMEDIATE;"
    "CREATE TABLE results (id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, entry BLOB NOT NULL);"
    "CREATE TABLE uses (result INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,"
    "  used INTEGER NOT NULL, size INTEGER NOT NULL);"
    "CREATE INDEX uses_by_time ON uses (used);"
    "CREATE TABLE aliases (alias BLOB PRIMARY KEY,"
    "  result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,"
    "  seal INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE INDEX aliases_by_result ON aliases (result);"
    "PRAGMA application_id = %d;"
    "PRAGMA user_version = %d;"
    "COMMIT";

static const char writer_settings_sql[] = "PRAGMA journal_mode = WAL;"
                                          "PRAGMA synchronous = NORMAL;"
                                          "PRAGMA journal_size_limit = 8388608;"
                                          "PRAGMA foreign_keys = ON;"
                                          "PRAGMA secure_delete = FAST";

typedef enum {
    SQL_IDENTIFY,
    SQL_TOTALS,
    SQL_FIND_BY_KEY,
    SQL_FIND_BY_ALIAS,
    SQL_ADD_RESULT,
    SQL_ADD_USE,
    SQL_ADD_ALIAS,
    SQL_MARK_USED,
    SQL_OLDEST,
    SQL_DELETE,
    SQL_COUNT,
} Query;

static const char *const queries[SQL_COUNT] = {
    [SQL_IDENTIFY] = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)"
                     " FROM pragma_application_id, pragma_user_version",
    [SQL_TOTALS] = "SELECT coalesce(sum(size), 0), count(*) FROM uses",
    [SQL_FIND_BY_KEY] = "SELECT entry FROM results WHERE key = ?",
    [SQL_FIND_BY_ALIAS] = "SELECT entry, seal FROM aliases JOIN results ON id = result"
                          " WHERE alias = ?",
    [SQL_ADD_RESULT] = "INSERT OR IGNORE INTO results (key, entry) VALUES (?, ?)",
    [SQL_ADD_USE] = "INSERT INTO uses VALUES (last_insert_rowid(), ?, ?)",
    [SQL_ADD_ALIAS] = "INSERT OR IGNORE INTO aliases SELECT ?2, id, ?3 FROM results WHERE key = ?1"
                      " AND (SELECT count(*) FROM aliases WHERE result = id) < ?4",
    [SQL_MARK_USED] = "UPDATE uses SET used = max(used, ?2)"
                      " WHERE result = (SELECT id FROM results WHERE key = ?1)",
    [SQL_OLDEST] = "SELECT result, size FROM uses ORDER BY used LIMIT 1",
    [SQL_DELETE] = "DELETE FROM results WHERE id = ?",
};

struct Database {
    sqlite3 *connection;
    sqlite3_stmt *statements[SQL_COUNT];
    DatabaseFault fault;
    char message[200];
    DatabaseTotals totals;
    DatabaseTotals committed;
};

static void fail(Database *database, DatabaseFault fault, const char *message)
{
    if (database->fault)
        return;
    database->fault = fault;
    (void)snprintf(database->message, sizeof database->message, "%s", message);
}

static bool check(Database *database, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    /* Our SQL is constant, so a plain error or a broken constraint means a damaged schema. */
    bool corrupt = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR ||
                   code == SQLITE_CONSTRAINT;
    fail(database, corrupt ? DATABASE_CORRUPT : DATABASE_FAILED,
         sqlite3_errmsg(database->connection));
    return false;
}

static void execute(Database *database, const char *sql)
{
    if (!database->fault)
        check(database, sqlite3_exec(database->connection, sql, NULL, NULL, NULL));
}

/* NULL after a fault. The caller resets the statement. */
static sqlite3_stmt *prepare(Database *database, Query query)
{
    sqlite3_stmt **statement = &database->statements[query];
    if (!database->fault && !*statement)
        check(database, sqlite3_prepare_v3(database->connection, queries[query], -1,
                                           SQLITE_PREPARE_PERSISTENT, statement, NULL));
    return database->fault ? NULL : *statement;
}

static bool next_row(Database *database, sqlite3_stmt *statement)
{
    if (!statement)
        return false;
    int code = sqlite3_step(statement);
    return check(database, code) && code == SQLITE_ROW;
}

/* Returns whether a row was changed. */
static bool run(Database *database, sqlite3_stmt *statement)
{
    next_row(database, statement);
    sqlite3_reset(statement);
    return !database->fault && sqlite3_changes(database->connection) > 0;
}

static void bind_digest(sqlite3_stmt *statement, int index, const Digest *digest)
{
    sqlite3_bind_blob(statement, index, digest, sizeof *digest, SQLITE_STATIC);
}

/* Ties an alias to its key, so that a damaged row cannot lead to another intact entry. */
static int64_t seal_of(const Digest *alias, const Digest *key)
{
    Digest pair[] = {*alias, *key};
    return (int64_t)XXH3_64bits(pair, sizeof pair);
}

/* Closing would otherwise fold a log that the owner left behind into the file. */
static void leave_untouched(Database *database)
{
    struct stat log;
    const char *path = sqlite3_filename_wal(sqlite3_db_filename(database->connection, "main"));
    if (stat(path, &log) == 0 && log.st_size > 0)
        sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

/* Returns whether the file is still empty. */
static bool identify(Database *database)
{
    bool empty = false;
    sqlite3_stmt *statement = prepare(database, SQL_IDENTIFY);
    if (next_row(database, statement)) {
        int application = sqlite3_column_int(statement, 0);
        int version = sqlite3_column_int(statement, 1);
        empty = !application && !version && !sqlite3_column_int(statement, 2);
        if (!empty && application != APPLICATION_ID)
            fail(database, DATABASE_FOREIGN, "it is another program's database");
        else if (version > DATABASE_SCHEMA)
            fail(database, DATABASE_NEWER, "it was written by a newer release of Graft");
        if (database->fault)
            leave_untouched(database);
    }
    sqlite3_reset(statement);
    return empty;
}

static void prepare_for_writing(Database *database, bool empty)
{
    if (empty) {
        char *sql = allocated(sqlite3_mprintf(schema_sql, APPLICATION_ID, DATABASE_SCHEMA));
        execute(database, sql);
        sqlite3_free(sql);
    }
    execute(database, writer_settings_sql);
    sqlite3_stmt *statement = prepare(database, SQL_TOTALS);
    if (next_row(database, statement)) {
        database->totals.bytes = (size_t)sqlite3_column_int64(statement, 0);
        database->totals.entries = (size_t)sqlite3_column_int64(statement, 1);
    }
    sqlite3_reset(statement);
}

/* Counting memory takes a lock that all connections share, at every allocation. */
static void configure_library(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

Database *database_open(const char *path, bool for_writing)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, configure_library);
    Database *database = NEW(Database);
    int flags = SQLITE_OPEN_NOMUTEX | (for_writing ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
    if (!check(database, sqlite3_open_v2(path, &database->connection, flags, NULL)))
        return database;
    sqlite3_busy_timeout(database->connection,
                         for_writing ? WRITER_PATIENCE_MS : READER_PATIENCE_MS);
    bool empty = identify(database);
    if (for_writing)
        prepare_for_writing(database, empty);
    else if (empty)
        fail(database, DATABASE_FAILED, "it is empty");
    return database;
}

void database_close(Database *database)
{
    if (!database)
        return;
    for (size_t i = 0; i < SQL_COUNT; i++)
        sqlite3_finalize(database->statements[i]);
    sqlite3_close(database->connection);
    free(database);
}

DatabaseFault database_fault(const Database *database)
{
    return database->fault;
}

const char *database_message(const Database *database)
{
    return database->message;
}

bool database_has_moved(Database *database)
{
    int moved = 0;
    sqlite3_file_control(database->connection, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

static Entry *entry_of_row(sqlite3_stmt *row, Lookup lookup, const Digest *digest)
{
    const void *block = sqlite3_column_blob(row, 0);
    Entry *entry = entry_copy(block, (size_t)sqlite3_column_bytes(row, 0));
    if (lookup == BY_KEY)
        return entry_if_keyed(entry, digest);
    if (entry && sqlite3_column_int64(row, 1) == seal_of(digest, &entry->content.key))
        return entry;
    entry_release(entry);
    return NULL;
}

Entry *database_find(Database *database, Lookup lookup, const Digest *digest)
{
    database->fault = DATABASE_OK;
    sqlite3_stmt *statement =
        prepare(database, lookup == BY_KEY ? SQL_FIND_BY_KEY : SQL_FIND_BY_ALIAS);
    if (!statement)
        return NULL;
    bind_digest(statement, 1, digest);
    Entry *entry = NULL;
    if (next_row(database, statement)) {
        entry = entry_of_row(statement, lookup, digest);
        if (!entry)
            fail(database, DATABASE_CORRUPT, "a stored result is damaged");
    }
    sqlite3_reset(statement);
    return entry;
}

void database_begin(Database *database)
{
    database->fault = DATABASE_OK;
    database->totals.additions = database->totals.evictions = 0;
    database->committed = database->totals;
    execute(database, "BEGIN IMMEDIATE");
}

void database_put(Database *database, const Entry *entry, int64_t used)
{
    sqlite3_stmt *add_result = prepare(database, SQL_ADD_RESULT);
    sqlite3_stmt *add_use = prepare(database, SQL_ADD_USE);
    if (!add_use)
        return;
    bind_digest(add_result, 1, &entry->content.key);
    sqlite3_bind_blob64(add_result, 2, entry->block, entry->size, SQLITE_STATIC);
    if (!run(database, add_result)) {
        database_mark_used(database, &entry->content.key, used);
        return;
    }
    size_t size = entry->size + ENTRY_OVERHEAD;
    sqlite3_bind_int64(add_use, 1, used);
    sqlite3_bind_int64(add_use, 2, (int64_t)size);
    run(database, add_use);
    database->totals.bytes += size;
    database->totals.entries++;
    database->totals.additions++;
}

void database_add_alias(Database *database, const Digest *key, const Digest *alias)
{
    sqlite3_stmt *statement = prepare(database, SQL_ADD_ALIAS);
    if (!statement)
        return;
    bind_digest(statement, 1, key);
    bind_digest(statement, 2, alias);
    sqlite3_bind_int64(statement, 3, seal_of(alias, key));
    sqlite3_bind_int(statement, 4, ALIASES_PER_ENTRY);
    run(database, statement);
}

void database_mark_used(Database *database, const Digest *key, int64_t used)
{
    sqlite3_stmt *statement = prepare(database, SQL_MARK_USED);
    if (!statement)
        return;
    bind_digest(statement, 1, key);
    sqlite3_bind_int64(statement, 2, used);
    run(database, statement);
}

static void evict_oldest(Database *database)
{
    sqlite3_stmt *delete = prepare(database, SQL_DELETE);
    sqlite3_stmt *oldest = prepare(database, SQL_OLDEST);
    bool found = next_row(database, oldest);
    if (found) {
        sqlite3_bind_int64(delete, 1, sqlite3_column_int64(oldest, 0));
        database->totals.bytes -= (size_t)sqlite3_column_int64(oldest, 1);
        database->totals.entries--;
        database->totals.evictions++;
    }
    sqlite3_reset(oldest);
    if (!found || !run(database, delete))
        fail(database, DATABASE_CORRUPT, "its tables disagree");
}

void database_evict(Database *database, size_t capacity)
{
    size_t before = database->totals.bytes;
    while (!database->fault && database->totals.bytes > capacity)
        evict_oldest(database);
    /* Free pages are soon used again, unless the limit has just been lowered. */
    if (before - database->totals.bytes > capacity / 4)
        execute(database, "PRAGMA incremental_vacuum");
}

bool database_commit(Database *database)
{
    execute(database, "COMMIT");
    if (!database->fault)
        return true;
    sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
    /* A log that cannot grow is written from its start again once it is folded into the file. */
    if (database->fault == DATABASE_FAILED)
        sqlite3_wal_checkpoint(database->connection, NULL);
    database->totals = database->committed;
    return false;
}

DatabaseTotals database_totals(const Database *database)
{
    return database->totals;
}
