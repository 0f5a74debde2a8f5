/* Compares two runs at checkpoints, one series at a time: their values, and their sequences of explicit writes. */
#include "storage/features/trace/diff.h"

#include "storage/base/numbers.h"

#define NO_WRITE SIZE_MAX

/* An explicit write, in a linked list of those to its object. */
typedef struct listed_write {
    trace_write write;
    size_t next;
} listed_write;

/* What one run did to one object since the previous checkpoint. */
typedef struct write_sequence {
    trace_run last_run;
    size_t count; /* This and the two indexes cover only the explicit writes. */
    size_t first;
    size_t last;
} write_sequence;

typedef struct written_object {
    write_sequence sides[2];
} written_object;

typedef struct series_pair {
    const shared_field *field;
    series_scanner scanners[2];
    series_state written;             /* The objects written since the previous checkpoint. Only its ids are used. */
    ARRAY_OF(written_object) objects; /* By their slots in `written`. */
    ARRAY_OF(listed_write) writes;
    series_state reported; /* The objects that have been found to differ. Only its ids are used. */
} series_pair;

/* Tries `likely_slot` before the hash table, as both runs usually have their objects in the same order. */
static size_t find_near(series_state *state, uint64_t object, size_t likely_slot)
{
    if (likely_slot < state->count && state->ids[likely_slot] == object) {
        return likely_slot;
    }
    return series_find(state, object);
}

/* Returns false when memory runs out. */
static bool add_to_sequence(series_pair *pair, write_sequence *sequence, const trace_write *write)
{
    sequence->last_run = write->run;
    if (!write->run.is_explicit || !is_by_the_game(write)) {
        return true;
    }
    size_t index = pair->writes.count;
    if (!ARRAY_PUSH(&pair->writes, (listed_write){*write, NO_WRITE})) {
        return false;
    }
    if (sequence->count++ == 0) {
        sequence->first = index;
    } else {
        pair->writes.items[sequence->last].next = index;
    }
    sequence->last = index;
    return true;
}

/* Advances one run's scanner to the checkpoint, and notes what it wrote on the way. */
static void read_writes(series_pair *pair, const checkpoint *at, int side)
{
    series_scanner *scanner = &pair->scanners[side];
    series_state *written = &pair->written;
    if (!scanner->has_started || !at->follows_on || scanner_peek(scanner) <= at->after_step[side]) {
        scanner_seek(scanner, at->after_step[side]);
    }
    size_t slot = NO_SLOT;
    uint32_t order = 0;
    for (trace_write write; scanner_next(scanner, at->step[side], &write);) {
        bool starts_run = scanner->writes_read == 1;
        if (starts_run) {
            order = write.run.is_explicit ? scanner_run_order(scanner) : 0;
        }
        write.run.order = order;
        slot = find_near(written, write.object, slot + 1);
        if (slot == NO_SLOT && series_reserve(written, written->count + 1, 1) &&
            ARRAY_PUSH(&pair->objects, (written_object){0})) {
            slot = series_add(written, write.object);
        }
        if (slot == NO_SLOT || !add_to_sequence(pair, &pair->objects.items[slot].sides[side], &write)) {
            fail_out_of_memory(&scanner->reader->file->failure);
            return;
        }
    }
}

/* ---- Explicit writes that only one run made ---- */

/* Ids of call sites differ between files, so sites are compared by a hash of their file and line. */
static int64_t site_hash(comparison *self, int side, int64_t site_id)
{
    int64_t hash = 0;
    if (!map_get(&self->site_hashes[side], &site_id, sizeof site_id, &hash)) {
        db *file = self->readers[side].file;
        sqlite3_stmt *row = DB_QUERY(file, "SELECT file || ':' || line FROM sites WHERE id = ?", db_int(site_id));
        while (db_next(file, row)) {
            const char *text = db_column_text(row, 0);
            hash = (int64_t)hash_bytes(text, strlen(text));
        }
        map_put(&self->site_hashes[side], &site_id, sizeof site_id, hash);
    }
    return hash;
}

static size_t first_of(const write_sequence *sequence)
{
    return sequence->count > 0 ? sequence->first : NO_WRITE;
}

/* Whether the longer sequence has any call site of the shorter one. In two builds, whose lines have moved, it has
 * none. */
static bool share_a_site(comparison *self, const series_pair *pair, const written_object *object, int longer)
{
    const listed_write *writes = pair->writes.items;
    map sites = {0};
    for (size_t i = first_of(&object->sides[longer]); i != NO_WRITE; i = writes[i].next) {
        int64_t hash = site_hash(self, longer, writes[i].write.run.site_id);
        map_put(&sites, &hash, sizeof hash, 0);
    }
    bool is_shared = false;
    for (size_t i = first_of(&object->sides[!longer]); i != NO_WRITE && !is_shared; i = writes[i].next) {
        int64_t hash = site_hash(self, !longer, writes[i].write.run.site_id);
        is_shared = map_get(&sites, &hash, sizeof hash, &(int64_t){0});
    }
    map_free(&sites);
    return is_shared;
}

