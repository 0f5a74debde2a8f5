/* Replays the profile: decodes each thread's words, gives them their times, and feeds the zone writer.
 *
 * The words are read after the records, and up to the same stamp. So the frames and the names that they need are known.
 * How far each thread has been read is committed with the zones, so none is lost or repeated. */
#include "storage/base/numbers.h"
#include "storage/features/profile/zone_reading.h"

#define STAMP_BITS (64 - ZONE_STAMP_SHIFT)
#define SHORT_STEP_TICKS (UINT64_C(1) << 30) /* Nearly every word is less than this after the one before it. */
#define SKEW_TICKS (INT64_C(1) << 24)        /* This is far more than two cores' counters differ by. */
#define RECENT_TICKS (INT64_C(1) << 36)      /* A word that is read live is seldom older than this. */
/* Recovery does not believe a word that is later than every record and anchor by this much. */
#define MAX_UNREAD_NS INT64_C(3600000000000)

/* ---- Stamps ---- */

static void rebase(reading *self, uint64_t stamp)
{
    replay *replaying = self->replaying;
    self->stream->at.stamp = self->base_stamp = stamp;
    self->base_ns = replay_time_of(replaying, stamp);
    uint64_t moved = journal_stamp_after_jump(replay_journal_header(replaying), stamp);
    self->base_until = self->until == UINT64_MAX ? UINT64_MAX : self->until - (moved - stamp);
    /* Only a stamp from before an earlier reset of the counter, or a corrupt one, is so late. */
    if (self->base_ns - MAX_UNREAD_NS > replaying->time_ns || (replaying->window->counter && moved > self->until)) {
        self->base_ns = replaying->time_ns;
    }
}

static inline int64_t time_of(const reading *self, uint64_t stamp)
{
    return self->base_ns + (int64_t)((double)(int64_t)(stamp - self->base_stamp) * self->ns_per_tick);
}

/* How far a word's stamp is after a whole one, taking the nearest of the values that it can stand for. */
static int64_t ticks_after(uint64_t stamp, uint64_t word)
{
    uint64_t step = ((word >> ZONE_STAMP_SHIFT) - stamp) & ((UINT64_C(1) << STAMP_BITS) - 1);
    return step < UINT64_C(1) << (STAMP_BITS - 1) ? (int64_t)step : (int64_t)step - (INT64_C(1) << STAMP_BITS);
}

/* Gives a word its whole stamp. After a breakpoint or a suspend of many hours, only the present tells what that is.
 * Returns false for a stamp that cannot be right, as on a page that a power cut has left stale. */
static bool whole_stamp(const reading *self, uint64_t word, uint64_t *stamp)
{
    uint64_t previous = self->stream->at.stamp;
    int64_t step = ticks_after(previous, word);
    *stamp = previous + (uint64_t)step;
    if (step >= -SKEW_TICKS && step < (int64_t)SHORT_STEP_TICKS) {
        return true;
    }
    if (self->replaying->window->counter == NULL) {
        return step > 0;
    }
    uint64_t present = self->replaying->window->counter();
    int64_t after_present = ticks_after(present, word);
    if (step < 0 || (after_present > -RECENT_TICKS && after_present < RECENT_TICKS)) {
        *stamp = present + (uint64_t)after_present;
    }
    return true;
}

static bool is_for_later(const reading *self, uint64_t stamp)
{
    const journal_window *window = self->replaying->window;
    const journal_header *header = replay_journal_header(self->replaying);
    uint64_t present = UINT64_MAX;
    if (window->counter != NULL) {
        present = journal_stamp_after_jump(header, window->counter()) + SKEW_TICKS;
    }
    return journal_is_for_later(journal_stamp_after_jump(header, stamp), self->until, present);
}

/* ---- Words ---- */

static uint64_t load_word(const uint64_t *word)
{
    return atomic_load_explicit((_Atomic uint64_t *)word, memory_order_acquire);
}

