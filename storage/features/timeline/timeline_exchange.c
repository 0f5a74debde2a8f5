/* How events, markers and spans are imported and exported. */
#include "storage/features/timeline/timeline_exchange.h"

#include "storage/exchange/exported_rows.h"
#include "storage/features/timeline/timeline_store.h"

/* A span that has begun, and waits for its end. Slots are numbered from 1, so that 0 can end a list. */
typedef struct open_span {
    timeline_span span; /* Its seq is 0 while the slot is free. */
    uint64_t text_hash;
    int64_t world_id;
    int64_t next; /* The slot below it in its stack, or the next free one. */
} open_span;

typedef struct timeline_writer {
    db *file;
    timeline_store *store;
    db_batch payloads;
    map stack_tops; /* From a begin's `number` to a slot. */
    ARRAY_OF(open_span) slots;
    int64_t first_free;
} timeline_writer;

static void *open_writer(import_session *session)
{
    timeline_writer *self = calloc(1, sizeof *self);
    if (self == NULL || (self->store = timeline_open(session->file)) == NULL) {
        free(self);
        return NULL;
    }
    self->file = session->file;
    self->payloads.insert = "INSERT OR FAIL INTO timeline_payloads VALUES";
    db_script(self->file, "CREATE TEMP TABLE async_spans (seq INTEGER PRIMARY KEY)");
    return self;
}

static void close_writer(void *writer)
{
    timeline_writer *self = writer;
    for (size_t i = 0; i < self->slots.count; i++) {
        if (self->slots.items[i].span.seq != 0) {
            timeline_keep_span_open(self->store, &self->slots.items[i].span, db_null());
        }
    }
    db_batch_flush(self->file, &self->payloads);
    timeline_flush(self->store);
    timeline_close(self->store);
    db_batch_free(&self->payloads);
    map_free(&self->stack_tops);
    ARRAY_FREE(&self->slots);
    free(self);
}

/* Returns the row's seq. */
static int64_t add_row(import_session *session, timeline_writer *self, const import_row *row, timeline_kind kind)
{
    int64_t lane =
        timeline_lane(self->store, row->world_id, kind, import_source_name(session, row), import_text(row->category));
    int64_t seq = timeline_add(self->store, &(timeline_row){.time_ns = row->time_ns,
                                                            .lane_id = lane,
                                                            .severity = row->severity,
                                                            .text = db_text(import_text(row->text)),
                                                            .object = row->object,
                                                            .frame = row->frame,
                                                            .tick = row->tick,
                                                            .site_id = import_site(session, row),
                                                            .thread = row->thread});
    if (row->payload.type == DB_TEXT) {
        DB_BATCH_ADD(self->file, &self->payloads, db_int(seq), row->payload);
    }
    return seq;
}

static void write_event(import_session *session, void *writer, const import_row *row)
{
    add_row(session, writer, row, TIMELINE_EVENT);
}

static void write_marker(import_session *session, void *writer, const import_row *row)
{
    add_row(session, writer, row, TIMELINE_MARKER);
}

static void write_span(import_session *session, void *writer, const import_row *row)
{
    timeline_writer *self = writer;
    timeline_span span = {.seq = add_row(session, self, row, TIMELINE_SPAN), .begin_ns = row->time_ns};
    if (row->end_ns.type == DB_INT) {
        timeline_end_span(self->store, &span, row->end_ns.number, row->end_text, 0);
    } else {
        timeline_keep_span_open(self->store, &span, db_null());
    }
}

/* ---- Pairing begins with ends. There is a stack for each thread, or each asynchronous id. ---- */

/* An end searches only this far down its stack, so that a file with no matching names still takes linear time. */
enum { SEARCH_DEPTH = 64 };
/* How well an open span fits an end is the sum of these. */
enum { SAME_WORLD = 1, SAME_TEXT = 2 };

static uint64_t hash_of_text(const import_row *row)
{
    const char *text = import_text(row->text);
    return hash_bytes(text, strlen(text));
}

static int64_t top_of_stack(const timeline_writer *self, const import_row *row)
{
    int64_t top;
    return map_get(&self->stack_tops, &row->number.number, sizeof row->number.number, &top) ? top : 0;
}

static void set_top_of_stack(timeline_writer *self, const import_row *row, int64_t top)
{
    if (!map_put(&self->stack_tops, &row->number.number, sizeof row->number.number, top)) {
        fail_out_of_memory(&self->file->failure);
    }
}

static void write_begin(import_session *session, void *writer, const import_row *row)
{
    timeline_writer *self = writer;
    if (self->first_free == 0) {
        if (!ARRAY_PUSH(&self->slots, (open_span){0})) {
            fail_out_of_memory(&self->file->failure);
            return;
        }
        self->first_free = (int64_t)self->slots.count;
    }
    int64_t slot = self->first_free;
    open_span *open = &self->slots.items[slot - 1];
    self->first_free = open->next;
    *open = (open_span){.span = {.seq = add_row(session, self, row, TIMELINE_SPAN), .begin_ns = row->time_ns},
                        .text_hash = hash_of_text(row),
                        .world_id = row->world_id,
                        .next = top_of_stack(self, row)};
    set_top_of_stack(self, row, slot);
    if (row->kind == &async_span_begin_rows) {
        DB_RUN(self->file, "INSERT INTO temp.async_spans VALUES (?)", db_int(open->span.seq));
    }
}

