/* Turns a thread's begins, ends and items into calls of the zone writer, and repairs their nesting.
 *
 * An end that has an id ends the innermost open zone with that id. Zones inside that one have lost their ends, as to a
 * longjmp, and are cut short. An end that fits no zone is ignored. Each such fault gives one warning for its site.
 *
 * A stage's zone gives way without a warning. It is cut short when a zone around it ends, and when it ends itself, it
 * first waits for the game's zones that began in it. */
#include "storage/features/profile/zone_reading.h"

#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/features/timeline/timeline_replay.h"
#include "storage/journal/format.h"

/* Recursion comes back, so zones that stay too deep for this long have lost their ends. */
#define TOO_DEEP_PATIENCE_NS INT64_C(1000000000)

enum { MAX_OPEN_ZONES = 65536, MAX_GIVEN_TRACKS = 256 };

typedef enum fault {
    FAULT_MISSING_END,
    FAULT_STRAY_END,
    FAULT_STRAY_POP,
    FAULT_FOREIGN_END,
    FAULT_OPEN_AT_EXIT,
    FAULT_TOO_DEEP,
    FAULT_NOT_INNERMOST,
    FAULT_BAD_TIMES,
    FAULT_TOO_MANY_TRACKS,
} fault;

/* Each warning is the zone's name in quotes, and then this. */
static const char *const fault_texts[] = {
    [FAULT_MISSING_END] =
        "never ended, and was cut short with the zone around it. Is an end missing, was it skipped by "
        "a longjmp, or has its fiber moved to another thread?",
    [FAULT_STRAY_END] = "was ended when it was not open. Was it ended twice, or after the zone around it?",
    [FAULT_STRAY_POP] = "A zone was ended on a thread that had none open. Is a begin missing, or did it come before "
                        "ph_start?",
    [FAULT_FOREIGN_END] = "was ended on another thread than it began on, so its end was ignored. For work that moves "
                          "between threads, as a fiber does, use a span",
    [FAULT_OPEN_AT_EXIT] = "was still open when its thread exited, and was cut short",
    [FAULT_TOO_DEEP] = "is nested more than 1024 deep, and such zones are left out. Is an end missing?",
    [FAULT_NOT_INNERMOST] = "was given a text or a value while it was not the innermost zone, and that was ignored",
    [FAULT_BAD_TIMES] =
        "was given to ph_zone_given with times that are in the wrong order, or not of the session's past, "
        "and was left out. They must be on the clock of ph_now_ns",
    [FAULT_TOO_MANY_TRACKS] = "was left out, as there are 256 tracks with given times already",
};

/* ---- Sites and warnings ---- */

/* An id is undefined while its record has found no room in the journal, or if the game has made it up. */
static uint32_t site_of(profile_state *profile, uint32_t id)
{
    uint32_t site = profile->sites[id & ZONE_ID_MASK];
    return site != 0 ? site : zone_writer_site(profile->writer, "(name not recorded)", "", db_null(), 0);
}

/* The hot loop relies on 0 and the items' codes having no site. */
void reading_set_site(profile_state *profile, uint32_t id, uint32_t site)
{
    if (id != 0 && id < ZONE_ID_LIMIT) {
        profile->sites[id] = (uint16_t)site;
    }
}

bool reading_define_site(replay *self, void *state, journal_record *record)
{
    profile_state *profile = state;
    uint32_t id = bytes_u32(&record->body) & ZONE_ID_MASK;
    int32_t line = (int32_t)bytes_u32(&record->body);
    uint32_t color = bytes_u32(&record->body) & 0xFFFFFF;
    const char *name = replay_string(self, &record->body);
    const char *function = replay_string(self, &record->body);
    db_value location = db_intern_site(self->file, &self->site_ids, replay_string(self, &record->body), line);
    reading_set_site(profile, id, zone_writer_site(profile->writer, name, function, location, color));
    DB_RUN(self->file, "INSERT OR REPLACE INTO journal_zone_sites VALUES (?, ?)", db_int(id),
           db_int(profile->sites[id]));
    return true;
}

/* Appends the name of an id to self->text, and returns its row of `sites` or a null. */
static db_value append_name(replay *self, profile_state *profile, uint32_t id)
{
    db_value location = db_null();
    sqlite3_stmt *row = DB_QUERY(
        self->file, "SELECT name, site_id FROM zone_sites s JOIN zone_names n ON n.id = name_id WHERE s.id = ?",
        db_int(site_of(profile, id)));
    if (db_next(self->file, row)) {
        buffer_printf(&self->text, "%s", db_column_text(row, 0));
        location = db_int_if(sqlite3_column_int64(row, 1) != 0, sqlite3_column_int64(row, 1));
    }
    sqlite3_reset(row);
    return location;
}

