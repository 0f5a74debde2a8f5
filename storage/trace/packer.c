/* Turns writes into runs, and decides where blocks end and keyframes go. */
#include "trace/packer.h"

#include "trace/records.h"
#include "trace/scanner.h"

enum {
    MAX_RUN_WRITES = 8192,
    BLOCK_BYTES = 96 << 10,
    /* A keyframe follows this many writes for each object, which bounds how far back a reader has to start. */
    WRITES_PER_KEYED_SLOT = 48,
    MIN_WRITES_PER_KEY = 4096,
    /* Past this, a keyframe lets go of explicit values that were not written since the one before. */
    REMEMBERED_SLOTS = 16384,
};

struct series_packer {
    block_store *store;
    series_state state;
    trace_block block;
    uint64_t piece_mark;
    size_t writes_since_key;
    size_t slots_at_key;
    bool has_overflowed;
    size_t next_slot; /* the likeliest, as games write their objects in the same order each frame */

    trace_run run; /* the open one */
    size_t write_count;
    size_t slots_before_run;
    buffer spans;
    size_t span_first;
    size_t span_end;
    size_t previous_span_end;
    ARRAY_OF(uint64_t) residuals;
};

static void end_span(series_packer *self)
{
    if (self->span_end > self->span_first) {
        buffer_append_varint(&self->spans, zigzag(self->span_first - self->previous_span_end, UINT64_MAX));
        buffer_append_varint(&self->spans, self->span_end - self->span_first);
        self->previous_span_end = self->span_end;
    }
}

static void end_run(series_packer *self)
{
    if (self->write_count == 0) {
        return;
    }
    end_span(self);
    const trace_run *run = &self->run;
    series_state *state = &self->state;
    buffer *out = &self->block.runs;
    buffer_append_char(out, run->is_explicit ? RUN_EXPLICIT : RUN_TRACKED);
    buffer_append_varint(out, (uint64_t)(run->step - state->step));
    buffer_append_varint(out, (uint64_t)run->cause);
    buffer_append_varint(out, (uint64_t)run->site_id);
    buffer_append_char(out, (char)run->format);
    buffer_append_varint(out, state->count - self->slots_before_run);
    pack_ids(out, state->ids + self->slots_before_run, state->count - self->slots_before_run);
    buffer_append_varint(out, self->write_count);
    buffer_append_varint(out, self->spans.size);
    buffer_append(out, self->spans.data, self->spans.size);
    pack_planes(out, self->residuals.items, self->write_count * format_lanes(run->format), format_width(run->format));
    out->failed |= self->spans.failed;

    self->block.last_step = state->step = run->step;
    self->writes_since_key += self->write_count;
    self->slots_before_run = state->count;
    self->write_count = self->span_first = self->span_end = self->previous_span_end = 0;
    buffer_clear(&self->spans);
}

void packer_flush(series_packer *self)
{
    end_run(self);
    if (self->block.runs.size > 0 || self->block.runs.failed) {
        blocks_append(self->store, &self->block, &self->piece_mark);
        buffer_clear(&self->block.runs);
        self->block.after_step = self->block.last_step;
        self->block.is_key = self->block.has_nan = false;
    }
}

/* Slots with no value go, and so do the slopes, which would double a keyframe's size. */
static void start_keyframe(series_packer *self)
{
    packer_flush(self);
    series_state *state = &self->state;
    size_t kept = 0;
    for (size_t slot = 0; slot < state->count; slot++) {
        uint8_t format = state->formats[slot];
        bool is_idle = (format & (SLOT_EXPLICIT | SLOT_RECENT)) == SLOT_EXPLICIT;
        if ((format & SLOT_FORMAT) != 0 && !(is_idle && state->count > REMEMBERED_SLOTS)) {
            state->ids[kept] = state->ids[slot];
            state->formats[kept] = format & (SLOT_FORMAT | SLOT_EXPLICIT);
            for (size_t lane = 0; lane < state->lanes; lane++) {
                state->values[kept * state->lanes + lane] = state->values[slot * state->lanes + lane];
                state->slopes[kept * state->lanes + lane] = 0;
            }
            kept++;
        }
    }
    state->indexed = kept == state->count ? state->indexed : 0;
    self->slots_at_key = self->slots_before_run = state->count = kept;
    self->writes_since_key = 0;
    self->block.is_key = true;
    series_pack_key(state, &self->block.runs);
}

