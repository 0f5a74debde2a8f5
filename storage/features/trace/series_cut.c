/* Deleting the start or the end of each series, and mending the block that the cut runs through. */
#include "storage/features/trace/series_cut.h"

#include "storage/features/trace/series_blocks.h"
#include "storage/features/trace/trace_walk.h"

#define IN_SERIES "WHERE field_id = ?1 AND bucket = ?2"

/* What stays of a cut series may reach back by a quarter of the steps that are kept. */
enum { SLACK_DIVISOR = 4 };

/* Where one world is cut. */
typedef struct world_cut {
    block_store *store;
    int64_t step;
    int64_t slack; /* How many steps before `step` may stay, which no reader shows. */
} world_cut;

typedef void series_cutter(const world_cut *cut, series_scanner *scanner);

/* Returns the description of the block that the scanner is in, without its runs. */
static trace_block block_of(const series_scanner *scanner)
{
    trace_block block = {scanner->field_id, scanner->bucket, .after_step = scanner->block_after_step};
    db *file = scanner->reader->file;
    sqlite3_stmt *row =
        DB_QUERY(file, "SELECT last_step, is_key, has_nan FROM trace_blocks WHERE id = ?", db_int(scanner->block_id));
    if (db_next(file, row)) {
        block.last_step = sqlite3_column_int64(row, 0);
        block.is_key = sqlite3_column_int(row, 1);
        block.has_nan = sqlite3_column_int(row, 2);
    }
    sqlite3_reset(row);
    return block;
}

/* Deletes a series' writes before `step`, and starts what is left with a new keyframe. That has every slot and slope as
 * they were, so the runs after it need no re-encoding. */
static void keep_from(const world_cut *cut, series_scanner *scanner)
{
    block_store *store = cut->store;
    db_value field = db_int(scanner->field_id);
    db_value bucket = db_int(scanner->bucket);
    scanner_seek(scanner, cut->step - 1);
    trace_block block = block_of(scanner);
    block.is_key = true;
    block.after_step = scanner->state.step;
    series_pack_key(&scanner->state, &block.runs);
    buffer_append(&block.runs, scanner->unread.at, scanner->unread.left);
    blocks_delete(store->file, DB_QUERY(store->file,
                                        "SELECT id FROM trace_blocks " IN_SERIES
                                        " AND after_step <= ?3 AND (after_step < ?3 OR id <= ?4)",
                                        field, bucket, db_int(scanner->block_after_step), db_int(scanner->block_id)));
    blocks_put(store, &block, scanner->block_id);
    buffer_free(&block.runs);
}

/* Deletes the blocks before the last keyframe, if that is near enough or nothing follows it. The size cap cuts often
 * and a little at a time, and making a keyframe for each of hundreds of series every time would hold up the writer. */
static void keep_from_keyframe(const world_cut *cut, series_scanner *scanner)
{
    db *file = cut->store->file;
    db_value field = db_int(scanner->field_id);
    db_value bucket = db_int(scanner->bucket);
    db_value key_step = db_int(scanner_keyframe_before(scanner, cut->step));
    if (cut->step - key_step.number > cut->slack &&
        DB_NUMBER(file,
                  "SELECT 1 FROM trace_blocks " IN_SERIES
                  " AND after_step >= ?3 AND after_step < ?4 AND last_step > ?3",
                  field, bucket, key_step, db_int(cut->step))) {
        keep_from(cut, scanner);
        return;
    }
    blocks_delete(file,
                  DB_QUERY(file,
                           "SELECT id FROM trace_blocks " IN_SERIES " AND after_step <= ?3 AND (after_step < ?3 OR id <"
                           " (SELECT max(id) FROM trace_blocks " IN_SERIES " AND after_step = ?3 AND is_key))",
                           field, bucket, key_step));
}

/* Deletes a series' writes after `step`. */
static void keep_up_to(const world_cut *cut, series_scanner *scanner)
{
    block_store *store = cut->store;
    scanner_seek(scanner, cut->step);
    if (scanner->unread.left == 0) {
        return;
    }
    trace_block block = block_of(scanner);
    block.last_step = scanner->state.step;
    buffer_append(&block.runs, scanner->block.data, scanner->block.size - scanner->unread.left);
    blocks_delete(store->file, DB_QUERY(store->file,
                                        "SELECT id FROM trace_blocks " IN_SERIES
                                        " AND after_step >= ?3 AND (after_step > ?3 OR id >= ?4)",
                                        db_int(scanner->field_id), db_int(scanner->bucket),
                                        db_int(scanner->block_after_step), db_int(scanner->block_id)));
    if (block.runs.size > 0) {
        blocks_put(store, &block, scanner->block_id);
    }
    buffer_free(&block.runs);
}