/* The hot loop: reads begins and ends for as long as they are the plain ones, and leaves the rest to read_word. */
static void read_plain_words(const reading *self, const uint64_t *words)
{
    zone_stream *stream = self->stream;
    zone_track *track = self->track;
    const uint16_t *sites = self->profile->sites;
    uint16_t *open_ids = stream->open_ids.items;
    size_t max_depth = min_size(stream->open_ids.capacity, ZONE_MAX_DEPTH);
    size_t depth = stream->open_ids.count;
    size_t text_depth = zone_stream_last_text(stream).depth; /* The end of a zone with a text is not a plain one. */
    uint64_t stamp = stream->at.stamp;
    size_t offset = stream->at.offset;
    const reading clock = *self; /* A copy stays in registers, which the stores to the track could otherwise change. */
    for (; offset < ZONE_CHUNK_WORDS; offset++) {
        uint64_t word = load_word(&words[offset]);
        uint64_t step = (word - (stamp << ZONE_STAMP_SHIFT)) >> ZONE_STAMP_SHIFT;
        uint32_t id = word & ZONE_ID_MASK;
        if (step >= SHORT_STEP_TICKS || stamp + step >= clock.base_until) {
            break;
        }
        if (word & ZONE_END) {
            if (depth <= text_depth) {
                break;
            }
            uint32_t innermost = open_ids[depth - 1];
            bool is_its_end = id == innermost || (id == 0 && !zone_id_is_stage(innermost));
            if (!is_its_end || (depth > 1 && open_ids[depth - 2] == ZONE_ENDED_STAGE_ID)) {
                break;
            }
            depth--;
            zone_end(track, time_of(&clock, stamp + step));
        } else {
            /* Neither an item nor the zero after the last word has a site. */
            if (depth >= max_depth || sites[id] == 0) {
                break;
            }
            open_ids[depth++] = (uint16_t)id;
            zone_begin(track, sites[id], time_of(&clock, stamp + step));
        }
        stamp += step;
    }
    stream->open_ids.count = depth;
    stream->at.stamp = stamp;
    stream->at.offset = (uint32_t)offset;
}

typedef enum progress { WORD_READ, WORD_IS_FOR_LATER, NO_MORE_WORDS } progress;

/* After a corrupt word the rest of the chunk is skipped, since the next word cannot be told from an item's data. */
static progress skip_damage(const reading *self)
{
    replay_count_damage(self->replaying);
    self->stream->at.offset = ZONE_CHUNK_WORDS;
    return NO_MORE_WORDS;
}

/* Reads one word of any kind, with the rest of its item. */
static progress read_word(reading *self, const uint64_t *words)
{
    stream_position *at = &self->stream->at;
    uint64_t word = at->offset < ZONE_CHUNK_WORDS ? load_word(&words[at->offset]) : 0;
    if (word == 0) {
        return NO_MORE_WORDS;
    }
    uint32_t code = word & ZONE_CODE_MASK;
    bool is_item = code >= ZONE_ID_LIMIT && code < ZONE_END;
    size_t length = 1;
    zone_item_head head = {0};
    bytes body = {0};
    if (is_item) {
        body = bytes_of(words + at->offset + 1, (ZONE_CHUNK_WORDS - at->offset - 1) * sizeof word);
        bytes_read(&body, &head, sizeof head);
        if (body.failed || head.size > body.left) {
            return skip_damage(self);
        }
        body.left = head.size;
        length = zone_item_words(head.size);
    }
    uint64_t stamp;
    if (code == ZONE_ITEM_STAMP) {
        stamp = bytes_u64(&body);
    } else if (!whole_stamp(self, word, &stamp)) {
        return skip_damage(self);
    }
    if (is_for_later(self, stamp)) {
        return WORD_IS_FOR_LATER;
    }
    if (stamp - at->stamp >= SHORT_STEP_TICKS || stamp >= self->base_until) {
        rebase(self, stamp);
    }
    at->stamp = stamp;
    at->offset += (uint32_t)length;
    if (is_item) {
        reading_add_item(self, (zone_item_kind)code, head.id & ZONE_ID_MASK, body, time_of(self, stamp));
    } else if (code & ZONE_END) {
        reading_end_zone(self, code & ZONE_ID_MASK, time_of(self, stamp), true);
    } else {
        reading_begin_zone(self, code, time_of(self, stamp));
    }
    return WORD_READ;
}

