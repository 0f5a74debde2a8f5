/* Reads a session's facts, frame times, crash, hangs and errors into its summary. */
#include "storage/features/playtests/session_summary.h"

#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/features/playtests/stack_signature.h"
#include "storage/features/profile/frame_lengths.h"
#include "storage/session/query.h"

/* Only a session's first hangs, and its most frequent call sites, are in its summary. */
enum { MAX_HANGS = 100, MAX_ERROR_SITES = 200 };
enum { SAMPLES_OF_A_HANG = 200 };

/* JSON's numbers are exact up to here, and the frames of a million such sessions still add up without overflow. */
#define MAX_FRAME_NS (INT64_C(1) << 49)
#define MAX_BUCKET_COUNT (INT64_C(1) << 32)

#define SQL_FIRST_LINE(text) "substr(" text ", 1, min(instr(" text " || char(10), char(10)) - 1, 200))"

cJSON *session_summary_facts(db *file)
{
    /* The casts keep a damaged file from giving a field another type. */
    return DB_OBJECT(file, "SELECT substr(CAST(id AS TEXT), 1, 32) AS id, substr(CAST(app AS TEXT), 1, 200) AS app,"
                           " substr(CAST(build AS TEXT), 1, 200) AS build,"
                           " substr(CAST(platform AS TEXT), 1, 200) AS platform,"
                           " (SELECT * FROM pragma_user_version) AS format_version,"
                           " CAST(started_unix_ns / 1000000 AS INTEGER) AS started_unix_ms,"
                           " CAST(end_ns - begin_ns AS INTEGER) AS duration_ns, substr(ended, 1, 20) AS ended,"
                           " CAST(dropped AS INTEGER) AS dropped, pinned AS \"pinned:bool\","
                           " (SELECT count(*) FROM notes) AS notes,"
                           " (SELECT substr(text, 1, 200) FROM notes ORDER BY id LIMIT 1) AS note,"
                           " NULL AS errors, NULL AS frames, NULL AS median_frame_ns, NULL AS p99_frame_ns"
                           " FROM session");
}

/* ---- Frame times ---- */

static cJSON *histogram_json(const histogram *self)
{
    cJSON *json = cJSON_CreateObject();
    json_add(json, "min_ns", json_int(self->min_ns));
    json_add(json, "max_ns", json_int(self->max_ns));
    cJSON *buckets = json_add(json, "buckets", cJSON_CreateArray());
    for (unsigned i = 0; i < self->bucket_count; i++) {
        if (self->counts[i] > 0) {
            json_push(buckets, json_int(self->first_bucket + i));
            json_push(buckets, json_int(self->counts[i]));
        }
    }
    return json;
}

/* Reads a bucket and the count after it. Returns false unless both are in range. */
static bool read_bucket(const cJSON *item, unsigned first, unsigned last, int64_t *bucket, int64_t *count)
{
    return json_as_int(item, bucket) && json_as_int(item->next, count) && *bucket >= first && *bucket <= last &&
           *count > 0 && *count <= MAX_BUCKET_COUNT;
}

bool session_summary_add_frames(histogram *sum, const cJSON *frame_histogram)
{
    int64_t min_ns = json_get_int(frame_histogram, "min_ns", 0);
    int64_t max_ns = json_get_int(frame_histogram, "max_ns", 0);
    const cJSON *buckets = json_get(frame_histogram, "buckets");
    if (min_ns <= 0 || max_ns < min_ns || max_ns > MAX_FRAME_NS || cJSON_GetArraySize(buckets) == 0) {
        return true;
    }
    unsigned first = histogram_bucket(sum, min_ns);
    unsigned last = histogram_bucket(sum, max_ns);
    int64_t bucket;
    int64_t count;
    for (const cJSON *item = buckets->child; item != NULL; item = item->next->next) {
        if (item->next == NULL || !read_bucket(item, first, last, &bucket, &count)) {
            return true;
        }
    }
    if (!histogram_widen(sum, first) || !histogram_widen(sum, last)) {
        return false;
    }
    sum->min_ns = sum->count == 0 ? min_ns : min_i64(sum->min_ns, min_ns);
    sum->max_ns = max_i64(sum->max_ns, max_ns);
    for (const cJSON *item = buckets->child; item != NULL; item = item->next->next) {
        if (read_bucket(item, first, last, &bucket, &count)) {
            sum->counts[bucket - sum->first_bucket] += count;
            sum->count += count;
        }
    }
    return true;
}

