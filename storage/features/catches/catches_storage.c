/* The storage descriptor of catches, with their replay and their cuts. */
#include "storage/features/catches/catch_queries.h"
#include "storage/features/catches/catch_records.h"
#include "storage/features/stacks/stack_store.h"
#include "storage/features/trace/trace_replay.h"
#include "storage/session/cut_feature.h"
#include "storage/session/feature.h"

const char *const catch_ending_names[] = {"stopped",   "untracked", "frame_passed", "world_ended",
                                          "too_often", "too_many",  "failed",       NULL};

/* ---- Replay ---- */

static bool begin_catch(replay *self, void *state, journal_record *record)
{
    (void)state;
    catch_begin it;
    bytes_read(&record->body, &it, sizeof it);
    const char *field = replay_string(self, &record->body);
    if (!record->body.failed && format_width(it.format) > 0) {
        DB_RUN(self->file,
               "INSERT OR IGNORE INTO catches (id, world_id, object, field, format, is_pointer, is_ordered, only_frame,"
               " begin_ns, begin_frame) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               db_int(it.id), db_int(replay_world(self, record)), replay_object(record), db_text(field),
               db_int(it.format), db_int(it.is_pointer != 0), db_int(it.is_ordered != 0),
               db_int_if(it.has_frame, it.frame), db_int(self->time_ns), db_int(record->header.frame));
    }
    return true;
}

/* A value for people who write SQL. It may point into `text`. */
static db_value plain_value(buffer *text, value_format format, const uint8_t *bits)
{
    trace_value value = caught_value(format, bits);
    char lane[JSON_NUMBER_SIZE];
    if (format_lanes(format) == 1 && lane_spell(lane, format, value.lanes[0])) {
        double number = lane_as_short_double(format, value.lanes[0]);
        return format_is_float(format) ? db_double(number) : db_int((int64_t)number);
    }
    cJSON *json = value_json(&value);
    value_append_text(text, json);
    cJSON_Delete(json);
    return db_buffer_text(text);
}

static bool add_write(replay *self, void *state, journal_record *record)
{
    (void)state;
    caught_write it;
    bytes_read(&record->body, &it, sizeof it);
    value_format format = (value_format)DB_NUMBER(self->file, "SELECT format FROM catches WHERE id = ?", db_int(it.id));
    size_t size = format_width(format) * format_lanes(format);
    if (record->body.failed || size == 0) {
        return record->body.failed || record->is_last_try;
    }
    int64_t stack_id = stacks_read(self, &record->body);
    trace_moment moment = trace_moment_of(self, record, it.stage_tag);
    uint8_t bits[2 * CATCH_VALUE_BYTES];
    memcpy(bits, it.old, size);
    memcpy(bits + size, it.new, size);
    buffer texts[2] = {0};
    DB_RUN(self->file, "INSERT INTO caught_writes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", db_int(it.id),
           db_int(self->time_ns), db_int(record->header.frame), db_int(it.thread), db_text(moment.stage),
           plain_value(&texts[0], format, it.old), plain_value(&texts[1], format, it.new),
           db_int_if(stack_id != 0, stack_id), db_int(moment.step), db_blob(bits, 2 * size));
    DB_RUN(self->file, "UPDATE catches SET writes = max(writes, ?) WHERE id = ?", db_int(it.number), db_int(it.id));
    buffer_free(&texts[0]);
    buffer_free(&texts[1]);
    return true;
}

static bool count_move(replay *self, void *state, journal_record *record)
{
    (void)state;
    DB_RUN(self->file, "UPDATE catches SET moves = moves + 1 WHERE id = ?", db_int(bytes_u32(&record->body)));
    return true;
}

static bool end_catch(replay *self, void *state, journal_record *record)
{
    (void)state;
    catch_end it;
    bytes_read(&record->body, &it, sizeof it);
    const char *note = replay_string(self, &record->body);
    if (!record->body.failed && it.ending < CATCH_ENDING_COUNT) {
        DB_RUN(self->file,
               "UPDATE catches SET end_ns = ?, end_frame = ?, ending = ?, note = nullif(?, ''), writes = max(writes, ?)"
               " WHERE id = ? AND ending IS NULL",
               db_int(self->time_ns), db_int(record->header.frame), db_text(catch_ending_names[it.ending]),
               db_text(note), db_int(it.writes), db_int(it.id));
    }
    return true;
}

static const replay_feature catch_replay = {
    .handlers = {[RECORD_CATCH_BEGIN] = begin_catch,
                 [RECORD_CAUGHT_WRITE] = add_write,
                 [RECORD_CATCH_MOVED] = count_move,
                 [RECORD_CATCH_END] = end_catch},
};

/* ---- Cuts ---- */

static void cut_writes(const cut_step *step)
{
    CUT_RUN(step->file, step->to_ns, 0, "DELETE FROM caught_writes WHERE " SQL_IS_OLDER("caught_writes", "time_ns"),
            "DELETE FROM catches WHERE end_ns < ?1");
}

/* A catch that outlasts the range has not ended in it. */
static void trim(cut_range *range)
{
    CUT_RUN(range->file, range->from_ns, range->to_ns, "DELETE FROM caught_writes WHERE time_ns < ?1 OR time_ns >= ?2",
            "DELETE FROM catches WHERE end_ns < ?1 OR begin_ns >= ?2",
            "UPDATE catches SET end_ns = NULL, end_frame = NULL, ending = NULL, note = NULL WHERE end_ns >= ?2");
}

static void need_names(db *file, int64_t from_ns, int64_t to_ns)
{
    CUT_RUN(
        file, from_ns, to_ns,
        SQL_NEED_NAMES("SELECT world_id, object, begin_ns, 'catches', coalesce(end_ns, (SELECT end_ns FROM session))"
                       " FROM catches WHERE begin_ns >= ?1 AND begin_ns < ?2"));
}

static const cut_feature catch_cut = {
    .parts =
        (const cut_part[]){{"catches", .share = 2, .cut = cut_writes, .tables = {"catches", "caught_writes"}}, {0}},
    .refers_to_world = SQL_LISTS_WORLD("catches"),
    .need_names = need_names,
    .trim = trim,
};

const storage_feature catches_storage = {.name = "catches", .replay = &catch_replay, .cut = &catch_cut};
