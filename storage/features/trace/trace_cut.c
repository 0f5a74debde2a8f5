/* Connects the write trace to the size cap and to trim. series_cut.c does the deleting. A trim also deletes the stages,
 * fields, layouts and sites that nothing refers to any more. */
#include "storage/features/trace/scanner.h"
#include "storage/features/trace/series_blocks.h"
#include "storage/features/trace/series_cut.h"
#include "storage/features/trace/trace_frames.h"
#include "storage/session/cut_feature.h"

static void cut_writes(const cut_step *step)
{
    trace_cut_before_quickly(step->file, step->to_ns);
}

static void delete_writes_of_world(const cut_step *step, db_value world)
{
    trace_delete_world(step->file, world.number);
}

static void cut_worlds(const cut_step *step)
{
    cut_each(step,
             SQL_CLOSED_WORLDS " AND (EXISTS (SELECT 1 FROM trace_frames WHERE world_id = worlds.id)"
                               " OR EXISTS (SELECT 1 FROM trace_gaps WHERE world_id = worlds.id))",
             delete_writes_of_world);
}

static void find_stages_of_steps(trace_reader *reader, id_set *stages)
{
    trace_steps steps = {0};
    sqlite3_stmt *row =
        DB_QUERY(reader->file, "SELECT first_step FROM trace_frames WHERE world_id = ?", db_int(reader->world_id));
    while (db_next(reader->file, row)) {
        steps_find(reader, trace_column_step(row, 0), &steps);
        for (size_t i = 0; i < steps.list.count; i++) {
            id_set_add(reader->file, stages, steps.list.items[i].cause);
        }
    }
    ARRAY_FREE(&steps.list);
}

static bool has_values(const series_state *state)
{
    for (size_t slot = 0; slot < state->count; slot++) {
        if ((state->formats[slot] & SLOT_FORMAT) != 0) {
            return true;
        }
    }
    return false;
}

/* Adds the stages and sites that a field's writes refer to. Returns whether the field has any write or value. */
static bool find_uses_of_field(trace_reader *reader, int64_t field_id, id_set *stages, id_set *sites)
{
    bool is_used = false;
    uint32_t buckets = trace_buckets_of(reader, field_id);
    for (int bucket = 0; bucket < TRACE_BUCKETS; bucket++) {
        if ((buckets >> bucket & 1) == 0) {
            continue;
        }
        series_scanner scanner = {reader, field_id, .bucket = bucket};
        trace_run last = {.cause = -1};
        scanner_seek(&scanner, 0);
        for (trace_write write; scanner_next(&scanner, TRACE_LAST_STEP, &write); last = write.run) {
            if (write.run.cause != last.cause || write.run.site_id != last.site_id) {
                id_set_add(reader->file, stages, write.run.cause);
                id_set_add(reader->file, sites, write.run.site_id);
            }
            is_used = true;
        }
        is_used = is_used || has_values(&scanner.state);
        scanner_free(&scanner);
    }
    return is_used;
}

static void trim(cut_range *range)
{
    db *file = range->file;
    trace_cut_after(file, range->to_ns);
    trace_cut_before(file, range->from_ns);
    id_set stages = {0};
    id_set fields = {0};
    for (sqlite3_stmt *world = DB_QUERY(file, "SELECT DISTINCT world_id FROM trace_frames"); db_next(file, world);) {
        trace_reader reader = {.file = file, .world_id = sqlite3_column_int64(world, 0)};
        find_stages_of_steps(&reader, &stages);
        sqlite3_stmt *field = DB_QUERY(file, "SELECT id FROM trace_fields WHERE world_id = ?", db_int(reader.world_id));
        while (db_next(file, field)) {
            if (find_uses_of_field(&reader, sqlite3_column_int64(field, 0), &stages, &range->sites)) {
                id_set_add(file, &fields, sqlite3_column_int64(field, 0));
            }
        }
        trace_reader_free(&reader);
    }
    DB_RUN(file, "DELETE FROM trace_stages WHERE NOT accepts(?, id)", id_set_bind(&stages));
    DB_RUN(file, "DELETE FROM trace_fields WHERE NOT accepts(?, id)", id_set_bind(&fields));
    DB_RUN(file,
           "DELETE FROM trace_styles WHERE NOT EXISTS (SELECT 1 FROM trace_fields f"
           " WHERE f.world_id = trace_styles.world_id AND f.name = iif(layout = '', field, printf(?, layout)))",
           db_text(MEMBERSHIP_FIELD_FORMAT));
    blocks_delete(file,
                  DB_QUERY(file, "SELECT id FROM trace_blocks WHERE field_id NOT IN (SELECT id FROM trace_fields)"));
    id_set_free(&stages);
    id_set_free(&fields);
}

static const cut_part parts[] = {
    {"writes", .share = 12, .cut = cut_writes, .tables = {"trace_blocks", "trace_slices", "trace_frames"}},
    {0},
};

/* Writes are found by their frames, so they cannot outlast them. */
static void cut_frames(const cut_step *step)
{
    if (DB_NUMBER(step->file, "SELECT EXISTS (SELECT 1 FROM trace_frames)")) {
        cut_before(step->owner, parts, step->to_ns);
    }
}

const cut_feature trace_cut = {
    .parts = parts,
    .refers_to_world = SQL_HAS_ROW_OF_WORLD("trace_frames"),
    .cut_worlds = cut_worlds,
    .cut_frames = cut_frames,
    .trim = trim,
};