/* Returns whether it has read all the words that the chunk has so far. */
static bool read_chunk(reading *self, const zone_chunk_view *chunk)
{
    const zone_annex *annex = &self->profile->streams.annex;
    const uint64_t *words = zone_chunk_words(annex, chunk->index);
    stream_position *at = &self->stream->at;
    uint32_t first_offset = at->offset;
    uint64_t stamp = at->offset == 0 ? annex->chunks[chunk->index].stamp : at->stamp;
    if (at->offset == 0 && is_for_later(self, stamp)) {
        return false;
    }
    rebase(self, stamp);
    progress last = WORD_READ;
    while (last == WORD_READ && db_ok(self->replaying->file)) {
        read_plain_words(self, words);
        last = read_word(self, words);
    }
    self->profile->bytes_read += (at->offset - first_offset) * sizeof *words;
    self->stream->has_changed |= at->offset != first_offset;
    return last == NO_MORE_WORDS;
}

/* A track's key is the system's number for its thread, which is what records have. */
static zone_track *track_of(profile_state *profile, uint32_t thread)
{
    return zone_writer_thread(profile->writer, thread, thread);
}

static void read_stream(replay *replaying, profile_state *profile, zone_stream *stream, uint64_t until)
{
    const zone_chunk_view *chunk = zone_stream_chunk(&profile->streams, stream, replaying);
    zone_track *track = chunk != NULL ? track_of(profile, stream->at.thread) : NULL;
    if (track == NULL) {
        return;
    }
    /* The store does not keep count of zones that are too deep across a reopening. And it may have the zones of an
     * earlier thread with the same number, whose exit found no room. */
    if (track->depth == ZONE_MAX_DEPTH && stream->open_ids.count > ZONE_MAX_DEPTH) {
        track->depth = (uint32_t)stream->open_ids.count;
    }
    zone_unwind(track, (uint32_t)stream->open_ids.count, track->time_ns);
    double ns_per_tick = replay_ns_per_tick(replaying);
    if (!(ns_per_tick >= 0 && ns_per_tick <= 1000)) {
        ns_per_tick = 0; /* The journal's clock is corrupt. */
    }
    reading self = {replaying, profile, stream, track, .until = until, .ns_per_tick = ns_per_tick};
    /* A chunk's state is from the scan, before its words were read, so a sealed one has no more to come. */
    while (chunk != NULL && read_chunk(&self, chunk) && chunk->state != ZONE_CHUNK_OWNED) {
        zone_stream_finish_chunk(stream, chunk);
        chunk = zone_stream_chunk(&profile->streams, stream, replaying);
    }
    /* After a kill, the last zones are later than the last record. */
    if (replaying->window->counter == NULL) {
        replaying->time_ns = max_i64(replaying->time_ns, track->time_ns);
    }
    if (stream->at.has_ended) {
        reading_end_thread(&self, time_of(&self, stream->at.stamp));
    }
}

/* Reads the words before `until` of the streams with this thread number, or of all if it is 0. */
static void read_streams(replay *self, profile_state *profile, uint32_t thread, uint64_t until)
{
    if (!profile->has_scanned) {
        zone_streams_scan(&profile->streams, self);
        profile->has_scanned = true;
    }
    for (size_t i = 0; i < profile->streams.all.count && db_ok(self->file); i++) {
        zone_stream *stream = &profile->streams.all.items[i];
        if (thread == 0 || stream->at.thread == thread) {
            read_stream(self, profile, stream, until);
        }
    }
}

