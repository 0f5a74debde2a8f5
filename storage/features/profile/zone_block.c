/* A packed block is these planes: the opening, the extras, the low and the high bytes of the codes, the low and the
 * high bytes of the time differences, and what is left of differences that need more than 15 bits. The differences of
 * ends are kept apart from the others, since the length of a zone and the pause before the next are seldom alike. */
#include "storage/features/profile/zone_block.h"

#include "storage/base/numbers.h"
#include "storage/base/text.h"

enum { SHORT_DELTA_BITS = 15, IS_WIDE = 1 << SHORT_DELTA_BITS };

void zone_block_pack(packer *codec, const zone_block *self, bool is_compressed, buffer *out)
{
    size_t count = self->events.count;
    const uint64_t *events = self->events.items;
    uint8_t *code_low = malloc(4 * count + 1);
    if (code_low == NULL || self->opening.failed || self->extras.failed) {
        free(code_low);
        out->failed = true;
        return;
    }
    uint8_t *code_high = code_low + count;
    uint8_t *delta_low = code_high + count;
    uint8_t *delta_high = delta_low + count;
    size_t others = 0;
    for (size_t i = 0; i < count; i++) {
        code_low[i] = (uint8_t)events[i];
        code_high[i] = (uint8_t)(events[i] >> 8);
        others += zone_event_code(events[i]) != ZONE_CODE_END;
    }
    buffer wide = {0};
    size_t next_other = 0;
    size_t next_end = others;
    for (size_t i = 0; i < count; i++) {
        size_t is_end = zone_event_code(events[i]) == ZONE_CODE_END;
        size_t at = is_end ? next_end : next_other;
        next_end += is_end;
        next_other += 1 - is_end;
        int64_t delta_ns = zone_event_delta_ns(events[i]);
        if (delta_ns >= IS_WIDE) {
            packed_append_number(&wide, delta_ns >> SHORT_DELTA_BITS);
            delta_ns |= IS_WIDE;
        }
        delta_low[at] = (uint8_t)delta_ns;
        delta_high[at] = (uint8_t)(delta_ns >> 8);
    }
    packing repeats = is_compressed ? PACK_REPEATS : PACK_RAW;
    packing noise = is_compressed ? PACK_NOISE : PACK_RAW;
    packed_append_plane(codec, out, self->opening.data, self->opening.size, repeats);
    packed_append_plane(codec, out, self->extras.data, self->extras.size, repeats);
    packed_append_plane(codec, out, code_low, count, repeats);
    packed_append_plane(codec, out, code_high, count, repeats);
    packed_append_plane(codec, out, delta_low, others, noise);
    packed_append_plane(codec, out, delta_low + others, count - others, noise);
    packed_append_plane(codec, out, delta_high, others, noise);
    packed_append_plane(codec, out, delta_high + others, count - others, noise);
    packed_move_plane(codec, out, &wide, repeats);
    free(code_low);
}

/* Makes the events from the planes that follow one another in `planes`. Returns false if they are corrupt. */
static bool join_planes(zone_block *self, const buffer *planes, size_t count)
{
    const uint8_t *code_low = (const uint8_t *)planes->data;
    const uint8_t *code_high = code_low + count;
    const uint8_t *delta_low = code_high + count;
    const uint8_t *delta_high = delta_low + count;
    bytes wide = bytes_of(delta_high + count, planes->size - 4 * count);
    size_t next_other = 0;
    size_t next_end = 0;
    for (size_t i = 0; i < count; i++) {
        next_end += (code_low[i] | code_high[i]) != ZONE_CODE_END;
    }
    bytes opening = bytes_of(self->opening.data, self->opening.size);
    uint64_t depth = bytes_varint(&opening);
    bool is_nested = depth <= ZONE_MAX_DEPTH;
    uint64_t time_ns = (uint64_t)self->from_ns;
    uint64_t *events = self->events.items;
    for (size_t i = 0; i < count; i++) {
        uint32_t code = code_low[i] | (uint32_t)code_high[i] << 8;
        size_t is_end = code == ZONE_CODE_END;
        size_t at = is_end ? next_end : next_other;
        next_end += is_end;
        next_other += 1 - is_end;
        uint64_t delta_ns = delta_low[at] | (uint64_t)delta_high[at] << 8;
        if (delta_ns >= IS_WIDE) {
            delta_ns = (delta_ns - IS_WIDE) | (bytes_varint(&wide) << SHORT_DELTA_BITS & ZONE_MAX_DELTA_NS);
        }
        events[i] = zone_event(code, delta_ns);
        time_ns += delta_ns;
        depth = depth + (code >= ZONE_FIRST_SITE) - zone_code_is_end(code);
        is_nested &= depth <= ZONE_MAX_DEPTH;
    }
    self->last_ns = (int64_t)time_ns;
    return is_nested && !wide.failed && time_ns <= ZONE_MAX_TIME_NS;
}