/* Puts a warning on the default world's timeline, beside those for other wrong calls. `id` may be 0. */
static void warn(const reading *self, fault kind, uint32_t id)
{
    profile_state *profile = self->profile;
    uint32_t key = (uint32_t)kind << 16 | (id & ZONE_ID_MASK);
    if (profile->warning_count == MAX_WARNINGS) {
        return;
    }
    for (size_t i = 0; i < profile->warning_count; i++) {
        if (profile->warned[i] == key) {
            return;
        }
    }
    profile->warned[profile->warning_count++] = key;

    replay *replaying = self->replaying;
    db_value location = db_null();
    buffer_clear(&replaying->text);
    if (id != 0) {
        buffer_printf(&replaying->text, "The zone \"");
        location = append_name(replaying, profile, id);
        buffer_printf(&replaying->text, "\" ");
    }
    buffer_printf(&replaying->text, "%s", fault_texts[kind]);
    timeline_store *timeline = timeline_of_replay(replaying);
    int64_t world_id = replay_world(replaying, &(journal_record){0});
    timeline_add(timeline,
                 &(timeline_row){.time_ns = min_i64(self->track->time_ns, replaying->time_ns),
                                 .lane_id = timeline_lane(timeline, world_id, TIMELINE_EVENT, "Porthole", "Misuse"),
                                 .severity = 1,
                                 .text = db_buffer_text(&replaying->text),
                                 .object = db_null(),
                                 .frame = db_null(),
                                 .tick = db_null(),
                                 .site_id = location,
                                 .thread = db_int(self->stream->at.thread),
                                 .kind = TIMELINE_EVENT});
}

/* ---- Nesting ---- */

/* Takes the zones beyond `depth` off the stream's own stack, with their texts. */
static void pop_to(zone_stream *stream, size_t depth)
{
    stream->open_ids.count = depth;
    for (zone_text_mark mark; (mark = zone_stream_last_text(stream)).depth > depth;) {
        stream->texts.size = mark.start;
    }
}

static void cut_short_to(const reading *self, size_t depth, int64_t time_ns)
{
    zone_unwind(self->track, (uint32_t)depth, time_ns);
    pop_to(self->stream, depth);
}

/* Returns the depth of the outermost open zone whose id is open again inside it, which is where a leak starts. */
static size_t first_repeated(const zone_stream *stream)
{
    const uint16_t *ids = stream->open_ids.items;
    for (size_t outer = 0; outer < ZONE_MAX_DEPTH; outer++) {
        for (size_t inner = outer + 1; inner < ZONE_MAX_DEPTH; inner++) {
            if (ids[inner] == ids[outer]) {
                return outer;
            }
        }
    }
    return 0;
}

/* Without the repair, a thread that leaks zones would never have another one stored. */
void reading_begin_zone(const reading *self, uint32_t id, int64_t time_ns)
{
    zone_stream *stream = self->stream;
    size_t depth = stream->open_ids.count;
    if (depth == ZONE_MAX_DEPTH) {
        stream->at.too_deep_ns = time_ns;
        warn(self, FAULT_TOO_DEEP, stream->open_ids.items[ZONE_MAX_DEPTH / 2]);
    } else if (depth > ZONE_MAX_DEPTH &&
               (depth >= MAX_OPEN_ZONES || time_ns - TOO_DEEP_PATIENCE_NS > stream->at.too_deep_ns)) {
        cut_short_to(self, first_repeated(stream), time_ns);
    }
    if (ARRAY_PUSH(&stream->open_ids, (uint16_t)id)) {
        zone_begin(self->track, site_of(self->profile, id), time_ns);
    } else {
        fail_out_of_memory(&self->replaying->file->failure);
    }
}

/* Returns the id of the innermost of the game's own zones that is deeper than `depth`, or 0 if there is none. */
static uint32_t innermost_below(const zone_stream *stream, size_t depth)
{
    for (size_t at = stream->open_ids.count; at > depth; at--) {
        if (!zone_id_is_stage(stream->open_ids.items[at - 1])) {
            return stream->open_ids.items[at - 1];
        }
    }
    return 0;
}