/* Returns the first write of the longer sequence that the shorter does not match. They are matched by call site where
 * possible, because a random number generator goes through the same values whoever draws from it. */
static const trace_write *first_unmatched(comparison *self, const series_pair *pair, const written_object *object,
                                          int longer)
{
    const listed_write *writes = pair->writes.items;
    bool by_site = object->sides[!longer].count > 0 && share_a_site(self, pair, object, longer);
    size_t own = first_of(&object->sides[longer]);
    for (size_t other = first_of(&object->sides[!longer]); other != NO_WRITE; other = writes[other].next) {
        const trace_write *a = &writes[own].write;
        const trace_write *b = &writes[other].write;
        bool is_matched = by_site ? site_hash(self, longer, a->run.site_id) == site_hash(self, !longer, b->run.site_id)
                                  : values_are_close(&a->new, &b->new, self->tolerance);
        if (!is_matched) {
            break;
        }
        own = writes[own].next;
    }
    return &writes[own].write;
}

/* Compares two checkpoints by their place in the runs. */
static int compare_checkpoints(const checkpoint *a, const checkpoint *b)
{
    int order = compare_numbers(a->passes[0]->row.frame, b->passes[0]->row.frame);
    return order != 0 ? order : compare_numbers(a->step[0] + a->step[1], b->step[0] + b->step[1]);
}

static bool is_earlier_write(const extra_write *a, const extra_write *b)
{
    int order = compare_checkpoints(&a->at, &b->at);
    if (order == 0) {
        order = compare_numbers(a->write.run.step - a->at.after_step[a->side],
                                b->write.run.step - b->at.after_step[b->side]);
    }
    return order != 0 ? order < 0 : a->write.run.order < b->write.run.order;
}

/* Notes a write that only one run made to the object. Sequences of the same length are left to the comparison of
 * values, since jobs on several threads may make the same writes in any order. A frame that was run again may have
 * writes of its own, which restore the state. */
static void compare_sequences(comparison *self, const series_pair *pair, const checkpoint *at,
                              const written_object *object, const trace_value values[2])
{
    bool has_earlier = self->extra.at.passes[0] != NULL && compare_checkpoints(&self->extra.at, at) < 0;
    if (object->sides[0].count == object->sides[1].count || at->passes[0]->is_rerun || at->passes[1]->is_rerun ||
        has_earlier) {
        return;
    }
    int longer = object->sides[1].count > object->sides[0].count;
    extra_write it = {*at, longer, pair->field->name, *first_unmatched(self, pair, object, longer),
                      .values = {values[0], values[1]}};
    if (self->extra.at.passes[0] == NULL || is_earlier_write(&it, &self->extra)) {
        self->extra = it;
    }
}

/* ---- Values ---- */

/* Causes come before effects: the earlier stage first, and within a stage the globals, on which any object may depend.
 * An object's birth or death comes before its fields. */
static int compare_differences(const void *first, const void *second)
{
    const difference *a = first;
    const difference *b = second;
    const int orders[] = {
        compare_numbers((int64_t)a->checkpoint_index, (int64_t)b->checkpoint_index),
        compare_numbers(a->stretch, b->stretch),
        (b->object == TRACE_GLOBAL_OBJECT) - (a->object == TRACE_GLOBAL_OBJECT),
        (a->object > b->object) - (a->object < b->object),
        b->is_membership - a->is_membership,
        compare_numbers(a->order, b->order),
        compare_numbers((int64_t)a->field_index, (int64_t)b->field_index),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i] != 0) {
            return orders[i];
        }
    }
    return 0;
}

static void keep_first_differences(difference_list *found)
{
    if (found->listed.count > 1) {
        qsort(found->listed.items, found->listed.count, sizeof *found->listed.items, compare_differences);
    }
    found->listed.count = min_size(found->listed.count, found->limit);
}

/* Adds a difference, whose frame must not be later than that of those found so far. */
static void add_difference(comparison *self, const difference *it)
{
    difference_list *found = &self->found;
    if (found->passes[0] != it->at.passes[0]) {
        found->passes[0] = it->at.passes[0];
        found->passes[1] = it->at.passes[1];
        found->count = found->listed.count = 0;
    }
    if (found->count++ == 0 || it->checkpoint_index < found->first_checkpoint) {
        found->first_checkpoint = it->checkpoint_index;
        found->count_at_first_checkpoint = 0;
    }
    found->count_at_first_checkpoint += it->checkpoint_index == found->first_checkpoint;
    if (found->listed.count / 2 > found->limit) {
        keep_first_differences(found);
    }
    if (!ARRAY_PUSH(&found->listed, *it)) {
        fail_out_of_memory(&self->readers[0].file->failure);
    }
}

/* Works out when the value was written. One that neither run wrote differed already, and so comes first. */
static void place_in_time(difference *it)
{
    it->order = UINT32_MAX;
    bool is_placed = false;
    for (int side = 0; side < 2; side++) {
        const trace_run *run = &it->runs[side];
        if (run->cause == 0) {
            continue;
        }
        int64_t stretch = run->step - it->at.after_step[side];
        /* What the last stage of a group changed is found after the step that ends it. */
        if (!run->is_explicit && run->step == it->at.step[side] && run->cause >= CAUSE_FIRST_STAGE &&
            it->at.ends_group) {
            stretch--;
        }
        if (!is_placed || stretch < it->stretch) {
            it->stretch = stretch;
            it->order = run->is_explicit ? run->order : UINT32_MAX;
            is_placed = true;
        }
    }
}

