/* How many things and problems each world has, for each page. */
#include "query/query.h"

static const char *const statements[] = {
    "SELECT world_id, 'reports' AS topic, count(*) AS count, sum(result = 'warning') AS warnings,"
    " sum(result = 'failure') AS errors FROM report_heads WHERE published_ns IS NOT NULL AND listed(?, world_id)"
    " GROUP BY world_id",
    "SELECT world_id, 'snapshots' AS topic, count(*) AS count, sum(warnings) AS warnings, sum(errors) AS errors"
    " FROM providers WHERE removed_ns IS NULL AND listed(?, world_id) GROUP BY world_id",
};

/* The sources come sorted by world. */
static void add_event_totals(cJSON *totals, const cJSON *sources)
{
    static const char *const counters[] = {"count", "warnings", "errors"};
    cJSON *total = NULL;
    const cJSON *source;
    cJSON_ArrayForEach (source, sources) {
        int64_t world_id = json_get_int(source, "world_id", 0);
        if (json_get_int(total, "world_id", -1) != world_id) {
            total = json_push(totals, cJSON_CreateObject());
            json_add(total, "world_id", json_int(world_id));
            json_add(total, "topic", json_text("events"));
        }
        for (size_t i = 0; i < COUNT_OF(counters); i++) {
            json_set(total, counters[i],
                     json_int(json_get_int(total, counters[i], 0) + json_get_int(source, counters[i], 0)));
        }
    }
}

cJSON *query_totals(db *file, const cJSON *arguments)
{
    cJSON *totals = cJSON_CreateArray();
    cJSON *sources = query_sources(file, arguments);
    add_event_totals(totals, json_get(sources, "sources"));
    cJSON_Delete(sources);
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        for (sqlite3_stmt *row = DB_QUERY(file, statements[i], argument_list(arguments, "world"));
             db_next(file, row);) {
            json_push(totals, db_row(row));
        }
    }
    /* The log belongs to no world, and so counts whichever are asked for. */
    json_push(totals, DB_OBJECT(file, "SELECT * FROM (SELECT NULL AS world_id, 'logs' AS topic, sum(count) AS count,"
                                      " sum(warnings) AS warnings, sum(errors) AS errors FROM log_channels)"
                                      " WHERE count > 0"));
    return list_reply("totals", totals);
}
