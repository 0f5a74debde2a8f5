/* Reads Chrome's Trace Event JSON. A process becomes a world, and a thread a source. The spans that are not
 * asynchronous fill the profile too. */
#include "storage/base/text.h"
#include "storage/exchange/exported_rows.h"
#include "storage/exchange/json_stream.h"
#include "storage/features/timeline/timeline_exchange.h"

#include <math.h>

/* Times beyond this, which is the year 2001 in Unix time, are taken for a wall clock. */
#define FIRST_WALL_CLOCK_NS INT64_C(1000000000000000000)

typedef struct trace_reader {
    importer *into;
    json_stream stream;
    buffer key;
    buffer name;
    buffer spelling;
    const row_kind *point_rows;
    int64_t timed_count;
    int64_t wall_clock_count; /* How many of those events have a time that looks like Unix time. */
} trace_reader;

/* Appends a pid, tid or id, which may be a number or a string. */
static void append_id(trace_reader *self, buffer *out, const char *key)
{
    const cJSON *item = json_get(self->stream.value, key);
    int64_t number = 0;
    if (cJSON_IsString(item)) {
        buffer_append_text(out, item->valuestring);
    } else if (item == NULL || (json_as_int(item, &number) && llabs(number) < INT64_C(1) << 53)) {
        buffer_printf(out, "%lld", (long long)number);
    } else {
        buffer_append_text(out,
                           text_or(json_member_spelling(buffer_text(&self->stream.text), key, &self->spelling), ""));
    }
}

/* Adds the event's pid or tid to `self->key`. Returns the name to use for it until metadata gives one. */
static const char *extend_key(trace_reader *self, const char *key, const char *noun)
{
    buffer_append_char(&self->key, '\n');
    size_t start = self->key.size;
    append_id(self, &self->key, key);
    buffer_clear(&self->name);
    if (!cJSON_IsString(json_get(self->stream.value, key))) {
        buffer_append_text(&self->name, noun);
    }
    if (!self->key.failed) {
        buffer_append_text(&self->name, buffer_text(&self->key) + start);
    }
    return buffer_text(&self->name);
}

/* Sets the row's world and source from the event's pid and tid. */
static void find_place(trace_reader *self, import_row *row)
{
    import_names *worlds = &self->into->worlds;
    size_t known_count = worlds->list.count;
    buffer_clear(&self->key);
    const char *name = extend_key(self, "pid", "Process ");
    row->world_id = import_world(self->into, buffer_text(&self->key), name);
    if (worlds->list.count > known_count) {
        worlds->list.items[row->world_id].is_nameless = !cJSON_IsString(json_get(self->stream.value, "pid"));
    }
    name = extend_key(self, "tid", "Thread ");
    row->source = import_source(self->into, buffer_text(&self->key), name);
}

/* Converts microseconds to nanoseconds. The whole and fractional parts are converted separately, because a double may
 * not hold the product exactly. */
static bool read_microseconds(const cJSON *item, int64_t *time_ns)
{
    double time_us;
    if (!json_as_double(item, &time_us) || !(fabs(time_us) <= (double)(IMPORT_MAX_TIME_NS / 1000 - 1))) {
        return false;
    }
    *time_ns = (int64_t)floor(time_us) * 1000 + llround((time_us - floor(time_us)) * 1000);
    return true;
}

/* A zone that Porthole exported. If it has an object, `pid` says which world that is in. */
static void add_zone(trace_reader *self, const import_row *span, const cJSON *details)
{
    exported_row from = {.into = self->into, .json = details};
    import_row row = {.kind = row_kind_named("zone"),
                      .time_ns = span->time_ns,
                      .end_ns = span->end_ns,
                      .world_id = IMPORT_NO_WORLD,
                      .source = span->source,
                      .category = span->text,
                      .text = exported_text(&from, "text")};
    int64_t pid;
    if (json_as_int(json_get(details, "pid"), &pid)) {
        buffer_clear(&self->key);
        buffer_printf(&self->key, "\n%lld", (long long)pid);
        row.world_id = import_world(self->into, buffer_text(&self->key), "Process");
    }
    if (exported_details(&from, &row) && row.kind->read_exported(&from, &row)) {
        import_add(self->into, &row);
    }
}

