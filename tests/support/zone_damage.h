/* For the test and the fuzzer of corrupt profiles: a small session with every kind of packed value, and a way to
 * replace one of those and ask every question. It is all in this header because the two are linked with different
 * libraries. */
#ifndef SUPPORT_ZONE_DAMAGE_H
#define SUPPORT_ZONE_DAMAGE_H

#include "storage/features/profile/frame_lengths.h"
#include "storage/features/profile/zone_periods.h"
#include "storage/features/profile/zone_writer.h"
#include "storage/session/query.h"

#include <stdio.h>

enum { DAMAGE_FRAMES = 600, DAMAGE_FRAME_NS = 100000, DAMAGE_END_NS = DAMAGE_FRAMES * DAMAGE_FRAME_NS };

/* One packed value of each kind: its table, its column, and the condition that picks its row. */
static const char *const damage_places[][3] = {
    {"zone_blocks", "events", "track_id = 1 AND position = 3 AND level = 0"},
    {"zone_blocks", "events", "track_id = 1 AND position = 5 AND level = 0"},
    {"zone_blocks", "bars", "track_id = 1 AND position = 0 AND level = 1"},
    {"zone_tracks", "open_zones", "id = 1"},
    {"zone_periods", "summary", "position = 1 AND level = 0"},
    {"zone_periods", "slices", "position = 0 AND level = 0"},
    {"zone_period_frames", "summary", "position = 1 AND level = 0"},
    {"frame_summaries", "summary", "first_tick = 0"},
};

/* Fills an empty session, inside a transaction. Its blocks and periods are far smaller than the writer would make. */
static inline void damage_make_scene(db *file)
{
    DB_RUN(file, "INSERT INTO worlds (id, name, role, begin_ns) VALUES (0, 'default', 'standalone', 0)");
    zone_writer *writer = zone_writer_open(file);
    uint32_t outer = zone_writer_site(writer, "outer", "", db_null(), 0);
    uint32_t inner = zone_writer_site(writer, "inner", "", db_null(), 0);
    zone_track *track = zone_writer_thread(writer, 1, 1);
    zone_begin(track, outer, 1);
    zone_annotate(track, &(zone_notes){"text", true, true, 0xFF0000, 1.5, 7, .world_id = 0});
    for (int64_t tick = 0; tick < DAMAGE_FRAMES; tick++) {
        int64_t time_ns = tick * DAMAGE_FRAME_NS;
        DB_RUN(file, "INSERT INTO frames VALUES (0, ?1, ?1, ?2, ?3)", db_int(tick), db_int(time_ns),
               db_int(time_ns + DAMAGE_FRAME_NS));
        if (tick % 10 == 0) {
            zone_begin(track, tick % 20 == 0 ? inner : outer, time_ns + 10);
            zone_annotate(track, &(zone_notes){.color = (uint32_t)tick});
            zone_end(track, time_ns + 100 * tick + 20);
            zone_track_cpu_time(track, &(zone_cpu_time){.time_ns = time_ns + DAMAGE_FRAME_NS, .span_ns = 9});
        }
        if (tick % 100 == 99) {
            zone_writer_flush(writer, time_ns + DAMAGE_FRAME_NS, tick < DAMAGE_FRAMES - 1);
        }
    }
    frame_lengths_summarize(file, 0);
    zone_writer_close(writer);
    DB_RUN(file, "UPDATE session SET end_ns = ?", db_int(DAMAGE_END_NS));
    zone_reader *reader = zone_reader_open(file);
    periods_store_slices(reader, 0, DAMAGE_END_NS);
    zone_reader_close(reader);
    DB_RUN(file, "INSERT INTO cuts VALUES ('zones', ?)", db_int(DAMAGE_END_NS / 8));
}

/* Gives a place's value with its planes uncompressed, since changing compressed bytes would only test zstd. */
static inline void damage_read(db *file, size_t place, buffer *out)
{
    const char *const *where = damage_places[place];
    char sql[256];
    snprintf(sql, sizeof sql, "SELECT %s FROM %s WHERE %s", where[1], where[0], where[2]);
    bool has_planes = strcmp(where[0], "zone_tracks") != 0 && strcmp(where[0], "frame_summaries") != 0;
    buffer stored = {0};
    packed_load(file, DB_QUERY(file, sql), has_planes ? &stored : out);
    packer codec = {.file = file};
    for (bytes in = bytes_of(stored.data, stored.size); in.left > 0 && !in.failed;) {
        buffer plane = {0};
        packed_take_plane(&codec, &in, &plane);
        packed_move_plane(&codec, out, &plane, PACK_RAW);
    }
    packer_free(&codec);
    buffer_free(&stored);
}

static inline bool damage_touch_zone(const zone *it, void *user)
{
    *(size_t *)user += it->notes.text != NULL ? strlen(it->notes.text) : 1;
    return true;
}

static inline void damage_ask(db *file)
{
    zone_reader *reader = zone_reader_open(file);
    size_t touched = 0;
    zone_each(reader, 0, 0, INT64_MAX, damage_touch_zone, &touched);
    zone_find(reader, (uint32_t[]){2}, 1, 0, DAMAGE_END_NS / 5, false, &(zone){0});
    zone_cpu_times readings = {0};
    zone_cpu_times_in(reader, 0, 0, INT64_MAX, &readings);
    ARRAY_FREE(&readings);
    zone_bars bars = {0};
    zone_bars_in(reader, 1, 0, DAMAGE_END_NS, bucket_shift(0, DAMAGE_END_NS, 4), &bars);
    ARRAY_FREE(&bars);
    zone_statistics statistics = {0};
    zone_statistics_in(reader, 0, DAMAGE_END_NS / 16, DAMAGE_END_NS - 1, &statistics);
    for (size_t i = 0; i < statistics.names.count; i++) {
        histogram_quantile(&statistics.names.items[i].frame_self, 0.5, statistics.frame_count);
        histogram_quantile(&statistics.names.items[i].durations, 0.99, 0);
    }
    zone_statistics_free(&statistics);
    zone_reader_close(reader);
    frame_lengths lengths;
    frame_lengths_in(file, 0, 0, DAMAGE_END_NS, 20, &lengths);
    frame_lengths_free(&lengths);
}

/* Asks every question with the bytes in a place, trims the session if `trims`, and undoes all that. Returns what
 * failed. */
static inline failure_kind damage_try(db *file, size_t place, const void *data, size_t size, bool trims)
{
    const char *const *where = damage_places[place];
    char sql[256];
    snprintf(sql, sizeof sql, "UPDATE %s SET %s = ? WHERE %s", where[0], where[1], where[2]);
    db_script(file, "SAVEPOINT damage");
    DB_RUN(file, sql, db_blob(data, size));
    damage_ask(file);
    if (trims) {
        cut_to_range(file, DAMAGE_END_NS / 16, DAMAGE_END_NS / 12 * 7);
    }
    failure_kind outcome = file->failure.kind;
    file->failure.kind = FAILURE_NONE;
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(file->handle, each)) != NULL;) {
        sqlite3_reset(each);
    }
    db_script(file, "ROLLBACK TO damage; RELEASE damage");
    return outcome;
}

#endif