static bool is_key_due(const series_packer *self)
{
    size_t count = self->state.count;
    size_t allowed_growth = (self->slots_at_key < REMEMBERED_SLOTS ? self->slots_at_key : REMEMBERED_SLOTS) + 4096;
    return count == 0 ? self->state.step == 0 && !self->block.is_key
                      : self->writes_since_key >= count * WRITES_PER_KEYED_SLOT + MIN_WRITES_PER_KEY ||
                            count - self->slots_at_key >= allowed_growth;
}

static void begin_run(series_packer *self, const trace_run *run)
{
    const trace_run *open = &self->run;
    if (self->write_count > 0 && self->write_count < MAX_RUN_WRITES && run->step == open->step &&
        run->cause == open->cause && run->site_id == open->site_id && run->format == open->format &&
        run->is_explicit == open->is_explicit) {
        return;
    }
    end_run(self);
    if (run->format != 0 && is_key_due(self)) {
        start_keyframe(self);
    } else if (self->block.runs.size >= BLOCK_BYTES) {
        packer_flush(self);
    }
    self->run = *run;
}

static inline size_t find_slot(series_packer *self, uint64_t object)
{
    size_t slot = self->next_slot;
    return slot < self->state.count && self->state.ids[slot] == object ? slot : series_find(&self->state, object);
}

static inline void add_to_run(series_packer *self, size_t slot)
{
    if (slot != self->span_end) {
        end_span(self);
        self->span_first = slot;
    }
    self->span_end = slot + 1;
    self->write_count++;
}

static uint64_t put_removals(series_packer *self, uint64_t salt, uint64_t object, size_t count)
{
    uint64_t digest = 0;
    for (; count > 0; count--, object++) {
        size_t slot = find_slot(self, object);
        if (slot != NO_SLOT && (self->state.formats[slot] & SLOT_FORMAT) != 0) {
            self->state.formats[slot] = self->run.is_explicit ? SLOT_EXPLICIT : 0;
            add_to_run(self, slot);
            digest += digest_mix(digest_mix(salt, object), 0);
        }
    }
    return digest;
}

/* Makes a slot ready for a value of another format than its own. False where that value is no news. */
static bool change_format(series_packer *self, size_t slot, const uint8_t *bytes_in_game)
{
    series_state *state = &self->state;
    trace_value old = series_value(state, slot);
    trace_value value = {.format = self->run.format};
    for (size_t lane = 0; lane < format_lanes(value.format); lane++) {
        memcpy(&value.lanes[lane], bytes_in_game + lane * format_width(value.format), format_width(value.format));
    }
    if (!self->run.is_explicit && self->run.cause != CAUSE_FORGOTTEN && values_are_same(&old, &value)) {
        return false;
    }
    memset(state->values + slot * state->lanes, 0, state->lanes * sizeof *state->values);
    memset(state->slopes + slot * state->lanes, 0, state->lanes * sizeof *state->slopes);
    return true;
}