/* Porthole's own export keeps what the format has no field for in args.porthole. */
static void add_with_args(trace_reader *self, import_row *row)
{
    const cJSON *args = json_get(self->stream.value, "args");
    const cJSON *details = json_get(args, "porthole");
    if (strcmp(json_get_text(details, "kind", ""), "zone") == 0) {
        add_zone(self, row, details);
        return;
    }
    buffer inner = {0};
    if (cJSON_IsObject(args) && args->child != NULL) {
        row->payload = db_text(json_member_spelling(buffer_text(&self->stream.text), "args", &self->spelling));
    }
    if (details != NULL) {
        row->payload = db_text(json_member_spelling(buffer_text(&self->spelling), "payload", &inner));
        row->thread = db_null();
        row->rank = json_get_int(details, "seq", 0);
        if (strcmp(json_get_text(details, "kind", ""), marker_rows.name) == 0) {
            row->kind = &marker_rows;
        }
    }
    if (details == NULL || exported_details(&(exported_row){.into = self->into, .json = details}, row)) {
        import_add(self->into, row);
    }
    buffer_free(&inner);
}

/* Adds a complete event. One with no duration was still running when the tracer stopped. Of two that begin together,
 * the longer is the outer one, and so is ranked first. */
static void add_complete(trace_reader *self, import_row *row)
{
    const cJSON *duration = json_get(self->stream.value, "dur");
    if (duration == NULL) {
        duration = json_get(self->stream.value, "tdur");
    }
    int64_t duration_ns = IMPORT_MAX_TIME_NS;
    if (duration != NULL && (!read_microseconds(duration, &duration_ns) || duration_ns < 0 ||
                             row->time_ns + duration_ns > IMPORT_MAX_TIME_NS)) {
        import_skip(self->into, "complete events whose dur is negative or not a time");
        return;
    }
    row->end_ns = db_int_if(duration != NULL, row->time_ns + duration_ns);
    row->rank = -duration_ns;
    add_with_args(self, row);
}

/* Adds a begin or an end, which is paired with others that have the same `self->key`. The lowest rank keeps those of
 * the same time in the file's order, ahead of the complete events inside them. */
static void add_paired_by_key(trace_reader *self, import_row *row)
{
    row->number = db_int((int64_t)hash_bytes(self->key.data, self->key.size));
    row->rank = INT64_MIN;
    add_with_args(self, row);
}

/* Asynchronous events pair up by category, scope and id. That works across threads, and across processes unless the id
 * is local. */
static void add_async(trace_reader *self, import_row *row)
{
    const cJSON *event = self->stream.value;
    const cJSON *id2 = json_get(event, "id2");
    int64_t world_id = json_get(id2, "local") != NULL ? row->world_id : IMPORT_NO_WORLD;
    buffer_clear(&self->key);
    buffer_printf(&self->key, "async %s\n%s\n%lld\n", json_get_text(event, "cat", ""),
                  json_get_text(event, "scope", ""), (long long)world_id);
    if (cJSON_IsObject(id2) && cJSON_IsString(id2->child)) {
        buffer_append_text(&self->key, id2->child->valuestring);
    } else {
        append_id(self, &self->key, id2 != NULL ? "id2" : "id");
    }
    add_paired_by_key(self, row);
}