/* Returns the link in the stack that points to the open span that fits an end best, or NULL if none does. */
static int64_t *find_begin(timeline_writer *self, int64_t *top, const import_row *end)
{
    bool has_text = *import_text(end->text) != '\0';
    uint64_t hash = hash_of_text(end);
    int64_t *best = NULL;
    int best_fit = -1;
    int64_t *link = top;
    for (int depth = 0; *link != 0 && depth < SEARCH_DEPTH && best_fit < SAME_TEXT + SAME_WORLD; depth++) {
        open_span *open = &self->slots.items[*link - 1];
        int fit = 0;
        if (!has_text || open->text_hash == hash) {
            fit += SAME_TEXT;
        }
        if (open->world_id == end->world_id) {
            fit += SAME_WORLD;
        }
        if (fit > best_fit) {
            best = link;
            best_fit = fit;
        }
        link = &open->next;
    }
    if (end->kind == &strict_span_end_rows && best_fit < SAME_TEXT) {
        return NULL;
    }
    return best;
}

/* Merges an end's payload into its begin's. Both are non-empty objects, and are joined as text so that numbers stay
 * exact. If a key repeats, JSON readers take the later one, which is also the trace format's rule. */
static void join_payload(timeline_writer *self, int64_t seq, db_value payload)
{
    db_batch_flush(self->file, &self->payloads);
    DB_RUN(self->file,
           "INSERT INTO timeline_payloads VALUES (?1, ?2) ON CONFLICT (seq) DO UPDATE"
           " SET payload = substr(payload, 1, length(payload) - 1) || ',' || substr(?2, 2) WHERE payload != ?2",
           db_int(seq), payload);
}

static void write_end(import_session *session, void *writer, const import_row *row)
{
    timeline_writer *self = writer;
    int64_t top = top_of_stack(self, row);
    int64_t *link = find_begin(self, &top, row);
    if (link == NULL) {
        import_skip(session->from, "ends of spans with no begin");
        return;
    }
    int64_t slot = *link;
    open_span *open = &self->slots.items[slot - 1];
    timeline_end_span(self->store, &open->span, row->time_ns, row->end_text, 0);
    if (row->payload.type == DB_TEXT) {
        join_payload(self, open->span.seq, row->payload);
    }
    *link = open->next;
    *open = (open_span){.next = self->first_free};
    self->first_free = slot;
    set_top_of_stack(self, row, top);
}

/* ---- The descriptor ---- */

static bool read_payload(exported_row *from, import_row *row)
{
    row->payload = exported_json(from, "payload", &from->payload);
    return true;
}

const row_kind event_rows = {
    .name = "event",
    .counted_as = "events",
    .count_sql = "SELECT count(*) FROM timeline WHERE lane_id IN (SELECT id FROM lanes WHERE kind = 0)",
    .source_key = "source",
    .read_exported = read_payload,
    .write = write_event,
};

const row_kind marker_rows = {
    .name = "marker",
    .counted_as = "markers",
    .count_sql = "SELECT count(*) FROM timeline WHERE lane_id IN (SELECT id FROM lanes WHERE kind = 1)",
    .source_key = "source",
    .read_exported = read_payload,
    .write = write_marker,
};

const row_kind span_rows = {
    .name = "span",
    .counted_as = "spans",
    .count_sql = "SELECT count(*) FROM timeline_spans",
    .source_key = "source",
    .read_exported = read_payload,
    .write = write_span,
};

const row_kind span_begin_rows = {.counted_as = "spans", .write = write_begin};
const row_kind async_span_begin_rows = {.counted_as = "spans", .write = write_begin};
const row_kind span_end_rows = {.write = write_end};
const row_kind strict_span_end_rows = {.write = write_end};

static void ask_for_whole_rows(cJSON *arguments)
{
    json_add(arguments, "kind", json_text("event,marker,span"));
    json_add(arguments, "payloads", cJSON_CreateTrue());
}

static const export_content content = {
    .name = "timeline",
    .list = "events",
    .filters =
        (const char *const[]){"world", "from", "to", "source", "category", "hide_source", "hide_category", "severity",
                              "cleared", "crossing", "object", "alive", "q", "kind", "thread", "min_duration", NULL},
    .columns = (const char *const[]){"seq",      "kind",        "time_ns",      "frame",  "world",       "source",
                                     "category", "severity",    "text",         "end_ns", "duration_ns", "end_text",
                                     "object",   "object_name", "object_class", "file",   "line",        "thread",
                                     "world_id", "tick",        "payload",      NULL},
    .is_default = true,
    .add_arguments = ask_for_whole_rows,
};

const feature_exchange timeline_exchange = {
    .row_kinds = (const row_kind *const[]){&event_rows, &marker_rows, &span_rows, &span_begin_rows, &span_end_rows,
                                           &strict_span_end_rows, &async_span_begin_rows, NULL},
    .open_writer = open_writer,
    .close_writer = close_writer,
    .content = &content,
    .import_formats = (const import_format *const[]){&chrome_import, NULL},
    .export_formats = (const export_format *const[]){&chrome_export, NULL},
};