static void add_world_frames(db *file, int64_t world_id, histogram *sum)
{
    frame_lengths lengths;
    frame_lengths_in(file, world_id, -QUERY_MAX_TIME_NS, QUERY_MAX_TIME_NS, 0, &lengths);
    cJSON *json = histogram_json(&lengths.durations);
    if (!session_summary_add_frames(sum, json)) {
        fail_out_of_memory(&file->failure);
    }
    cJSON_Delete(json);
    frame_lengths_free(&lengths);
}

/* A game may open a world for each match, so worlds of one name count as one. */
static void add_frames(db *file, cJSON *summary, cJSON *details)
{
    cJSON *busiest = DB_OBJECT(file, "SELECT name FROM worlds w GROUP BY name"
                                     " ORDER BY total((SELECT max(tick) + 1 FROM frames WHERE world_id = w.id)) DESC,"
                                     " min(id) LIMIT 1");
    const char *name = json_get_text(busiest, "name", NULL);
    histogram sum = {.precision = HISTOGRAM_FINE};
    for (sqlite3_stmt *row = DB_QUERY(file, "SELECT id FROM worlds WHERE name = ?", db_text(name));
         db_next(file, row);) {
        add_world_frames(file, sqlite3_column_int64(row, 0), &sum);
    }
    json_set(summary, "frames", json_int(sum.count));
    json_set(summary, "median_frame_ns", json_int_if(sum.count > 0, histogram_quantile(&sum, 0.5, 0)));
    json_set(summary, "p99_frame_ns", json_int_if(sum.count > 0, histogram_quantile(&sum, 0.99, 0)));
    json_add(details, "world", json_text(name));
    json_add(details, "frame_histogram", histogram_json(&sum));
    histogram_free(&sum);
    cJSON_Delete(busiest);
}

/* ---- Crashes and hangs ---- */

static cJSON *signature_of_line(db *file, const cJSON *finding, const char *cause)
{
    return stack_signature(file, json_get_int(finding, "stack_id", 0), json_get_text(finding, "whole_text", ""), cause);
}

/* Moves the signature into a finding, in place of the two members that give the line's stack. */
static void sign(cJSON *finding, cJSON *signature)
{
    json_merge(finding, signature);
    cJSON_DeleteItemFromObjectCaseSensitive(finding, "stack_id");
    cJSON_DeleteItemFromObjectCaseSensitive(finding, "whole_text");
}

/* A session can end as crashed without the line that tells of it. */
static cJSON *list_crashes(db *file)
{
    cJSON *crashes = DB_OBJECTS(
        file, "SELECT 1 AS count, coalesce(substr(c.cause, 1, 200), 'Crashed, and the cause was not recorded') AS text,"
              " coalesce((SELECT max((SELECT max(end_ns) FROM frames WHERE world_id = w.id"
              "  AND end_ns <= coalesce(c.time_ns, s.end_ns))) FROM worlds w), c.time_ns, s.end_ns) AS time_ns,"
              " c.seq, NULL AS world_id, c.stack_id, (SELECT text FROM log_lines WHERE seq = c.seq) AS whole_text"
              " FROM session s LEFT JOIN crash c WHERE c.seq IS NOT NULL OR s.ended = 'crashed' LIMIT 1");
    cJSON *crash;
    cJSON_ArrayForEach (crash, crashes) {
        sign(crash, signature_of_line(file, crash, json_get_text(crash, "text", "")));
    }
    return crashes;
}

static cJSON *find_by_key(const cJSON *findings, const char *key)
{
    cJSON *finding;
    cJSON_ArrayForEach (finding, findings) {
        if (strcmp(json_get_text(finding, "key", ""), key) == 0) {
            return finding;
        }
    }
    return NULL;
}