/* Each of a counter's arguments becomes a plot. */
static void add_counter(trace_reader *self, import_row *counter)
{
    const cJSON *event = self->stream.value;
    const cJSON *args = json_get(event, "args");
    const char *name = json_get_text(event, "name", "");
    if (!cJSON_IsObject(args) || args->child == NULL) {
        import_skip(self->into, "counters with no value");
        return;
    }
    const cJSON *series;
    cJSON_ArrayForEach (series, args) {
        import_row row = {.kind = self->point_rows, .time_ns = counter->time_ns, .world_id = counter->world_id};
        row.number.type = DB_DOUBLE;
        if (!json_as_double(series, &row.number.real)) {
            import_skip(self->into, "counter values that are not numbers");
            continue;
        }
        buffer_clear(&self->name);
        buffer_append_text(&self->name, name);
        if (json_get(event, "id") != NULL) {
            buffer_append_char(&self->name, ' ');
            append_id(self, &self->name, "id");
        }
        if (args->child->next != NULL || (strcmp(series->string, "value") != 0 && strcmp(series->string, name) != 0)) {
            buffer_printf(&self->name, ".%s", series->string);
        }
        row.source = import_source(self->into, buffer_text(&self->name), buffer_text(&self->name));
        import_add(self->into, &row);
    }
}

static void add_metadata(trace_reader *self, const import_row *row)
{
    const char *what = json_get_text(self->stream.value, "name", "");
    const char *name = json_get_text(json_get(self->stream.value, "args"), "name", NULL);
    if (strcmp(what, "process_name") == 0) {
        import_rename(self->into, &self->into->worlds, row->world_id, name);
    } else if (strcmp(what, "thread_name") == 0) {
        import_rename(self->into, &self->into->sources, row->source, name);
    } else {
        import_skip(self->into, "metadata other than process and thread names");
    }
}

/* What to do with each phase (`ph`) of the Trace Event format. */
static const struct phase {
    const char *letters;
    const row_kind *kind;
    void (*add)(trace_reader *self, import_row *row);
    const char *skipped_as; /* The reason for skipping it, if there is no `add`. */
} phases[] = {
    {"X", &span_rows, .add = add_complete},
    {"B", &span_begin_rows, .add = add_paired_by_key},
    {"E", &span_end_rows, .add = add_paired_by_key},
    {"bS", &async_span_begin_rows, .add = add_async},
    {"eF", &strict_span_end_rows, .add = add_async},
    {"iIRnTp", &event_rows, .add = add_with_args},
    {"C", .add = add_counter},
    {"stf", .skipped_as = "flow events"},
    {"P", .skipped_as = "sample events"},
    {"NOD", .skipped_as = "object events"},
    {"Vv", .skipped_as = "memory dumps"},
    {"c", .skipped_as = "clock sync events"},
    {"()=", .skipped_as = "context and link events"},
};

static const struct phase *find_phase(const char *letter)
{
    static const struct phase unknown = {.skipped_as = "entries with no known phase (ph)"};
    for (size_t i = 0; i < COUNT_OF(phases) && strlen(letter) == 1; i++) {
        if (strchr(phases[i].letters, *letter) != NULL) {
            return &phases[i];
        }
    }
    return &unknown;
}

static void add_event(trace_reader *self)
{
    const cJSON *event = self->stream.value;
    const char *letter = json_get_text(event, "ph", "");
    const struct phase *phase = find_phase(letter);
    import_row row = {.kind = phase->kind,
                      .category = db_text(json_get_text(event, "cat", NULL)),
                      .text = db_text(json_get_text(event, "name", ""))};
    if (strcmp(letter, "M") == 0) {
        find_place(self, &row);
        add_metadata(self, &row);
    } else if (phase->add == NULL) {
        import_skip(self->into, phase->skipped_as);
    } else if (!read_microseconds(json_get(event, "ts"), &row.time_ns)) {
        import_skip(self->into, "events whose ts is missing or not a time in microseconds");
    } else {
        int64_t tid = 0;
        bool has_tid = json_as_int(json_get(event, "tid"), &tid);
        row.thread = db_int_if(has_tid, tid);
        self->timed_count++;
        self->wall_clock_count += row.time_ns > FIRST_WALL_CLOCK_NS;
        find_place(self, &row);
        phase->add(self, &row);
    }
}