/* Applies `cut_series` to every series of a world. */
static void cut_world(const world_cut *cut, int64_t world_id, series_cutter *cut_series)
{
    block_store *store = cut->store;
    trace_reader reader = {.file = store->file, .world_id = world_id};
    field_list fields = {0};
    fields_load(&reader, NULL, &fields);
    for (size_t i = 0; i < fields.count; i++) {
        uint32_t buckets = trace_buckets_of(&reader, fields.items[i].id);
        for (int bucket = 0; bucket < TRACE_BUCKETS; bucket++) {
            series_scanner scanner = {&reader, fields.items[i].id, .bucket = bucket};
            if (buckets >> bucket & 1) {
                cut_series(cut, &scanner);
            }
            scanner_free(&scanner);
        }
    }
    blocks_flush(store);
    fields_free(&fields);
    trace_reader_free(&reader);
}

void trace_delete_world(db *file, int64_t world_id)
{
    db_value world = db_int(world_id);
    DB_RUN(file, "DELETE FROM trace_pieces WHERE field_id IN (SELECT id FROM trace_fields WHERE world_id = ?)", world);
    blocks_delete(
        file,
        DB_QUERY(file, "SELECT id FROM trace_blocks WHERE field_id IN (SELECT id FROM trace_fields WHERE world_id = ?)",
                 world));
    DB_RUN(file, "DELETE FROM trace_fields WHERE world_id = ?", world);
    DB_RUN(file, "DELETE FROM trace_styles WHERE world_id = ?", world);
    DB_RUN(file, "DELETE FROM trace_frames WHERE world_id = ?", world);
    DB_RUN(file, "DELETE FROM trace_gaps WHERE world_id = ?", world);
    DB_RUN(file, "DELETE FROM trace_progress WHERE world_id = ?", world);
}

static cJSON *traced_worlds(db *file, int64_t begun_by_ns)
{
    return DB_OBJECTS(file,
                      "SELECT id, end_ns FROM worlds w WHERE begin_ns <= ?"
                      " AND EXISTS (SELECT 1 FROM trace_frames WHERE world_id = w.id)",
                      db_int(begun_by_ns));
}

/* A world that is still open keeps its latest row, because replay numbers its next steps from that. */
static bool cut_start(db *file, int64_t time_ns, bool is_exact)
{
    block_store store = {.file = file};
    blocks_seal(&store);
    cJSON *worlds = traced_worlds(file, time_ns);
    const cJSON *it;
    cJSON_ArrayForEach (it, worlds) {
        db_value world = db_int(json_get_int(it, "id", 0));
        if (json_get_int(it, "end_ns", INT64_MAX) < time_ns) {
            trace_delete_world(file, world.number);
            continue;
        }
        int64_t step =
            DB_NUMBER(file,
                      "SELECT coalesce((SELECT first_step FROM trace_frames WHERE world_id = ?1 AND end_ns >= ?2"
                      " ORDER BY first_step LIMIT 1), (SELECT max(first_step) FROM trace_frames WHERE world_id = ?1))",
                      world, db_int(time_ns)) &
            TRACE_LAST_STEP;
        DB_RUN(file, "DELETE FROM trace_frames WHERE world_id = ? AND first_step < ?", world, db_int(step));
        world_cut cut = {&store, .step = step};
        if (is_exact && step > 1) {
            cut_world(&cut, world.number, keep_from);
        } else if (sqlite3_changes(file->handle) > 0) {
            int64_t last_step = DB_NUMBER(file, "SELECT max(first_step) FROM trace_frames WHERE world_id = ?", world);
            cut.slack = ((last_step & TRACE_LAST_STEP) - step) / SLACK_DIVISOR;
            cut_world(&cut, world.number, keep_from_keyframe);
        }
        DB_RUN(file,
               "DELETE FROM trace_gaps WHERE world_id = ?1"
               " AND last_tick < (SELECT tick FROM trace_frames WHERE world_id = ?1 AND first_step = ?2)",
               world, db_int(step));
    }
    cJSON_Delete(worlds);
    blocks_free(&store);
    return db_ok(file);
}

bool trace_cut_before(db *file, int64_t time_ns)
{
    return cut_start(file, time_ns, true);
}

bool trace_cut_before_quickly(db *file, int64_t time_ns)
{
    return cut_start(file, time_ns, false);
}

bool trace_cut_after(db *file, int64_t time_ns)
{
    block_store store = {.file = file};
    blocks_seal(&store);
    cJSON *worlds = traced_worlds(file, INT64_MAX);
    const cJSON *it;
    cJSON_ArrayForEach (it, worlds) {
        db_value world = db_int(json_get_int(it, "id", 0));
        DB_RUN(file, "DELETE FROM trace_frames WHERE world_id = ? AND begin_ns > ?", world, db_int(time_ns));
        if (sqlite3_changes(file->handle) == 0) {
            continue;
        }
        int64_t step =
            DB_NUMBER(file, "SELECT max(last_step) FROM trace_frames WHERE world_id = ?", world) & TRACE_LAST_STEP;
        if (step == 0) {
            trace_delete_world(file, world.number);
        }
        cut_world(&(world_cut){&store, .step = step}, world.number, keep_up_to);
        DB_RUN(file,
               "DELETE FROM trace_gaps WHERE world_id = ?1"
               " AND first_tick > (SELECT max(tick) FROM trace_frames WHERE world_id = ?1)",
               world);
    }
    DB_RUN(file, "DELETE FROM trace_progress");
    cJSON_Delete(worlds);
    blocks_free(&store);
    return db_ok(file);
}