static size_t read_annex(replay *self, void *state, uint64_t until)
{
    profile_state *profile = state;
    read_streams(self, profile, 0, until);
    size_t size = profile->bytes_read;
    profile->bytes_read = 0;
    profile->has_scanned = false;
    return size;
}

static bool annex_can_wait(void *state)
{
    const zone_annex *annex = &((profile_state *)state)->streams.annex;
    return annex->chunk_count == 0 || atomic_load(&annex->header->free_count) >= annex->chunk_count * 15 / 16;
}

static void release_annex(void *state)
{
    zone_streams_release(&((profile_state *)state)->streams);
}

/* The thread's words catch up first, so that an earlier thread with the same number has ended. */
static bool name_thread(replay *self, void *state, journal_record *record)
{
    uint32_t thread = bytes_u32(&record->body);
    if (thread != 0) {
        read_streams(self, state, thread, replay_until(self, record->header.stamp));
    }
    zone_track *track = track_of(state, thread);
    if (track != NULL) {
        zone_track_rename(track, replay_string(self, &record->body));
    }
    return true;
}

/* ---- The state ---- */

static void open_state(replay *self, void *state)
{
    profile_state *profile = state;
    profile->writer = zone_writer_open(self->file);
    zone_streams_open(&profile->streams, self);
    sqlite3_stmt *row = DB_QUERY(self->file, "SELECT id, site_id FROM journal_zone_sites");
    while (db_next(self->file, row)) {
        reading_set_site(profile, (uint32_t)sqlite3_column_int64(row, 0), (uint32_t)sqlite3_column_int64(row, 1));
    }
}

/* A thread that was in a gap when the game died may have ended any of its zones since. The threads share the count of
 * what no other gap accounts for. */
static void end_open_gaps(replay *self, profile_state *profile)
{
    int64_t gap_count = 0;
    for (size_t i = 0; i < profile->streams.all.count; i++) {
        const stream_position *at = &profile->streams.all.items[i].at;
        gap_count += at->gap_ns != 0 && !at->has_ended;
    }
    if (gap_count == 0) {
        return;
    }
    zone_writer_flush(profile->writer, self->time_ns, false);
    int64_t dropped = (int64_t)(atomic_load(&replay_journal(self)->header->dropped[RECORD_ZONES]) & (INT64_MAX / 2));
    int64_t share = (dropped - DB_NUMBER(self->file, "SELECT sum(count) FROM zone_gaps")) / gap_count;
    for (size_t i = 0; i < profile->streams.all.count; i++) {
        const stream_position *at = &profile->streams.all.items[i].at;
        zone_track *track = at->gap_ns != 0 && !at->has_ended ? track_of(profile, at->thread) : NULL;
        if (track != NULL) {
            int64_t gap_ns = min_i64(max_i64(at->gap_ns, 0), self->time_ns);
            zone_unwind(track, 0, gap_ns);
            zone_track_gap(track, gap_ns, self->time_ns, max_i64(share, 1));
        }
    }
}

static void flush_state(replay *self, void *state, bool is_last)
{
    profile_state *profile = state;
    if (is_last) {
        end_open_gaps(self, profile);
        db_script(self->file, "DELETE FROM journal_zone_sites; DELETE FROM journal_zone_streams");
    } else {
        zone_streams_save(&profile->streams, self->file);
    }
    zone_writer_flush(profile->writer, self->time_ns, is_last);
}

static void close_state(void *state)
{
    profile_state *profile = state;
    zone_writer_close(profile->writer);
    zone_streams_close(&profile->streams);
    ARRAY_FREE(&profile->given_tracks);
}

const replay_feature profile_replay = {
    .handlers =
        {
            [RECORD_ZONE_SITE] = reading_define_site,
            [RECORD_THREAD_NAME] = name_thread,
        },
    .state_size = sizeof(profile_state),
    .open = open_state,
    .read_annex = read_annex,
    .annex_can_wait = annex_can_wait,
    .release_annex = release_annex,
    .flush = flush_state,
    .close = close_state,
};