void reading_end_zone(const reading *self, uint32_t id, int64_t time_ns, bool is_exact)
{
    zone_stream *stream = self->stream;
    uint16_t *ids = stream->open_ids.items;
    size_t depth = stream->open_ids.count;
    uint32_t wanted = id != 0 ? id : innermost_below(stream, 0);
    while (depth > 0 && ids[depth - 1] != wanted) {
        depth--;
    }
    if (depth == 0) {
        if (!zone_id_is_stage(id)) {
            warn(self, id != 0 ? FAULT_STRAY_END : FAULT_STRAY_POP, id);
        }
        return;
    }
    uint32_t unended = innermost_below(stream, depth);
    if (unended != 0 && zone_id_is_stage(id)) {
        ids[depth - 1] = ZONE_ENDED_STAGE_ID;
        return;
    }
    cut_short_to(self, is_exact ? depth : depth - 1, time_ns);
    if (is_exact) {
        pop_to(stream, depth - 1);
        zone_end(self->track, time_ns);
    }
    while (stream->open_ids.count > 0 && ids[stream->open_ids.count - 1] == ZONE_ENDED_STAGE_ID) {
        cut_short_to(self, stream->open_ids.count - 1, time_ns);
    }
    if (unended != 0) {
        warn(self, FAULT_MISSING_END, unended);
    }
}

void reading_end_thread(const reading *self, int64_t time_ns)
{
    zone_stream *stream = self->stream;
    uint32_t unended = innermost_below(stream, 0);
    if (unended != 0 && stream->at.gap_ns == 0) {
        warn(self, FAULT_OPEN_AT_EXIT, unended);
    }
    pop_to(stream, 0);
    zone_track_end(self->track, max_i64(time_ns, self->track->time_ns));
}

/* ---- Items ---- */

/* Adds a line to the innermost zone's text, and gives the store the whole of that. */
static void add_text(const reading *self, const char *line)
{
    zone_stream *stream = self->stream;
    buffer *texts = &stream->texts;
    zone_text_mark mark = zone_stream_last_text(stream);
    if (mark.depth != stream->open_ids.count) {
        mark = (zone_text_mark){(uint32_t)texts->size, (uint32_t)stream->open_ids.count};
    } else if (texts->size - sizeof mark - mark.start < ZONE_MAX_TEXT_BYTES) {
        texts->size -= sizeof mark;
        buffer_append(texts, "\n", 1);
    } else {
        return;
    }
    buffer_append(texts, line, strlen(line));
    if (!texts->failed) {
        zone_annotate(self->track, &(zone_notes){.text = buffer_text(texts) + mark.start});
    }
    buffer_append(texts, &mark, sizeof mark);
    if (texts->failed) {
        fail_out_of_memory(&self->replaying->file->failure);
    }
}

static void add_notes(const reading *self, zone_item_kind kind, uint32_t id, bytes body)
{
    const zone_stream *stream = self->stream;
    if (stream->open_ids.count == 0 || stream->open_ids.count > ZONE_MAX_DEPTH) {
        return;
    }
    if (id != 0 && stream->open_ids.items[stream->open_ids.count - 1] != id) {
        warn(self, FAULT_NOT_INNERMOST, id);
        return;
    }
    buffer *text = &self->replaying->text;
    buffer_clear(text);
    zone_notes notes = {0};
    switch (kind) {
    case ZONE_ITEM_TEXT:
        text_append_clean(text, (const char *)body.at, body.left);
        add_text(self, buffer_text(text));
        return;
    case ZONE_ITEM_PRINTF: {
        const char *format = bytes_string(&body);
        format_render(text, format, &body);
        add_text(self, buffer_text(text));
        return;
    }
    case ZONE_ITEM_NUMBER:
        notes.has_number = true;
        notes.number = bytes_double(&body);
        break;
    case ZONE_ITEM_OBJECT:
        notes.has_object = true;
        notes.object = bytes_u64(&body);
        notes.world_id = replay_find_world(self->replaying, (uint16_t)bytes_u64(&body));
        replay_world(self->replaying, &(journal_record){.world_id = notes.world_id});
        break;
    case ZONE_ITEM_COLOR:
        notes.color = bytes_u32(&body) & 0xFFFFFF;
        break;
    default:
        zone_rename(self->track, site_of(self->profile, bytes_u32(&body)));
        return;
    }
    zone_annotate(self->track, &notes);
}

