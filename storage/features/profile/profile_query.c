/* Starting a query on the profile, saying what it cannot know, and describing zones. */
#include "storage/features/profile/profile_query.h"

#include "storage/base/numbers.h"
#include "storage/features/stacks/samples.h"

#include <inttypes.h>

void profile_query_set_frame(profile_query *self, const timed_frame *frame)
{
    self->is_one_frame = true;
    self->frame = *frame;
    self->from_ns = frame->begin_ns;
    self->to_ns = frame->end_ns;
}

static bool fail_without_frame(const profile_query *self)
{
    db *file = self->file;
    sqlite3_stmt *row = DB_QUERY(file,
                                 "SELECT (SELECT frame FROM frames WHERE world_id = ?1 ORDER BY tick LIMIT 1),"
                                 " (SELECT frame FROM frames WHERE world_id = ?1 ORDER BY tick DESC LIMIT 1)",
                                 db_int(self->world_id));
    if (!db_next(file, row) || sqlite3_column_type(row, 0) == SQLITE_NULL) {
        return fail_with(&file->failure, FAILURE_NOT_FOUND, "this world has no frames; ph_tick ends one");
    }
    return fail_with(&file->failure, FAILURE_NOT_FOUND,
                     "this world has no such frame; its first is %lld and its last is %lld",
                     sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1));
}

static bool read_extent(profile_query *self)
{
    const cJSON *arguments = self->arguments;
    self->session_end_ns = clamp_i64(DB_NUMBER(self->file, "SELECT end_ns FROM session"), 0, QUERY_MAX_TIME_NS) + 1;
    self->from_ns = clamp_i64(argument_from_ns(arguments), 0, self->session_end_ns);
    self->to_ns = clamp_i64(argument_to_ns(arguments), self->from_ns, self->session_end_ns);
    bool is_by_number = json_get(arguments, "frame") != NULL || json_get(arguments, "tick") != NULL;
    if (!is_by_number && json_get(arguments, "at") == NULL) {
        return true;
    }
    if (json_get(arguments, "from") != NULL || json_get(arguments, "to") != NULL) {
        return fail_with(&self->file->failure, FAILURE_INVALID, "give a frame or a range, but not both");
    }
    timed_frame frame;
    bool is_found = !is_by_number && frame_at_time(self, json_get_int(arguments, "at", 0), &frame);
    if (!is_found) {
        cJSON *found = query_frame(self->file, arguments);
        int64_t tick = 0;
        is_found = json_as_int(json_get(json_get(found, "frame"), "tick"), &tick) && frame_of_tick(self, tick, &frame);
        cJSON_Delete(found);
    }
    if (!is_found) {
        return fail_without_frame(self);
    }
    profile_query_set_frame(self, &frame);
    return true;
}

static bool read_track(profile_query *self)
{
    if (json_as_int(json_get(self->arguments, "thread"), &self->track) &&
        DB_NUMBER(self->file, "SELECT count(*) FROM zone_tracks WHERE id = ?", db_int(self->track)) == 0) {
        return fail_with(&self->file->failure, FAILURE_NOT_FOUND, "no thread has this id; /profile/threads lists them");
    }
    return true;
}

cJSON *profile_query_run(db *file, const cJSON *arguments, cJSON *(*answer)(profile_query *self))
{
    profile_query self = {.file = file,
                          .reader = zone_reader_open(file),
                          .arguments = arguments,
                          .world_id = json_get_int(arguments, "world", 0),
                          .unknowns = cJSON_CreateArray()};
    cJSON *json = NULL;
    if (self.reader != NULL && read_extent(&self) && read_track(&self)) {
        json = answer(&self);
    }
    json_add(json, "unknowns", self.unknowns);
    zone_reader_close(self.reader);
    return json;
}

cJSON *profile_extent_json(const profile_query *self)
{
    cJSON *json = DB_OBJECT(self->file,
                            "SELECT coalesce((SELECT name FROM worlds WHERE id = ?1), 'default') AS world,"
                            " ?1 AS world_id, ?2 AS from_ns, ?3 AS to_ns",
                            db_int(self->world_id), db_int(self->from_ns), db_int(self->to_ns));
    json_add(json, "frame", self->is_one_frame ? frame_json(&self->frame) : cJSON_CreateNull());
    return json;
}

/* ---- What is not known ---- */

void profile_note_losses(profile_query *self, bool needs_single_zones)
{
    zone_losses losses = zone_losses_in(self->reader, self->from_ns, self->to_ns);
    if (losses.dropped > 0) {
        add_sentence(self->unknowns,
                     "About %" PRId64 " %s dropped while recording, so counts are too low, and the time of what is "
                     "missing shows in the zones around it or in none.",
                     losses.dropped, losses.dropped == 1 ? "zone was" : "zones were");
    }
    bool has_detail = zone_has_detail(self->reader, self->from_ns, self->to_ns);
    if (self->from_ns < losses.totals_cut_ns && !has_detail) {
        add_sentence(self->unknowns, "Before %.3f s, zones and their totals have been cut away.",
                     (double)losses.totals_cut_ns / 1e9);
    }
    if (needs_single_zones && !has_detail && losses.detail_cut_ns > losses.totals_cut_ns) {
        add_sentence(
            self->unknowns,
            "From %.3f s to %.3f s the size cap has left only totals, and the single zones of the slowest frames.",
            (double)losses.totals_cut_ns / 1e9, (double)losses.detail_cut_ns / 1e9);
    }
}