/* Whether a difference is real. An explicit value is only as fresh as its last write, which may be from a pass that was
 * rolled back. So it counts only if one of the runs has just written it, and not if that was a rollback restoring what
 * the other run never wrote. */
static bool counts(const difference *it, bool is_explicit)
{
    bool is_restored = false;
    for (int side = 0; side < 2; side++) {
        is_restored |= it->at.passes[side]->is_rerun && it->runs[!side].cause == 0 && it->values[!side].format == 0;
    }
    return !is_explicit || ((it->runs[0].cause != 0 || it->runs[1].cause != 0) && !is_restored);
}

/* Compares one object at the checkpoint `index`, and updates `found` and `extra`. */
static void compare_object(comparison *self, series_pair *pair, size_t index, uint64_t object, size_t likely_slot)
{
    static const written_object unwritten = {0};
    const checkpoint *at = &self->checkpoints.items[index];
    trace_value values[2];
    bool is_explicit = false;
    for (int side = 0; side < 2; side++) {
        series_state *state = &pair->scanners[side].state;
        size_t slot = find_near(state, object, likely_slot);
        values[side] = series_value(state, slot);
        is_explicit |= slot != NO_SLOT && (state->formats[slot] & SLOT_EXPLICIT);
    }
    size_t slot = find_near(&pair->written, object, likely_slot);
    const written_object *written = slot != NO_SLOT ? &pair->objects.items[slot] : &unwritten;
    bool are_close = values_are_close(&values[0], &values[1], self->tolerance);
    /* A game may skip a write that changes nothing, so within a tolerance the number of writes may differ. */
    if (!are_close || self->tolerance == 0) {
        compare_sequences(self, pair, at, written, values);
    }
    if (are_close || series_find(&pair->reported, object) != NO_SLOT) {
        return;
    }
    difference it = {.at = *at,
                     .checkpoint_index = index,
                     .field = pair->field->name,
                     .field_index = (size_t)(pair->field - self->fields.items),
                     .is_membership = pair->field->is_membership,
                     .object = object,
                     .values = {values[0], values[1]},
                     .runs = {written->sides[0].last_run, written->sides[1].last_run}};
    if (!counts(&it, is_explicit)) {
        return;
    }
    if (series_reserve(&pair->reported, pair->reported.count + 1, 1)) {
        series_add(&pair->reported, object);
    }
    place_in_time(&it);
    add_difference(self, &it);
}

/* If the previous checkpoint was compared, only the objects written since are compared. Otherwise all those of both
 * runs are. */
static void compare_at(comparison *self, series_pair *pair, size_t index)
{
    const checkpoint *at = &self->checkpoints.items[index];
    series_clear(&pair->written);
    pair->objects.count = pair->writes.count = 0;
    read_writes(pair, at, 0);
    read_writes(pair, at, 1);
    series_state *a = &pair->scanners[0].state;
    const series_state *first = at->follows_on ? &pair->written : a;
    for (size_t slot = 0; slot < first->count; slot++) {
        compare_object(self, pair, index, first->ids[slot], slot);
    }
    const series_state *b = &pair->scanners[1].state;
    for (size_t slot = 0; !at->follows_on && slot < b->count; slot++) {
        if (find_near(a, b->ids[slot], slot) == NO_SLOT) {
            compare_object(self, pair, index, b->ids[slot], slot);
        }
    }
}

static void compare_series(comparison *self, const shared_field *field, int bucket)
{
    series_pair pair = {.field = field};
    for (int side = 0; side < 2; side++) {
        pair.scanners[side] = (series_scanner){&self->readers[side], field->ids[side], .bucket = bucket};
    }
    for (size_t i = 0; i < self->checkpoints.count && comparison_is_ok(self); i++) {
        if (self->found.count > 0 &&
            self->checkpoints.items[i].passes[0]->row.frame > self->found.passes[0]->row.frame) {
            break;
        }
        compare_at(self, &pair, i);
    }
    scanner_free(&pair.scanners[0]);
    scanner_free(&pair.scanners[1]);
    series_free(&pair.written);
    series_free(&pair.reported);
    ARRAY_FREE(&pair.objects);
    ARRAY_FREE(&pair.writes);
}

void diff_compare_checkpoints(comparison *self)
{
    for (size_t i = 0; i < self->fields.count && self->checkpoints.count > 0; i++) {
        const shared_field *field = &self->fields.items[i];
        uint32_t buckets =
            trace_buckets_of(&self->readers[0], field->ids[0]) | trace_buckets_of(&self->readers[1], field->ids[1]);
        for (int bucket = 0; bucket < TRACE_BUCKETS; bucket++) {
            if (buckets >> bucket & 1) {
                compare_series(self, field, bucket);
            }
        }
    }
    keep_first_differences(&self->found);
    self->checkpoints.count = 0;
}
