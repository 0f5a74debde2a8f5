/* Turns writes into runs, and decides where blocks end and keyframes go. */
#include "storage/features/trace/packer.h"

#include "storage/base/intrinsics.h"
#include "storage/base/numbers.h"
#include "storage/features/trace/scanner.h"
#include "storage/features/trace/trace_records.h"

enum {
    MAX_RUN_WRITES = 8192,
    BLOCK_BYTES = 96 << 10,
    /* A keyframe follows this many writes for each object, which bounds how far back a reader has to start. */
    WRITES_PER_KEYED_SLOT = 48,
    MIN_WRITES_PER_KEY = 4096,
    /* A keyframe also follows once this many objects have gone, if they make up half of the slots. */
    MIN_REMOVALS_PER_KEY = 512,
    /* With more slots than this, a keyframe drops the explicit values that were not written since the previous one. */
    REMEMBERED_SLOTS = 16384,
};

struct series_packer {
    block_store *store;
    series_state state;
    trace_block block;
    uint64_t piece_mark;
    size_t writes_since_key;
    size_t removals_since_key;
    size_t slots_at_key;
    bool has_overflowed;
    /* The likeliest slot for the next write, since games write their objects in the same order each frame. */
    size_t next_slot;
    uint64_t highest_id; /* No slot has a higher one, so ids that count up are known to be new without a search. */

    trace_run run; /* The run that is being filled. */
    size_t write_count;
    size_t slots_before_run;
    buffer spans;      /* The run's finished spans, packed. A span is a range of consecutive slots. */
    size_t span_first; /* This and span_end are the span that is being extended. */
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

/* Appends the open run to the block, in the format that series.h describes. */
static void end_run(series_packer *self)
{
    if (self->write_count == 0) {
        return;
    }
    end_span(self);
    const trace_run *run = &self->run;
    if (run->order != 0) {
        buffer_append_varint(&self->spans, run->order);
    }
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
    /* A run of removals has no residuals. */
    size_t residual_count = run->format == 0 ? 0 : self->write_count * format_lanes(run->format);
    pack_planes(out, self->residuals.items, residual_count, format_width(run->format));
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

/* Starts a block with a keyframe. Slots with no value are dropped. The slopes are reset to zero, as they would double
 * its compressed size. */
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
    if (kept != state->count) {
        state->indexed = 0; /* Slots have moved, so the index has to be built again. */
    }
    self->slots_at_key = self->slots_before_run = state->count = kept;
    self->writes_since_key = self->removals_since_key = 0;
    self->block.is_key = true;
    series_pack_key(state, &self->block.runs);
}

/* A keyframe is due after enough writes, or once the number of slots has grown by much or many are empty. */
static bool is_key_due(const series_packer *self)
{
    size_t count = self->state.count;
    if (count == 0) {
        return self->state.step == 0 && !self->block.is_key; /* A series starts with a keyframe. */
    }
    size_t allowed_growth = min_size(self->slots_at_key, REMEMBERED_SLOTS) + 4096;
    bool is_half_empty = self->removals_since_key >= max_size(MIN_REMOVALS_PER_KEY, count / 2);
    return is_half_empty || self->writes_since_key >= count * WRITES_PER_KEYED_SLOT + MIN_WRITES_PER_KEY ||
           count - self->slots_at_key >= allowed_growth;
}

/* Continues the open run if it matches `run` and has room, and otherwise starts another. */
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
    if (slot < self->state.count && self->state.ids[slot] == object) {
        return slot;
    }
    return object > self->highest_id ? NO_SLOT : series_find(&self->state, object);
}

static inline void add_to_run(series_packer *self, size_t slot, size_t count)
{
    if (slot != self->span_end) {
        end_span(self);
        self->span_first = slot;
    }
    self->span_end = slot + count;
    self->write_count += count;
}

/* Removes the values of those objects that have one. Returns the sum of the removals' hashes. */
static uint64_t put_removals(series_packer *self, uint64_t salt, uint64_t object, size_t count)
{
    uint64_t digest = 0;
    for (; count > 0; count--, object++) {
        size_t slot = find_slot(self, object);
        self->next_slot = slot + 1;
        if (slot != NO_SLOT && (self->state.formats[slot] & SLOT_FORMAT) != 0) {
            self->state.formats[slot] = run_slot_flag(&self->run);
            add_to_run(self, slot, 1);
            self->removals_since_key++;
            digest += digest_mix(digest_mix(salt, object), 0);
        }
    }
    return digest;
}

/* The old value is part of a write's hash, so that the same writes in another order give another sum. */
static inline uint64_t hash_lane(uint64_t hash, uint64_t old, uint64_t new)
{
    return digest_mix(hash + old * UINT64_C(0x9E3779B97F4A7C15), new);
}