void profile_read_statistics(profile_query *self, bool is_per_frame, zone_statistics *out)
{
    if (self->track != 0) {
        zone_statistics_of_track(self->reader, self->track, self->from_ns, self->to_ns, out);
    } else {
        zone_statistics_in(self->reader, is_per_frame ? self->world_id : ZONE_NO_WORLD, self->from_ns, self->to_ns,
                           out);
    }
    profile_note_losses(self, self->track != 0 || out->lacks_durations);
    if (out->is_rounded) {
        add_sentence(self->unknowns, "Where only totals remain, the range has been moved to the next tick.");
    }
    if (out->is_sampled) {
        add_sentence(self->unknowns, "The figures per frame come from an even sample of %" PRId64 " frames.",
                     out->frame_count);
    }
}

void profile_add_functions(const profile_query *self, int64_t track, int64_t limit, cJSON *answer)
{
    cJSON *thread_ids = NULL;
    if (track != 0) {
        int64_t thread_id = DB_NUMBER(self->file, "SELECT thread_id FROM zone_tracks WHERE id = ?", db_int(track));
        thread_ids = cJSON_CreateArray();
        json_push(thread_ids, cJSON_CreateNumber((double)thread_id));
    }
    samples_add_functions(answer, self->file, &(sample_filter){self->from_ns, self->to_ns, thread_ids}, limit);
    cJSON_Delete(thread_ids);
}

/* ---- Zones ---- */

static const char *text_of_row(db *file, sqlite3_stmt *row)
{
    return db_next(file, row) ? db_column_text(row, 0) : "";
}

const char *zone_name_text(const profile_query *self, uint32_t name)
{
    return text_of_row(self->file, DB_QUERY(self->file, "SELECT name FROM zone_names WHERE id = ?", db_int(name)));
}

const char *zone_track_text(const profile_query *self, int64_t track)
{
    return text_of_row(self->file, DB_QUERY(self->file, "SELECT name FROM zone_tracks WHERE id = ?", db_int(track)));
}

void add_site_of_name(const profile_query *self, cJSON *json, const zone_name_statistics *name)
{
    json_merge(json, DB_OBJECT(self->file,
                               "SELECT s.file, s.line FROM (SELECT 1) LEFT JOIN sites s ON s.id ="
                               " coalesce((SELECT site_id FROM zone_sites WHERE id = ?1 AND name_id = ?2),"
                               "  (SELECT site_id FROM zone_sites WHERE name_id = ?2))",
                               db_int(name->slowest.site), db_int(name->name)));
}

cJSON *zone_instance_json(const profile_query *self, const zone *it)
{
    const zone_notes *notes = &it->notes;
    /* clang-format off */
    cJSON *json = DB_OBJECT(self->file,
        "SELECT coalesce(z.name, '') AS name, coalesce(nullif(?2, 0), nullif(c.color, 0)) AS color, s.file, s.line, "
        SQL_PLACE("?3", "?4", "?5") " FROM (SELECT 1) LEFT JOIN zone_sites c ON c.id = ?1"
        " LEFT JOIN zone_names z ON z.id = c.name_id LEFT JOIN sites s ON s.id = c.site_id",
        db_int(it->site), db_int(notes->color), db_int_if(notes->has_object, notes->world_id),
        db_int_if(notes->has_object, (int64_t)notes->object), db_int(it->begin_ns));
    /* clang-format on */
    timed_frame frame = {0};
    bool has_frame = frame_at_time(self, it->begin_ns, &frame);
    json_add(json, "thread", json_text(zone_track_text(self, it->track)));
    json_add(json, "thread_id", json_int(it->track));
    json_add(json, "depth", json_int(it->depth));
    json_add(json, "begin_ns", json_int(it->begin_ns));
    json_add(json, "end_ns", json_int(it->end_ns));
    json_add(json, "duration_ns", json_int(it->end_ns - it->begin_ns));
    json_add(json, "self_ns", json_int(it->self_ns));
    json_add(json, "is_open", cJSON_CreateBool(it->is_open));
    json_add(json, "is_cut_short", cJSON_CreateBool(it->is_cut_short));
    json_add(json, "frame", json_int_if(has_frame, frame.number));
    json_add(json, "tick", json_int_if(has_frame, frame.tick));
    json_add(json, "text", json_text(notes->text));
    json_add(json, "number", notes->has_number ? json_double(notes->number) : cJSON_CreateNull());
    return json;
}

typedef struct slowest_search {
    const profile_query *query;
    const zone_name_statistics *name;
    cJSON *found;
} slowest_search;

static bool take_if_slowest(const zone *it, void *user)
{
    slowest_search *self = user;
    if (it->site == self->name->slowest.site && it->begin_ns == self->name->slowest.begin_ns &&
        it->end_ns - it->begin_ns == self->name->durations.max_ns) {
        self->found = zone_instance_json(self->query, it);
    }
    return self->found == NULL;
}

cJSON *slowest_instance_json(const profile_query *self, const zone_name_statistics *name)
{
    slowest_search search = {.query = self, .name = name};
    if (name->durations.count > 0) {
        int64_t end_ns = name->slowest.begin_ns + name->durations.max_ns;
        zone_each(self->reader, name->slowest.track, end_ns - 1, end_ns + 1, take_if_slowest, &search);
    }
    return json_or_null(search.found);
}