bool zone_block_unpack(packer *codec, bytes in, zone_block *self)
{
    buffer *planes = &codec->scratch;
    buffer_clear(planes);
    buffer_clear(&self->opening);
    buffer_clear(&self->extras);
    self->events.count = 0;
    packed_take_plane(codec, &in, &self->opening);
    packed_take_plane(codec, &in, &self->extras);
    size_t count = packed_take_plane(codec, &in, planes);
    for (int i = 0; i < 5; i++) {
        packed_take_plane(codec, &in, planes);
    }
    bool is_whole = planes->size == 4 * count && count <= ZONE_BLOCK_MAX_EVENTS;
    packed_take_plane(codec, &in, planes);
    if (in.failed || !is_whole || self->from_ns < 0 || self->from_ns > ZONE_MAX_TIME_NS) {
        return packed_fail_corrupt(codec->file);
    }
    if (!ARRAY_RESERVE(&self->events, count + 1)) {
        return fail_out_of_memory(&codec->file->failure);
    }
    if (!join_planes(self, planes, count)) {
        return packed_fail_corrupt(codec->file);
    }
    self->events.count = count;
    return true;
}

bool zone_block_join(zone_block *self, const zone_block *next)
{
    /* Doubling the room, as ARRAY_RESERVE does, would double the size of a full block. */
    size_t count = self->events.count + next->events.count;
    if (count > self->events.capacity) {
        if (!array_resize(&self->events.items, count * sizeof(uint64_t))) {
            return false;
        }
        self->events.capacity = count;
    }
    if (next->events.count > 0) {
        memcpy(self->events.items + self->events.count, next->events.items, next->events.count * sizeof(uint64_t));
    }
    self->events.count += next->events.count;
    self->last_ns = next->last_ns;
    buffer_append(&self->extras, next->extras.data, next->extras.size);
    return !self->extras.failed && !next->extras.failed;
}

bool zone_block_copy(zone_block *self, const zone_block *other)
{
    self->from_ns = other->from_ns;
    self->events.count = 0;
    buffer_clear(&self->extras);
    buffer_clear(&self->opening);
    buffer_append(&self->opening, other->opening.data, other->opening.size);
    return zone_block_join(self, other) && !self->opening.failed;
}

void zone_block_free(zone_block *self)
{
    buffer_free(&self->opening);
    buffer_free(&self->extras);
    ARRAY_FREE(&self->events);
}

/* ---- Extras ---- */

enum { HAS_TEXT = 1, HAS_NUMBER = 2, HAS_OBJECT = 4, HAS_COLOR = 8, HAS_NEW_SITE = 16 };

static void append_text(buffer *out, const char *text)
{
    buffer_append(out, text, text_length_within(text, ZONE_MAX_TEXT_BYTES));
    buffer_append_char(out, '\0');
}

void zone_notes_encode(const zone_notes *notes, uint32_t new_site, buffer *out)
{
    int members = (notes->text != NULL) * HAS_TEXT | notes->has_number * HAS_NUMBER | notes->has_object * HAS_OBJECT |
                  (notes->color != 0) * HAS_COLOR | (new_site != 0) * HAS_NEW_SITE;
    buffer_append_char(out, (char)members);
    if (notes->text != NULL) {
        append_text(out, notes->text);
    }
    if (members & HAS_NUMBER) {
        buffer_append(out, &notes->number, sizeof notes->number);
    }
    if (members & HAS_OBJECT) {
        buffer_append_varint(out, notes->object);
        buffer_append_varint(out, (uint64_t)notes->world_id);
    }
    if (members & HAS_COLOR) {
        buffer_append_varint(out, notes->color);
    }
    if (members & HAS_NEW_SITE) {
        buffer_append_varint(out, new_site);
    }
}

void zone_notes_decode(bytes *in, zone_notes *notes, uint32_t *new_site)
{
    int members = bytes_u8(in);
    if (members & HAS_TEXT) {
        notes->text = bytes_string(in);
    }
    if (members & HAS_NUMBER) {
        notes->has_number = true;
        notes->number = bytes_double(in);
    }
    if (members & HAS_OBJECT) {
        notes->has_object = true;
        notes->object = bytes_varint(in);
        notes->world_id = (int64_t)bytes_varint(in);
    }
    if (members & HAS_COLOR) {
        notes->color = (uint32_t)bytes_varint(in);
    }
    if (members & HAS_NEW_SITE) {
        *new_site = (uint16_t)bytes_varint(in);
    }
}