static bool are_alike(const cJSON *a, const cJSON *b)
{
    return strcmp(json_get_text(a, "likeness", ""), json_get_text(b, "likeness", "")) == 0;
}

/* Returns the one that stands for all hangs like this one, or NULL where they are different faults. */
static cJSON *find_best_alike(const cJSON *hangs, const cJSON *hang)
{
    cJSON *best = NULL;
    int exact_count = 0;
    cJSON *it;
    cJSON_ArrayForEach (it, hangs) {
        if (are_alike(it, hang)) {
            bool is_exact = cJSON_IsTrue(json_get(it, "is_exact"));
            exact_count += is_exact;
            best = best == NULL || is_exact ? it : best;
        }
    }
    return exact_count <= 1 ? best : NULL;
}

/* A game that is killed may leave its last hang without lines. The playtest would join that to an earlier one with
 * them, and then count this session twice. */
static void join_alike(cJSON *hangs)
{
    for (cJSON *hang = cJSON_GetArrayItem(hangs, 0), *next = NULL; hang != NULL; hang = next) {
        next = hang->next;
        cJSON *best = find_best_alike(hangs, hang);
        if (best != NULL && best != hang) {
            json_set(best, "count", json_int(json_get_int(best, "count", 0) + json_get_int(hang, "count", 0)));
            cJSON_Delete(cJSON_DetachItemViaPointer(hangs, hang));
        }
    }
}

/* A running thread's samples count from halfway to the warning, as the frame may have begun with other work. */
static cJSON *signature_of_hang(db *file, const cJSON *hang)
{
    cJSON *samples = DB_OBJECTS(
        file,
        "WITH hang AS (SELECT CAST(substr(text, instr(text, '. Thread ') + 9) AS INTEGER) AS thread_id,"
        "  time_ns - CAST(substr(text, instr(text, ' has not ticked for ') + 20) * 1e9 / 2 AS INTEGER) AS from_ns,"
        "  (SELECT time_ns FROM log_lines WHERE seq > ?1 AND site_id IS NULL AND text GLOB 'The hang is over after *'"
        "   ORDER BY seq LIMIT 1) AS to_ns"
        "  FROM log_lines WHERE seq = ?1 AND text GLOB '*. Thread * is running*')"
        " SELECT stack_id, count(*) AS count FROM (SELECT stack_id FROM sample_points s"
        "  CROSS JOIN stack_nodes n ON n.id = s.stack_id CROSS JOIN stack_places p ON p.id = n.place_id"
        "  WHERE time_ns >= (SELECT from_ns FROM hang) AND time_ns < coalesce((SELECT to_ns FROM hang), ?2)"
        "  AND thread_id = (SELECT thread_id FROM hang) AND NOT p.is_pending ORDER BY time_ns LIMIT ?3)"
        " GROUP BY stack_id ORDER BY count DESC, stack_id",
        db_int(json_get_int(hang, "seq", 0)), db_int(INT64_MAX), db_int(SAMPLES_OF_A_HANG));
    cJSON *signature = loop_signature(file, samples);
    cJSON_Delete(samples);
    return signature != NULL ? signature : signature_of_line(file, hang, "");
}

/* Porthole's own lines have no call site, which tells them from a game's line with the same words. */
static cJSON *list_hangs(db *file)
{
    cJSON *hangs = cJSON_CreateArray();
    /* clang-format off */
    sqlite3_stmt *row = DB_QUERY(file,
        "SELECT 1 AS count, " SQL_FIRST_LINE("text") " AS text, time_ns, seq, NULL AS world_id, text AS whole_text,"
        " (SELECT stack_id FROM log_stacks WHERE seq = l.seq) AS stack_id FROM log_lines l"
        " WHERE severity > 0 AND severity = 1 AND site_id IS NULL AND text GLOB 'Hang: * has not ticked for *'"
        " ORDER BY seq LIMIT ?", db_int(MAX_HANGS));
    /* clang-format on */
    while (db_next(file, row)) {
        cJSON *hang = db_row(row);
        sign(hang, signature_of_hang(file, hang));
        cJSON *earlier = find_by_key(hangs, json_get_text(hang, "key", ""));
        if (earlier != NULL) {
            json_set(earlier, "count", json_int(json_get_int(earlier, "count", 0) + 1));
            cJSON_Delete(hang);
        } else {
            json_push(hangs, hang);
        }
    }
    join_alike(hangs);
    return hangs;
}

