/* Users' SQL: the checks before it is compiled, and that what they let through compiles in little memory and time. */
#include "server/api/sources.h"
#include "storage/sql/sql.h"
#include "support/fuzz.h"

#define TIME_LIMIT_NS (100 * NS_PER_MS)

static api *files;

static bool drop_row(cJSON *row, void *unused)
{
    (void)unused;
    cJSON_Delete(row);
    return true;
}

static bool run(const char *sql)
{
    failure why = {0};
    api_connection *connection = source_connect(files, files->sources[0], &why);
    fuzz_require(connection != NULL, why.message);
    source_set_time_limit(connection->file, TIME_LIMIT_NS);
    cJSON_Delete(sql_run(connection->file, sql, drop_row, NULL));
    source_disconnect(files->sources[0], connection, &why);
    fuzz_require(why.kind != FAILURE_SYSTEM, why.message);
    return !has_failed(&why);
}

void fuzz_set_up(void)
{
    failure why = {0};
    files = api_create(false);
    fuzz_require(api_add_file(files, fuzz_record_scene(0, NULL), &why), why.message);
    /* If the checks of the file alone used the time up, no input would be looked at. */
    for (int tries = 1; !run("SELECT count(*) FROM events"); tries++) {
        fuzz_require(tries < 10, "a plain query to finish within the time limit");
    }
    fuzz_seed_text(
        "WITH a(x) AS (SELECT seq + seq FROM events), \"b\" AS NOT MATERIALIZED (SELECT x + [x] 'x', * FROM a"
        " JOIN (main.spans, a c) ON 1 IN a) SELECT (SELECT x FROM b) FROM b GROUP BY 1, (1) -- end");
    fuzz_seed_text("WITH RECURSIVE n(i) AS (VALUES (1), (2) UNION ALL SELECT i + 1 FROM n) SELECT sum(i) OVER w,"
                   " CASE i + i + i WHEN :a(b) THEN ?1 END FROM n WHERE i BETWEEN 1 AND 2 WINDOW w AS (ORDER BY i);");
    fuzz_seed_text("SELECT printf('%*.*f %%%c', 9, 2, new, 'c'), json_group_object(field, json_array(old)), /* c */"
                   " stage LIKE 'M%' ESCAPE '!', trim(field, x'41') FROM writes EXCEPT SELECT 1, 2, 3, 4 ORDER BY 1");
    fuzz_seed_text("EXPLAIN QUERY PLAN SELECT json_group_array(value) FROM shapes, json_each(shape)");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    buffer text = {0};
    buffer_append(&text, data, size);
    run(buffer_text(&text));
    buffer_free(&text);
    return 0;
}
