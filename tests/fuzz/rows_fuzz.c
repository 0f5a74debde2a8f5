/* Any values in the rows of styles, stacks, samples, catches and zone sites, under the queries that read them. Changing
 * a file's bytes seldom gets this far. An input is the question's index, and then for each change an edit_head and the
 * value's bytes. */
#include "storage/features/playtests/session_summary.h"
#include "storage/session/session.h"
#include "support/fuzz.h"

enum { MAX_EDITS = 4, STATEMENT_BYTES = 256 };

typedef struct edit_head {
    uint8_t column;
    uint8_t row;
    uint8_t type; /* 0 is NULL, and the next are SQLITE_INTEGER, SQLITE_FLOAT, SQLITE_TEXT and SQLITE_BLOB. */
    uint8_t size;
} edit_head;

typedef struct editable_column {
    const char *table;
    char update[STATEMENT_BYTES];
} editable_column;

static const char *const tables[] = {"trace_styles", "trace_fields",  "stack_modules",   "stack_places",
                                     "stack_lines",  "stack_nodes",   "stack_functions", "stack_faults",
                                     "log_stacks",   "event_stacks",  "sample_points",   "sample_notes",
                                     "catches",      "caught_writes", "zone_sites",      "zone_tracks"};
static const char *const questions[] = {"/tracked?world=server&sort=x&where=chase",
                                        "/positions?world=server",
                                        "/why?world=server&object=10&field=x",
                                        "/diff?a=server&b=server&frame_offset=1",
                                        "SELECT old_text, new_text FROM writes",
                                        "/stacks/2",
                                        "/modules",
                                        "/problems",
                                        "/samples/functions",
                                        "SELECT * FROM samples JOIN sample_frames USING (stack_id)",
                                        "SELECT * FROM error_frames",
                                        "/catches",
                                        "/catches/1",
                                        "/caught-writes?catch=1",
                                        "/profile/statistics?world=server",
                                        "/profile/slow-frame?world=server",
                                        "/profile/flame",
                                        NULL};
static ARRAY_OF(editable_column) columns;
static db *writer;
static api *files;

static void run_on_table(const char *format, const char *table)
{
    buffer sql = {0};
    for (const char *at = format; *at != '\0'; at++) {
        buffer_append(&sql, *at == '@' ? table : at, *at == '@' ? strlen(table) : 1);
    }
    fuzz_require(db_script(writer, buffer_text(&sql)), writer->failure.message);
    fuzz_require(sqlite3_changes(writer->handle) > 0, "the scene to fill each table");
    buffer_free(&sql);
}

static void restore(const char *table)
{
    run_on_table("DELETE FROM @; INSERT INTO @ SELECT * FROM original_@", table);
}

static void add_columns(const char *table)
{
    for (sqlite3_stmt *row = DB_QUERY(writer, "SELECT name FROM pragma_table_info(?)", db_text(table));
         db_next(writer, row);) {
        const char *name = db_column_text(row, 0);
        editable_column it = {.table = table};
        snprintf(it.update, sizeof it.update,
                 "UPDATE OR IGNORE %s SET %s = ? WHERE %s IS (SELECT %s FROM %s LIMIT 1 OFFSET ?)", table, name, name,
                 name, table);
        fuzz_require(ARRAY_PUSH(&columns, it), "memory");
    }
}

void fuzz_set_up(void)
{
    failure why = {0};
    const char *path = fuzz_record_scene(0, NULL);
    files = api_create(false);
    writer = api_add_file(files, path, &why) ? session_open_to_write(path, &why) : NULL;
    fuzz_require(writer != NULL && db_script(writer, "PRAGMA journal_mode = MEMORY"), why.message);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        run_on_table("CREATE TEMP TABLE original_@ AS SELECT * FROM @; UPDATE original_@ SET rowid = rowid", tables[i]);
        add_columns(tables[i]);
    }
    for (size_t i = 0; questions[i] != NULL; i++) {
        fuzz_require(fuzz_ask(files, questions, i), questions[i]);
    }
    for (size_t i = 0; i < columns.count; i++) {
        const uint8_t seed[] = {(uint8_t)i, (uint8_t)i, 0,    SQLITE_INTEGER, 8,    0xFF, 0xFF,
                                0xFF,       0xFF,       0xFF, 0xFF,           0xFF, 0x7F};
        fuzz_seed(seed, sizeof seed);
    }
}

/* Returns the table. SQLite may refuse the value, as it does text for a row's id. */
static const char *edit(bytes *input)
{
    edit_head head;
    bytes_read(input, &head, sizeof head);
    char data[UINT8_MAX + 1] = {0};
    bytes_read(input, data, head.size < input->left ? head.size : input->left);
    int64_t integer;
    double real;
    memcpy(&integer, data, sizeof integer);
    memcpy(&real, data, sizeof real);
    const db_value values[] = {db_null(), db_int(integer), db_double(real), db_text(data), db_blob(data, head.size)};
    const editable_column *column = &columns.items[head.column % columns.count];
    DB_RUN(writer, column->update, values[head.type % COUNT_OF(values)], db_int(head.row % 8));
    writer->failure = (failure){0};
    return column->table;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bytes input = bytes_of(data, size);
    uint8_t choice = bytes_u8(&input) % COUNT_OF(questions);
    const char *edited[MAX_EDITS];
    size_t count = 0;
    while (count < MAX_EDITS && input.left > sizeof(edit_head)) {
        edited[count++] = edit(&input);
    }
    if (questions[choice] != NULL) {
        fuzz_ask(files, questions, choice);
    } else {
        cJSON_Delete(session_summary(writer));
        writer->failure = (failure){0};
    }
    while (count > 0) {
        restore(edited[--count]);
    }
    return 0;
}