/* ---- Errors ---- */

static const char *file_name_of(const char *path)
{
    for (const char *at = path; *at != '\0'; at++) {
        if (*at == '/' || *at == '\\') {
            path = at + 1;
        }
    }
    return path;
}

/* Each build machine has its own folders, so a site is its file's name and its line. An error with no site goes by its
 * text. The likeness is what stays the same when the line moves: the file, and the text without its numbers. */
static void sign_error(cJSON *site)
{
    const char *name = file_name_of(json_get_text(site, "file", ""));
    buffer text = {0};
    buffer_append_string(&text, name);
    for (const char *at = json_get_text(site, "text", ""); *at != '\0'; at++) {
        if (strchr("0123456789.-", *at) == NULL) {
            buffer_append_char(&text, *at);
        }
    }
    json_add(site, "likeness", signature_key(&text));
    if (*name != '\0') {
        buffer_clear(&text);
        buffer_printf(&text, "%s:%lld", name, (long long)json_get_int(site, "line", 0));
    }
    json_add(site, "key", signature_key(&text));
    buffer_free(&text);
}

/* A log line about an object is on the timeline too, under the source "Log", and counts once. With min(), SQLite takes
 * the other columns from the first row of each group. */
static void add_errors(db *file, cJSON *summary, cJSON *details)
{
    /* clang-format off */
    sqlite3_stmt *row = DB_QUERY(file,
        "SELECT e.count, " SQL_FIRST_LINE("e.text") " AS text, e.time_ns, e.seq, e.world_id, s.file, s.line FROM ("
        " SELECT count(*) AS count, min(seq) AS seq, text, time_ns, NULL AS world_id, site_id FROM log_lines"
        " WHERE severity > 0 AND severity = 2 AND seq IS NOT (SELECT crash_seq FROM log_state)"
        " GROUP BY site_id, iif(site_id IS NULL, substr(text, 1, 200), NULL)"
        " UNION ALL"
        " SELECT count(*), min(t.seq), t.text, t.time_ns, l.world_id, t.site_id"
        " FROM timeline t CROSS JOIN lanes l ON l.id = t.lane_id"
        " WHERE t.severity = 2 AND NOT (l.source = 'Log' AND l.category IN (SELECT name FROM log_channels))"
        " GROUP BY t.site_id, iif(t.site_id IS NULL, substr(t.text, 1, 200), NULL)"
        ") e LEFT JOIN sites s ON s.id = e.site_id ORDER BY e.count DESC, e.time_ns");
    /* clang-format on */
    cJSON *sites = json_add(details, "error_sites", cJSON_CreateArray());
    int64_t total = 0;
    for (int listed = 0; db_next(file, row);) {
        int64_t count = sqlite3_column_int64(row, 0);
        total += count;
        cJSON *site = db_row(row);
        sign_error(site);
        cJSON *earlier = find_by_key(sites, json_get_text(site, "key", ""));
        if (earlier != NULL) {
            json_set(earlier, "count", json_int(json_get_int(earlier, "count", 0) + count));
        }
        if (earlier == NULL && listed < MAX_ERROR_SITES) {
            json_push(sites, site);
            listed++;
        } else {
            cJSON_Delete(site);
        }
    }
    json_set(summary, "errors", json_int(total));
}

cJSON *session_summary(db *file)
{
    cJSON *summary = session_summary_facts(file);
    cJSON *details = json_add(summary, "details", cJSON_CreateObject());
    add_frames(file, summary, details);
    json_add(details, "crashes", list_crashes(file));
    json_add(details, "hangs", list_hangs(file));
    add_errors(file, summary, details);
    return summary;
}
