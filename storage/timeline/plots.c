/* Appending to plots. */
#include "timeline/plots.h"

enum { MAX_CACHED_SERIES = 1 << 16 }; /* for a game that puts an id in each name */

void plots_open(plot_store *store, db *file)
{
    *store = (plot_store){.file = file,
                          .points.insert =
                              "INSERT OR REPLACE INTO plot_points (series_id, level, time_ns, frame, value) VALUES",
                          .series.find = "SELECT id FROM plot_series WHERE world_id = ? AND name = ?",
                          .series.add = "INSERT INTO plot_series (world_id, name) VALUES (?, ?)"};
}

void plots_flush(plot_store *store)
{
    db_batch_flush(store->file, &store->points);
}

void plots_close(plot_store *store)
{
    db_batch_free(&store->points);
    db_interner_free(&store->series);
    map_free(&store->last_times);
}

int64_t plots_series(plot_store *store, int64_t world_id, const char *name)
{
    return DB_INTERN(store->file, &store->series, db_int(world_id), db_text(name));
}

#define IN_STRETCH(level) \
    "FROM plot_points WHERE series_id = ?1 AND level = " level " AND time_ns >= ?3 << ?4 AND time_ns < (?3 + 1) << ?4"

/* Writes the row of this level for the stretch that holds a time, from the level below. */
static void summarise(db *file, int64_t series_id, int level, int64_t time_ns)
{
    int shift = plot_level_shift(level);
    DB_RUN(file,
           "INSERT OR REPLACE INTO plot_points SELECT ?1, ?2, last_ns, NULL,"
           " (SELECT value FROM plot_points WHERE series_id = ?1 AND level = ?2 - 1 AND time_ns = last_ns), low, high"
           " FROM (SELECT max(time_ns) AS last_ns, min(coalesce(low, value)) AS low,"
           "  max(coalesce(high, value)) AS high " IN_STRETCH("?2 - 1") ") WHERE last_ns IS NOT NULL",
           db_int(series_id), db_int(level), db_int(time_ns >> shift), db_int(shift));
}

void plots_mend_levels(db *file, int64_t series_id, int64_t time_ns)
{
    for (int level = 1; level <= PLOT_LEVELS; level++) {
        int shift = plot_level_shift(level);
        DB_RUN(file, "DELETE " IN_STRETCH("?2"), db_int(series_id), db_int(level), db_int(time_ns >> shift),
               db_int(shift));
        if (sqlite3_changes(file->handle) > 0) {
            summarise(file, series_id, level, time_ns);
        }
    }
}

void plots_add(plot_store *store, int64_t series_id, int64_t time_ns, db_value frame, double value)
{
    if (store->last_times.count >= MAX_CACHED_SERIES) {
        plots_flush(store);
        map_free(&store->last_times);
    }
    int64_t last_ns;
    if (!map_get(&store->last_times, &series_id, sizeof series_id, &last_ns)) {
        last_ns = DB_NUMBER(
            store->file,
            "SELECT min(coalesce(max(time_ns), -1), 1 << 60) FROM plot_points WHERE series_id = ? AND level = 0",
            db_int(series_id));
    }
    time_ns = time_ns > last_ns ? time_ns : last_ns + 1;
    for (int level = 1; level <= PLOT_LEVELS && last_ns >= 0 && (time_ns ^ last_ns) >> plot_level_shift(level) != 0;
         level++) {
        plots_flush(store);
        summarise(store->file, series_id, level, last_ns);
    }
    DB_BATCH_ADD(store->file, &store->points, db_int(series_id), db_int(0), db_int(time_ns), frame, db_double(value));
    if (!map_put(&store->last_times, &series_id, sizeof series_id, time_ns)) {
        fail_out_of_memory(&store->file->failure);
    }
}