/* The old value is part of a write's hash, so that the same writes in another order give another sum. */
static inline uint64_t put_values(series_packer *self, uint64_t salt, uint64_t object, size_t count, const uint8_t *in,
                                  value_format format)
{
    series_state *state = &self->state;
    const size_t width = format_width(format);
    const size_t lanes = format_lanes(format);
    const uint64_t mask = mask_of_width(width);
    const bool skips_same = !self->run.is_explicit && self->run.cause != CAUSE_FORGOTTEN;
    const uint8_t slot_format = format | SLOT_RECENT | (self->run.is_explicit ? SLOT_EXPLICIT : 0);
    uint64_t digest = 0;
    for (; count > 0; count--, object++, in += width * lanes) {
        size_t slot = find_slot(self, object);
        slot = slot != NO_SLOT ? slot : series_add(state, object);
        self->next_slot = slot + 1;
        bool is_first = (state->formats[slot] & SLOT_FORMAT) != format;
        uint64_t *value = state->values + slot * state->lanes;
        uint64_t *slope = state->slopes + slot * state->lanes;
        uint64_t now[VALUE_MAX_LANES] = {0};
        bool is_same = true;
        for (size_t lane = 0; lane < lanes; lane++) {
            memcpy(&now[lane], in + lane * width, width);
            is_same &= now[lane] == value[lane];
        }
        if (is_first ? !change_format(self, slot, in) : is_same && skips_same) {
            continue;
        }
        uint64_t hash = digest_mix(salt, object);
        for (size_t lane = 0; lane < lanes; lane++) {
            hash = digest_mix(digest_mix(hash, value[lane]), now[lane]);
            uint64_t change = now[lane] - value[lane];
            self->residuals.items[self->write_count * lanes + lane] = zigzag(change - slope[lane], mask);
            if (lane_is_nan(format, now[lane]) && !lane_is_nan(format, value[lane])) {
                self->block.has_nan = true;
            }
            slope[lane] = is_first ? 0 : change & mask;
            value[lane] = now[lane];
        }
        state->formats[slot] = slot_format;
        add_to_run(self, slot);
        digest += digest_mix(hash, 0);
    }
    return digest;
}

uint64_t packer_put(series_packer *self, const trace_run *run, uint64_t salt, uint64_t object, size_t count,
                    const uint8_t *values)
{
    begin_run(self, run);
    salt = digest_mix(salt, run->format);
    size_t lanes = format_lanes(run->format);
    if (run->format == 0) {
        return put_removals(self, salt, object, count);
    }
    if (self->state.count + count > SERIES_MAX_SLOTS) {
        self->has_overflowed = true;
        return 0;
    }
    if (!series_reserve(&self->state, self->state.count + count, lanes) ||
        !ARRAY_RESERVE(&self->residuals, (self->write_count + count) * lanes)) {
        return fail_out_of_memory(&self->store->file->failure);
    }
    return put_values(self, salt, object, count, values, run->format);
}

void packer_forget(series_packer *self, int64_t step, uint64_t object)
{
    size_t slot = series_find(&self->state, object);
    trace_value value = series_value(&self->state, slot);
    if (value.format == 0) {
        return;
    }
    bool is_explicit = self->state.formats[slot] & SLOT_EXPLICIT;
    uint8_t as_in_game[sizeof value.lanes];
    for (size_t lane = 0; lane < format_lanes(value.format); lane++) {
        memcpy(as_in_game + lane * format_width(value.format), &value.lanes[lane], format_width(value.format));
    }
    trace_run run = {step, CAUSE_FORGOTTEN, 0, is_explicit ? 0 : value.format, is_explicit};
    packer_put(self, &run, 0, object, 1, as_in_game);
}

bool packer_take_overflow(series_packer *self)
{
    bool has_overflowed = self->has_overflowed;
    self->has_overflowed = false;
    return has_overflowed;
}

series_packer *packer_open(block_store *store, int64_t field_id, int bucket)
{
    series_packer *self = calloc(1, sizeof *self);
    if (self == NULL) {
        fail_out_of_memory(&store->file->failure);
        return NULL;
    }
    *self = (series_packer){.store = store, .block = {.field_id = field_id, .bucket = bucket}};
    if (DB_NUMBER(store->file, "SELECT 1 FROM trace_blocks WHERE field_id = ? AND bucket = ?", db_int(field_id),
                  db_int(bucket))) {
        trace_reader reader = {.file = store->file};
        series_scanner scanner = {.reader = &reader, .field_id = field_id, .bucket = bucket};
        scanner_seek(&scanner, TRACE_LAST_STEP);
        self->state = scanner.state;
        scanner.state = (series_state){0};
        scanner_free(&scanner);
        trace_reader_free(&reader);
    }
    self->block.after_step = self->block.last_step = self->state.step;
    self->slots_at_key = self->slots_before_run = self->state.count;
    return self;
}

void packer_close(series_packer *self)
{
    if (self != NULL) {
        series_free(&self->state);
        buffer_free(&self->block.runs);
        buffer_free(&self->spans);
        ARRAY_FREE(&self->residuals);
        free(self);
    }
}