/* Returns NULL if there are too many, and on failure. */
static zone_track *given_track_of(const reading *self, uint32_t id)
{
    profile_state *profile = self->profile;
    for (size_t i = 0; i < profile->given_tracks.count; i++) {
        if (profile->given_tracks.items[i].id == id) {
            return profile->given_tracks.items[i].track;
        }
    }
    if (profile->given_tracks.count == MAX_GIVEN_TRACKS) {
        return NULL;
    }
    buffer_clear(&self->replaying->text);
    append_name(self->replaying, profile, id);
    zone_track *track = zone_writer_given_track(profile->writer, id, buffer_text(&self->replaying->text));
    if (!ARRAY_PUSH(&profile->given_tracks, (given_track){id, track})) {
        fail_out_of_memory(&self->replaying->file->failure);
    }
    return track;
}

/* A GPU's clock is matched to the session's only roughly, so an end may lie a little in the future. */
static void add_given(const reading *self, bytes body, int64_t time_ns)
{
    const int64_t tolerance_ns = 1000000000;
    given_zone given;
    bytes_read(&body, &given, sizeof given);
    if (given.begin_ns < 0 || given.end_ns < given.begin_ns || given.end_ns > time_ns + tolerance_ns) {
        warn(self, FAULT_BAD_TIMES, given.id);
        return;
    }
    zone_track *track = given_track_of(self, given.track & ZONE_ID_MASK);
    if (track != NULL) {
        zone_add(track, site_of(self->profile, given.id), given.begin_ns, given.end_ns, NULL);
    } else {
        warn(self, FAULT_TOO_MANY_TRACKS, given.id);
    }
}

static void add_usage(const reading *self, bytes body, int64_t time_ns)
{
    frame_usage usage;
    bytes_read(&body, &usage, sizeof usage);
    if (usage.span_ns > 0 && usage.cpu_ns >= 0) {
        zone_track_cpu_time(self->track,
                            &(zone_cpu_time){.world_id = replay_find_world(self->replaying, (uint16_t)usage.world),
                                             .time_ns = time_ns,
                                             .span_ns = usage.span_ns,
                                             .cpu_ns = min_i64(usage.cpu_ns, usage.span_ns),
                                             .waits = max_i64(usage.voluntary_switches, -1),
                                             .preemptions = max_i64(usage.involuntary_switches, -1)});
    }
}

static void end_gap(const reading *self, bytes body, int64_t time_ns)
{
    zone_gap gap;
    bytes_read(&body, &gap, sizeof gap);
    self->stream->at.gap_ns = 0;
    if (gap.count > 0) {
        int64_t to_ns = min_i64(replay_time_of(self->replaying, gap.to), time_ns);
        int64_t from_ns = min_i64(replay_time_of(self->replaying, gap.from), to_ns);
        zone_track_gap(self->track, from_ns, to_ns, (int64_t)(gap.count & UINT32_MAX));
    }
}

void reading_add_item(const reading *self, zone_item_kind kind, uint32_t id, bytes body, int64_t time_ns)
{
    size_t depth = self->stream->open_ids.count;
    switch (kind) {
    case ZONE_ITEM_STAMP:
        break;
    case ZONE_ITEM_TEXT:
    case ZONE_ITEM_PRINTF:
    case ZONE_ITEM_NUMBER:
    case ZONE_ITEM_OBJECT:
    case ZONE_ITEM_COLOR:
    case ZONE_ITEM_RENAME:
        add_notes(self, kind, id, body);
        break;
    case ZONE_ITEM_GIVEN:
        add_given(self, body, time_ns);
        break;
    case ZONE_ITEM_USAGE:
        add_usage(self, body, time_ns);
        break;
    case ZONE_ITEM_FOREIGN_END:
        warn(self, FAULT_FOREIGN_END, id);
        break;
    case ZONE_ITEM_STAGE_GONE:
        reading_end_zone(self, id, self->track->time_ns, false);
        break;
    case ZONE_ITEM_GAP_BEGIN:
        self->stream->at.gap_ns = max_i64(time_ns, 1);
        break;
    case ZONE_ITEM_GAP_END:
        end_gap(self, body, time_ns);
        break;
    case ZONE_ITEM_LOST_ENDS:
        cut_short_to(self, depth - min_size(depth, bytes_u32(&body)), time_ns);
        break;
    default:
        replay_count_damage(self->replaying);
    }
}
