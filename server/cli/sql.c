/* porthole sql: one read-only statement on a session file or a folder of them, as a table or as JSON. */
#include "storage/sql/sql.h"

#include "server/cli/folders.h"
#include "server/features/playtests/folder_tables.h"
#include "storage/base/text.h"

enum { MEASURED_ROWS = 1000, MAX_COLUMN_WIDTH = 80, COLUMN_GAP = 2 };

static bool print_json_row(cJSON *row, void *user)
{
    size_t *count = user;
    putchar(*count == 0 ? '[' : ',');
    (*count)++;
    cli_print_json(row);
    cJSON_Delete(row);
    return !ferror(stdout);
}

/* Columns are as wide as the first rows need, so that any number of rows can be printed as they come. */
typedef struct table {
    cJSON *first_rows;
    size_t row_count;
    ARRAY_OF(size_t) widths;
} table;

/* Counts the bytes that do not continue a UTF-8 sequence. */
static size_t characters_in(const char *text)
{
    size_t count = 0;
    for (; *text != '\0'; text++) {
        count += (*text & 0xC0) != 0x80;
    }
    return count;
}

static const char *cell_text(const cJSON *cell, bool is_header)
{
    return is_header ? cell->string : text_or(cell->valuestring, "NULL");
}

static void measure(table *self, const cJSON *row, bool is_header)
{
    size_t column = 0;
    for (const cJSON *cell = row->child; cell != NULL && ARRAY_RESERVE(&self->widths, column + 1);
         cell = cell->next, column++) {
        size_t width = characters_in(cell_text(cell, is_header));
        if (width > MAX_COLUMN_WIDTH) {
            width = MAX_COLUMN_WIDTH;
        }
        if (width > self->widths.items[column]) {
            self->widths.items[column] = width;
        }
    }
}

static void print_line(const table *self, const cJSON *row, bool is_header)
{
    size_t column = 0;
    for (const cJSON *cell = row->child; cell != NULL && column < self->widths.capacity; cell = cell->next, column++) {
        const char *text = cell_text(cell, is_header);
        cli_print(stdout, "%s", text);
        if (cell->next != NULL) {
            int missing = (int)self->widths.items[column] - (int)characters_in(text);
            printf("%*s", COLUMN_GAP + (missing > 0 ? missing : 0), "");
        }
    }
    putchar('\n');
}

/* Prints the header and the rows that were held back for measuring. A second call does nothing. */
static void print_first_rows(table *self)
{
    const cJSON *row;
    cJSON_ArrayForEach (row, self->first_rows) {
        if (row == self->first_rows->child) {
            measure(self, row, true);
            print_line(self, row, true);
        }
        print_line(self, row, false);
    }
    cJSON_Delete(self->first_rows);
    self->first_rows = NULL;
}

static bool print_table_row(cJSON *row, void *user)
{
    table *self = user;
    if (row != NULL && self->row_count++ < MEASURED_ROWS) {
        measure(self, row, false);
        json_push(self->first_rows, row);
    } else if (row != NULL) {
        print_first_rows(self);
        print_line(self, row, false);
        cJSON_Delete(row);
    }
    return !ferror(stdout);
}

static void print_result(cli_input *input, db *file)
{
    if (cli_flag(input, "json")) {
        size_t count = 0;
        cJSON_Delete(sql_run(file, input->operands[1], print_json_row, &count));
        /* After a failure the array stays open, so that no reader takes it for the whole result. */
        if (db_ok(file)) {
            puts(count == 0 ? "[]" : "]");
        }
    } else {
        table printed = {.first_rows = cJSON_CreateArray()};
        cJSON_Delete(sql_run(file, input->operands[1], print_table_row, &printed));
        print_first_rows(&printed);
        ARRAY_FREE(&printed.widths);
    }
}

/* SQLite's progress handler. A result other than 0 interrupts the running statement. */
static int is_past(void *until_ns)
{
    return os_is_interrupted() || os_monotonic_ns() > *(const int64_t *)until_ns;
}

static void run_on_folder(cli_input *input, int64_t seconds)
{
    folder_index index;
    folder_tables tables = {0};
    bool is_open =
        cli_index_folder(&index, input->operands[0], &input->why) && folder_tables_open(&tables, &index, &input->why);
    folder_index_close(&index, &input->why);
    if (is_open && !has_failed(&input->why)) {
        int64_t until_ns = seconds > 0 ? os_monotonic_ns() + seconds * NS_PER_S : INT64_MAX;
        tables.file->should_stop = is_past;
        tables.file->owner = &until_ns;
        sqlite3_progress_handler(tables.file->handle, 100, is_past, &until_ns);
        print_result(input, tables.file);
        if (os_is_interrupted()) {
            fail_with(&input->why, FAILURE_BUSY, "interrupted");
        }
        fail_as(&input->why, &tables.file->failure);
        fflush(stdout);
        const cJSON *warning;
        cJSON_ArrayForEach (warning, tables.warnings) {
            cli_print(stderr, "porthole: warning: %s\n", warning->valuestring);
        }
    }
    folder_tables_close(&tables);
}

static int run(cli_input *input)
{
    bool is_folder = cli_is_folder(input->operands[0]);
    int64_t seconds;
    if (!text_to_i64(json_get_text(input->options, "time-limit", is_folder ? "0" : "10"), &seconds) || seconds < 0 ||
        seconds > INT32_MAX) {
        return fail_with(&input->why, FAILURE_INVALID, "--time-limit must be a whole number of seconds");
    }
    if (is_folder) {
        run_on_folder(input, seconds);
        return 0;
    }
    api *files = cli_open_files(input, input->operands, 1);
    api_connection *connection = cli_connect(input, files, 0);
    if (connection != NULL) {
        if (seconds > 0) {
            source_set_time_limit(connection->file, seconds * NS_PER_S);
        }
        print_result(input, connection->file);
        source_disconnect(files->sources[0], connection, &input->why);
    }
    if (!has_failed(&input->why)) {
        /* The warnings come last, so that a long result does not scroll them off the screen. */
        fflush(stdout);
        cli_warn_of_losses(files, &input->why);
    }
    api_destroy(files);
    return 0;
}

const cli_command sql_command = {
    "sql",
    "FILE|FOLDER QUERY",
    "Run one read-only SQL statement on a session, or on all of a folder",
    2,
    2,
    CLI_OPTIONS({.name = "json", .help = "print an array with one object for each row"},
                {.name = "time-limit",
                 .value = "SECONDS",
                 .help = "stop the query after this long; 0 for never (default 10, and 0 for a folder)"}),
    run,
};