/* Some tracers end their array with {}, to have something after the last comma. */
static void read_events(trace_reader *self)
{
    while (json_stream_next_undamaged(&self->stream, "ph")) {
        if (!cJSON_IsObject(self->stream.value) || self->stream.value->child != NULL) {
            add_event(self);
        }
    }
    json_stream_accept(&self->stream, ']');
}

/* Reads the session's facts from `otherData`, if the trace is one that Porthole exported. */
static void read_other_data(trace_reader *self)
{
    const cJSON *fact;
    if (json_stream_next(&self->stream) && json_get(self->stream.value, "porthole_export") != NULL) {
        self->into->keeps_times = true;
        cJSON_ArrayForEach (fact, self->stream.value) {
            import_exported_fact(self->into, fact->string, fact);
        }
    }
}

static void read_object(trace_reader *self)
{
    bool has_events = false;
    for (const char *key; (key = json_stream_key(&self->stream)) != NULL;) {
        if (strcmp(key, "traceEvents") == 0 && json_stream_accept(&self->stream, '[')) {
            has_events = true;
            read_events(self);
        } else if (strcmp(key, "otherData") == 0) {
            read_other_data(self);
        } else {
            if (strcmp(key, "systemTraceEvents") == 0 || strcmp(key, "samples") == 0) {
                import_skip(self->into, "sections of system events or samples");
            }
            json_stream_skip(&self->stream);
        }
    }
    self->stream.is_cut_off = !json_stream_accept(&self->stream, '}') && !self->stream.ended_in_damage;
    if (!has_events && self->stream.is_cut_off) {
        fail_with(self->into->why, FAILURE_BAD_FILE, "it is JSON that is cut off before any traceEvents");
    } else if (!has_events) {
        fail_with(self->into->why, FAILURE_BAD_FILE,
                  "it is JSON, but neither a Porthole export nor a trace with traceEvents");
    }
}

/* A trace is often written by a program that then crashed, so all that comes before a cut is kept. */
static void read_trace(importer *into)
{
    trace_reader self = {.into = into, .stream.input = &into->input, .point_rows = row_kind_named("point")};
    into->spans_are_calls = true;
    if (json_text_has_member(into->input.at, "ph") || json_stream_accept(&self.stream, '[')) {
        read_events(&self);
    } else if (json_stream_accept(&self.stream, '{')) {
        read_object(&self);
    }
    if (json_stream_finish(&self.stream) && self.stream.is_cut_off) {
        into->input.is_cut_off = true;
    }
    import_skip_many(into, "events that are not valid JSON, or are larger than 16 MiB", self.stream.damaged_count);
    if (self.key.failed || self.name.failed || self.spelling.failed) {
        fail_out_of_memory(into->why);
    }
    if (self.wall_clock_count * 2 > self.timed_count) {
        into->clock = SESSION_CLOCK_UTC;
    }
    json_stream_close(&self.stream);
    buffer_free(&self.key);
    buffer_free(&self.name);
    buffer_free(&self.spelling);
}

/* An object's `traceEvents` may lie beyond the first window, so any JSON object is a possible trace. */
static format_match match_trace(const input *start)
{
    const char *first = start->at + strspn(start->at, JSON_SPACE);
    if (*first == '[') {
        first += 1 + strspn(first + 1, "," JSON_SPACE);
        if (*first == ']' || first == start->end) {
            return FORMAT_POSSIBLE;
        }
    }
    if (json_text_has_member(first, "ph") || json_text_has_member(first, "traceEvents")) {
        return FORMAT_CERTAIN;
    }
    bool is_object = *first == '{' && strchr("\"}", first[1 + strspn(first + 1, JSON_SPACE)]) != NULL;
    return is_object ? FORMAT_POSSIBLE : FORMAT_NO_MATCH;
}

const import_format chrome_import = {
    .name = "chrome",
    .title = "a Chrome trace in JSON",
    .match = match_trace,
    .read = read_trace,
    .reads_up_to_cut = true,
};
