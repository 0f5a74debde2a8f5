/* Stores samples, one small row each, and cuts them. */
#include "storage/features/stacks/samples.h"

#include "storage/features/stacks/stack_store.h"

enum { CUT_CHUNK_ROWS = 8192, MAX_NOTES = 64 };

/* A sample is recorded some time after it was taken, so it carries its own time. */
bool samples_replay_sample(replay *self, void *state, journal_record *record)
{
    (void)state;
    sample_head head;
    bytes_read(&record->body, &head, sizeof head);
    int64_t stack_id = stacks_read(self, &record->body);
    if (stack_id != 0 && head.time_ns >= 0) {
        int64_t time_ns = head.time_ns < self->time_ns ? head.time_ns : self->time_ns;
        DB_RUN(self->file, "INSERT OR IGNORE INTO sample_points VALUES (?, ?, ?, ?, ?, ?)", db_int(time_ns),
               db_int(head.thread), db_int_if(head.world_id != SAMPLE_NO_WORLD, head.world_id), db_int(stack_id),
               db_int(head.cpu_us), db_int(head.lost_before));
    }
    return true;
}

bool samples_replay_note(replay *self, void *state, journal_record *record)
{
    (void)state;
    DB_RUN(self->file,
           "INSERT INTO sample_notes (time_ns, text) SELECT ?, ? WHERE (SELECT count(*) FROM sample_notes) < ?",
           db_int(self->time_ns), db_text(replay_string(self, &record->body)), db_int(MAX_NOTES));
    return true;
}

/* Deletes in chunks, so that a live file can commit in between. */
static void cut_samples(const cut_step *step)
{
    db *file = step->file;
    for (int64_t end_ns = INT64_MIN; end_ns < step->to_ns && db_ok(file);) {
        end_ns = DB_NUMBER(file,
                           "SELECT coalesce((SELECT time_ns + 1 FROM sample_points WHERE time_ns < ?1"
                           " ORDER BY time_ns LIMIT 1 OFFSET ?2), ?1)",
                           db_int(step->to_ns), db_int(CUT_CHUNK_ROWS));
        DB_RUN(file, "DELETE FROM sample_points WHERE time_ns < ?", db_int(end_ns));
        cut_commit_if_due(step->owner);
    }
}

/* Nearly all stacks are those of samples, so they count towards this part. */
const cut_part sample_parts[] = {
    {"samples", .share = 4, .cut = cut_samples, .tables = {"sample_points", "stack_"}, .uses_spare_room = true},
    {0},
};

void samples_trim(cut_range *range)
{
    CUT_RUN(range->file, range->from_ns, range->to_ns, "DELETE FROM sample_points WHERE time_ns < ?1",
            "DELETE FROM sample_points WHERE time_ns >= ?2", "DELETE FROM sample_notes WHERE time_ns >= ?2");
}