void zone_cpu_time_encode(const zone_cpu_time *reading, buffer *out)
{
    /* The time off the processor is usually the shorter number. The two clocks can disagree a little. */
    int64_t span_ns = clamp_i64(reading->span_ns, 0, ZONE_MAX_TIME_NS);
    packed_append_number(out, clamp_i64(reading->world_id, 0, UINT32_MAX));
    packed_append_number(out, span_ns);
    packed_append_number(out, span_ns - clamp_i64(reading->cpu_ns, 0, span_ns));
    packed_append_number(out, clamp_i64(reading->waits, -1, INT32_MAX) + 1);
    packed_append_number(out, clamp_i64(reading->preemptions, -1, INT32_MAX) + 1);
}

static void decode_cpu_time(bytes *in, zone_cpu_time *reading)
{
    reading->world_id = packed_number(in);
    reading->span_ns = packed_number(in);
    reading->cpu_ns = reading->span_ns - packed_number(in);
    reading->waits = packed_number(in) - 1;
    reading->preemptions = packed_number(in) - 1;
}

/* ---- Walking ---- */

static void take_notes(zone_walk *self, open_zone *it, bytes *in)
{
    if (!it->has_notes) {
        it->has_notes = true;
        it->new_site = 0;
        it->notes = (zone_notes){0};
    }
    zone_notes_decode(in, &it->notes, &it->new_site);
    self->has_objects |= it->notes.has_object;
}

void zone_walk_start(zone_walk *self, const zone_block *block)
{
    bytes in = bytes_of(block->opening.data, block->opening.size);
    uint64_t depth = in.left > 0 ? bytes_varint(&in) : 0;
    in.failed |= depth > ZONE_MAX_DEPTH;
    self->depth = self->max_depth = in.failed ? 0 : (uint32_t)depth;
    self->has_objects = false;
    int64_t earliest_ns = 0;
    for (open_zone *it = self->stack; it < self->stack + self->depth; it++) {
        *it = (open_zone){.site = (uint16_t)bytes_varint(&in)};
        it->begin_ns = earliest_ns = clamp_i64(block->from_ns - packed_number(&in), earliest_ns, block->from_ns);
        it->children_ns = min_i64(packed_number(&in), block->from_ns - it->begin_ns);
        take_notes(self, it, &in);
    }
    self->time_ns = block->from_ns;
    self->next = self->end = block->events.items;
    if (block->events.count > 0 && !in.failed) {
        self->end += block->events.count;
    }
    self->extras = bytes_of(block->extras.data, block->extras.size);
    self->extras.failed = in.failed;
}

void zone_walk_save(const zone_walk *self, buffer *out)
{
    static const open_zone plain;
    buffer_append_varint(out, self->depth);
    for (const open_zone *it = self->stack; it < self->stack + self->depth; it++) {
        buffer_append_varint(out, it->site);
        packed_append_number(out, self->time_ns - it->begin_ns);
        packed_append_number(out, it->children_ns);
        const open_zone *noted = it->has_notes ? it : &plain;
        zone_notes_encode(&noted->notes, noted->new_site, out);
    }
}

void zone_walk_take_extras(zone_walk *self, uint32_t code)
{
    if (code == ZONE_CODE_CPU_TIME) {
        decode_cpu_time(&self->extras, &self->cpu_time);
        self->cpu_time.time_ns = self->time_ns;
    } else if (code == ZONE_CODE_NOTES && self->depth > 0) {
        take_notes(self, &self->stack[self->depth - 1], &self->extras);
    } else if (code != ZONE_CODE_WAIT) {
        self->extras.failed = true;
    }
}

zone zone_walk_ended(const zone_walk *self, uint32_t code)
{
    const open_zone *it = &self->stack[self->depth];
    zone ended = {
        .site = open_zone_site(it),
        .depth = self->depth,
        .begin_ns = it->begin_ns,
        .end_ns = self->time_ns,
        .self_ns = self->time_ns - it->begin_ns - it->children_ns,
        .is_cut_short = code == ZONE_CODE_CUT_SHORT,
    };
    if (it->has_notes) {
        ended.notes = it->notes;
    }
    return ended;
}

zone zone_walk_pop_open(zone_walk *self, int64_t now_ns)
{
    self->time_ns = max_i64(self->time_ns, now_ns);
    if (--self->depth > 0) {
        self->stack[self->depth - 1].children_ns += self->time_ns - self->stack[self->depth].begin_ns;
    }
    zone it = zone_walk_ended(self, ZONE_CODE_END);
    it.is_open = true;
    return it;
}