/* Adds one write. Returns its hash, or 0 if it is a tracked value that has not changed. */
static uint64_t put_value(series_packer *self, uint64_t salt, uint64_t object, const uint8_t *in)
{
    series_state *state = &self->state;
    const value_format format = self->run.format;
    const size_t width = format_width(format);
    const size_t lanes = format_lanes(format);
    size_t slot = find_slot(self, object);
    /* A new slot is not read back, as that would wait for the cache lines that adding it has only begun to fetch. */
    trace_value old = {0};
    if (slot != NO_SLOT) {
        old = series_value(state, slot);
    } else {
        slot = series_add(state, object);
        if (object > self->highest_id) {
            self->highest_id = object;
        }
    }
    self->next_slot = slot + 1;
    trace_value new = {.format = format};
    for (size_t lane = 0; lane < lanes; lane++) {
        new.lanes[lane] = number_in_planes(in + lane * width, 1, width, 0);
    }
    if (!self->run.is_explicit && self->run.cause != CAUSE_FORGOTTEN && values_are_same(&old, &new)) {
        return 0;
    }
    bool is_first = old.format != format;
    uint64_t hash = digest_mix(salt, object);
    for (size_t lane = 0; lane < lanes; lane++) {
        uint64_t *slope = &state->slopes[slot * state->lanes + lane];
        uint64_t before = is_first ? 0 : old.lanes[lane];
        uint64_t change = new.lanes[lane] - before;
        uint64_t predicted = is_first ? 0 : *slope;
        self->residuals.items[self->write_count * lanes + lane] = zigzag(change - predicted, mask_of_width(width));
        *slope = is_first ? 0 : change & mask_of_width(width);
        state->values[slot * state->lanes + lane] = new.lanes[lane];
        self->block.has_nan |= lane_is_nan(format, new.lanes[lane]) && !lane_is_nan(format, before);
        hash = hash_lane(hash, before, new.lanes[lane]);
    }
    state->formats[slot] = format | SLOT_RECENT | run_slot_flag(&self->run);
    add_to_run(self, slot, 1);
    return hash;
}

/* Loads 4 or 8 bytes. A memcpy of four bytes into a uint64_t would go through memory, and stall the load that
 * follows. */
static inline uint64_t wide_number_at(const uint8_t *at, size_t width)
{
    bytes in = bytes_of(at, width);
    return width == 4 ? bytes_u32(&in) : bytes_u64(&in);
}

/* The fast path of put_value, which is several times quicker. It goes on while the objects come in the order of their
 * slots, and their values have changed, have the same format as before, and are not NaN. Returns how many it added. */
static OS_ALWAYS_INLINE size_t put_usual_values(series_packer *self, uint64_t salt, uint64_t object, size_t count,
                                                const uint8_t *in, size_t width, size_t lanes, uint64_t *digest)
{
    const series_state *state = &self->state;
    const size_t slot = self->next_slot;
    const uint64_t *ids = state->ids + slot;
    uint8_t *formats = state->formats + slot;
    uint64_t *values = state->values + slot * lanes;
    uint64_t *slopes = state->slopes + slot * lanes;
    uint64_t *residuals = self->residuals.items + self->write_count * lanes;
    const uint8_t format = self->run.format | SLOT_RECENT | run_slot_flag(&self->run);
    const uint64_t mask = mask_of_width(width);
    /* Without its sign, a NaN's bits are above those of infinity. No integer's are above the mask. */
    uint64_t infinity = mask;
    if (format_is_float(format)) {
        infinity = width == 4 ? 0x7F800000 : UINT64_C(0x7FF) << 52;
    }
    count = min_size(count, state->count - slot);
    uint64_t sum = 0;
    size_t i = 0;
    for (; i < count && ids[i] == object + i && (formats[i] | SLOT_RECENT) == format; i++) {
        uint64_t new[VALUE_MAX_LANES] = {0};
        bool has_changed = false;
        bool has_nan = false;
        for (size_t lane = 0; lane < lanes; lane++) {
            new[lane] = wide_number_at(in + (i * lanes + lane) * width, width);
            has_changed |= new[lane] != values[i * lanes + lane];
            has_nan |= (new[lane] & mask >> 1) > infinity;
        }
        if (!has_changed || has_nan) {
            break;
        }
        uint64_t hash = digest_mix(salt, object + i);
        for (size_t lane = 0, at = i * lanes; lane < lanes; lane++, at++) {
            uint64_t change = (new[lane] - values[at]) & mask;
            hash = hash_lane(hash, values[at], new[lane]);
            residuals[at] = zigzag(change - slopes[at], mask);
            slopes[at] = change;
            values[at] = new[lane];
        }
        formats[i] = format;
        sum += hash;
    }
    *digest += sum;
    return i;
}

static uint64_t put_values(series_packer *self, uint64_t salt, uint64_t object, size_t count, const uint8_t *in)
{
    const size_t width = format_width(self->run.format);
    const size_t lanes = format_lanes(self->run.format);
    uint64_t digest = 0;
    for (size_t done; count > 0; count -= done, object += done, in += done * width * lanes) {
        /* Each call has constants of its own, so that the compiler makes a loop for each case. */
        if (width < 4 || lanes != self->state.lanes || self->next_slot >= self->state.count) {
            done = 0;
        } else if (width == 4 && lanes == 1) {
            done = put_usual_values(self, salt, object, count, in, 4, 1, &digest);
        } else if (width == 4) {
            done = put_usual_values(self, salt, object, count, in, 4, lanes, &digest);
        } else {
            done = put_usual_values(self, salt, object, count, in, 8, lanes, &digest);
        }
        if (done > 0) {
            add_to_run(self, self->next_slot, done);
            self->next_slot += done;
        } else {
            digest += put_value(self, salt, object, in);
            done = 1;
        }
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
    return put_values(self, salt, object, count, values);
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
    trace_run run = {step, CAUSE_FORGOTTEN, 0, is_explicit ? 0 : value.format, .is_explicit = is_explicit};
    packer_put(self, &run, 0, object, 1, as_in_game);
}

void packer_follow(series_packer *self, const series_packer *sibling)
{
    self->next_slot = sibling->next_slot - 1;
    if (self->next_slot < self->state.count) {
        OS_PREFETCH_FOR_WRITE(&self->state.ids[self->next_slot]);
        OS_PREFETCH_FOR_WRITE(&self->state.formats[self->next_slot]);
    }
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
    for (size_t slot = 0; slot < self->state.count; slot++) {
        if (self->state.ids[slot] > self->highest_id) {
            self->highest_id = self->state.ids[slot];
        }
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
