/* Writes stored zones as text, and makes commits fail with a trigger. */
#include "support/zone_shapes.h"

#include "storage/features/profile/zone_reader.h"
#include "storage/session/session.h"

#include <inttypes.h>

typedef struct shapes {
    db *file;
    buffer levels[ZONE_MAX_DEPTH + 1]; /* The zones of each depth that wait for their parent. */
} shapes;

static bool add_zone(const zone *it, void *user)
{
    shapes *self = user;
    buffer *out = &self->levels[it->depth];
    sqlite3_stmt *row =
        DB_QUERY(self->file, "SELECT name FROM zone_names n JOIN zone_sites s ON name_id = n.id WHERE s.id = ?",
                 db_int(it->site));
    assert_true(db_next(self->file, row));
    buffer_printf(out, "%s%s", out->size > 0 ? " " : "", db_column_text(row, 0));
    sqlite3_reset(row);
    if (it->notes.text != NULL) {
        buffer_printf(out, "[%s]", it->notes.text);
    }
    if (it->notes.has_number) {
        buffer_printf(out, "=%g", it->notes.number);
    }
    if (it->notes.has_object) {
        buffer_printf(out, "@%" PRId64 ":%" PRIu64, it->notes.world_id, it->notes.object);
    }
    if (it->notes.color != 0) {
        buffer_printf(out, "#%06" PRIX32, it->notes.color);
    }
    buffer_printf(out, "%s%s", it->is_cut_short ? "!" : "", it->is_open ? "..." : "");
    buffer *children = out + 1;
    if (children->size > 0) {
        buffer_printf(out, "(%s)", buffer_text(children));
        buffer_clear(children);
    }
    return true;
}

const char *zone_shapes_in(const char *path, const char *track_name)
{
    static shapes all;
    buffer_clear(&all.levels[0]);
    all.file = session_open_to_read(path, &(failure){0});
    assert_non_null(all.file);
    assert_true(db_script(all.file, "BEGIN"));
    zone_reader *reader = zone_reader_open(all.file);
    int64_t track = 0;
    while ((track = DB_NUMBER(all.file, "SELECT min(id) FROM zone_tracks WHERE name = ? AND id > ?",
                              db_text(track_name), db_int(track))) != 0) {
        zone_each(reader, track, 0, INT64_MAX / 4, add_zone, &all);
    }
    zone_reader_close(reader);
    assert_string_equal(all.file->failure.message, "");
    db_close(all.file);
    return buffer_text(&all.levels[0]);
}

const char *zone_shapes(const char *track_name)
{
    ph_flush();
    return zone_shapes_in(ph_session_path(), track_name);
}

/* Porthole's connections run no triggers. This index overflows in abs() once the count of commits rises. */
void fail_commits(bool is_on)
{
    db *file = db_open(ph_session_path(), SQLITE_OPEN_READWRITE, &(failure){0});
    assert_non_null(file);
    assert_true(db_begin_write(file));
    buffer change = {0};
    if (is_on) {
        buffer_printf(&change, "CREATE INDEX fail ON journal_progress (abs(-9223372036854775807 - (commits > %lld)))",
                      (long long)DB_NUMBER(file, "SELECT commits FROM journal_progress"));
    } else {
        buffer_append_text(&change, "DROP INDEX fail");
    }
    assert_true(db_script(file, buffer_text(&change)) && db_end(file));
    buffer_free(&change);
    db_close(file);
}
