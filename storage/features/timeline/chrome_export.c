/* Writes Chrome's Trace Event JSON. A world becomes a process, and a source a thread. Zones belong to no world, so
 * each run's are in one more process, on their own threads. */
#include "storage/base/text.h"
#include "storage/features/timeline/timeline_exchange.h"
#include "storage/session/query.h"

enum { MAX_NESTING = 64 };

typedef struct trace_thread {
    int depth;
    int64_t ends_ns[MAX_NESTING]; /* The ends of the complete events that are open on it, outermost first. */
} trace_thread;

typedef struct trace_writer {
    map pids; /* Maps a world's id, or a negative number for a run's zones, to its pid. */
    map tids; /* Maps a pid, a thread's id and a name to a tid, which is 1 + an index in `threads`. */
    ARRAY_OF(trace_thread) threads;
    buffer key;
    bool has_events;
} trace_writer;

/* The members that the format has no field for. They go into args.porthole, where an import finds them again. */
static const char *const detail_keys[] = {"seq",          "kind",  "severity", "end_text", "object", "object_name",
                                          "object_class", "frame", "tick",     "file",     "line",   "thread"};

/* Formats a time as microseconds with three decimals, which keeps every nanosecond. */
static cJSON *microseconds(int64_t time_ns)
{
    char text[2 * JSON_NUMBER_SIZE];
    lldiv_t parts = lldiv(time_ns, 1000);
    snprintf(text, sizeof text, "%s%lld.%03lld", time_ns < 0 ? "-" : "", llabs(parts.quot), llabs(parts.rem));
    return cJSON_CreateRaw(text);
}

static cJSON *new_event(const char *phase, const char *name, int64_t pid, int64_t tid)
{
    cJSON *event = cJSON_CreateObject();
    json_add(event, "ph", json_text(phase));
    json_add(event, "name", json_text(name));
    json_add(event, "pid", json_int(pid));
    json_add(event, "tid", json_int(tid));
    return event;
}

static void write_event(exporter *self, const cJSON *event)
{
    trace_writer *writer = self->state;
    buffer_append_text(&self->out, writer->has_events ? ",\n" : "\n");
    json_print(&self->out, event);
    writer->has_events = true;
}

static void write_name(exporter *self, const char *what, const char *name, int64_t pid, int64_t tid)
{
    cJSON *event = new_event("M", what, pid, tid);
    json_add(json_add(event, "args", cJSON_CreateObject()), "name", json_text(name));
    write_event(self, event);
    cJSON_Delete(event);
}

static int64_t find_process(exporter *self, int64_t key, const char *name)
{
    trace_writer *writer = self->state;
    int64_t pid;
    if (!map_get(&writer->pids, &key, sizeof key, &pid)) {
        pid = (int64_t)writer->pids.count + 1;
        self->out.failed |= !map_put(&writer->pids, &key, sizeof key, pid);
        write_name(self, "process_name", name, pid, 0);
    }
    return pid;
}

static int64_t pid_of(exporter *self, const cJSON *row)
{
    return find_process(self, json_get_int(row, "world_id", 0), json_get_text(row, "world", ""));
}

/* Returns the source's tid, and names the thread on first use. `thread_id` tells apart threads of one name. Returns
 * 0 when memory runs out. */
static int64_t tid_of(exporter *self, int64_t pid, int64_t thread_id, const char *source)
{
    trace_writer *writer = self->state;
    int64_t tid;
    buffer_clear(&writer->key);
    buffer_printf(&writer->key, "%lld %lld %s", (long long)pid, (long long)thread_id, source);
    if (!map_get(&writer->tids, writer->key.data, writer->key.size, &tid)) {
        tid = (int64_t)writer->threads.count + 1;
        if (!ARRAY_PUSH(&writer->threads, (trace_thread){0}) ||
            !map_put(&writer->tids, writer->key.data, writer->key.size, tid)) {
            self->out.failed = true;
            return 0;
        }
        write_name(self, "thread_name", source, pid, tid);
    }
    return tid;
}

/* Pushes a span on the thread's stack if it nests there. Complete events on a thread must nest, or viewers drop or
 * distort them. */
static bool try_to_nest(trace_thread *thread, int64_t begin_ns, int64_t end_ns)
{
    while (thread->depth > 0 && thread->ends_ns[thread->depth - 1] <= begin_ns) {
        thread->depth--;
    }
    bool fits = thread->depth == 0 || (thread->depth < MAX_NESTING && end_ns <= thread->ends_ns[thread->depth - 1]);
    if (fits) {
        thread->ends_ns[thread->depth++] = end_ns;
    }
    return fits;
}

static void move_member(cJSON *from, cJSON *to, const char *key)
{
    cJSON *item = json_get(from, key);
    if (item != NULL && !cJSON_IsNull(item)) {
        json_add(to, key, cJSON_DetachItemViaPointer(from, item));
    }
}

static void add_args(cJSON *event, cJSON *row)
{
    cJSON *args = json_add(event, "args", cJSON_CreateObject());
    cJSON *details = json_add(args, "porthole", cJSON_CreateObject());
    for (size_t i = 0; i < COUNT_OF(detail_keys); i++) {
        move_member(row, details, detail_keys[i]);
    }
    move_member(row, args, "payload");
}

/* A span that does not nest, or is still running, becomes an asynchronous one. */
static void write_timeline_row(exporter *self, cJSON *row, int64_t pid, int64_t tid)
{
    trace_writer *writer = self->state;
    int64_t time_ns = json_get_int(row, "time_ns", 0);
    int64_t end_ns = 0;
    bool is_span = strcmp(json_get_text(row, "kind", ""), "span") == 0;
    bool is_marker = strcmp(json_get_text(row, "kind", ""), "marker") == 0;
    bool has_end = json_as_int(json_get(row, "end_ns"), &end_ns);
    bool is_complete = has_end && try_to_nest(&writer->threads.items[tid - 1], time_ns, end_ns);
    const char *phase = "i";
    if (is_complete) {
        phase = "X";
    } else if (is_span) {
        phase = "b";
    }
    cJSON *event = new_event(phase, json_get_text(row, "text", ""), pid, tid);
    json_add(event, "cat", json_text(json_get_text(row, "category", "")));
    json_add(event, "ts", microseconds(time_ns));
    if (is_complete) {
        json_add(event, "dur", microseconds((int64_t)((uint64_t)end_ns - (uint64_t)time_ns)));
    } else if (is_span) {
        json_add(event, "id", json_int(json_get_int(row, "seq", 0)));
    } else {
        json_add(event, "s", json_text(is_marker ? "p" : "t"));
    }
    add_args(event, row);
    write_event(self, event);
    if (has_end && !is_complete) {
        json_set(event, "ph", json_text("e"));
        json_set(event, "ts", microseconds(end_ns));
        cJSON_DeleteItemFromObjectCaseSensitive(json_get(event, "args"), "payload");
        write_event(self, event);
    }
    cJSON_Delete(event);
}

/* A zone that is still open has a begin and no end. */
static void write_zone(exporter *self, cJSON *row)
{
    static const char *const keys[] = {"kind",        "depth",        "text",  "number", "color", "object",
                                       "object_name", "object_class", "frame", "file",   "line"};
    int64_t thread_id = json_get_int(row, "thread", 0);
    int64_t pid = find_process(self, -1 - thread_id / QUERY_MAX_ID, "Zones");
    int64_t tid = tid_of(self, pid, thread_id, json_get_text(row, "thread_name", ""));
    bool has_end = !cJSON_IsNull(json_get(row, "end_ns"));
    cJSON *event = new_event(has_end ? "X" : "B", json_get_text(row, "name", ""), pid, tid);
    json_add(event, "cat", json_text("zone"));
    json_add(event, "ts", microseconds(json_get_int(row, "time_ns", 0)));
    if (has_end) {
        json_add(event, "dur", microseconds(json_get_int(row, "duration_ns", 0)));
    }
    cJSON *details = json_add(json_add(event, "args", cJSON_CreateObject()), "porthole", cJSON_CreateObject());
    if (json_get_text(row, "object", NULL) != NULL) {
        json_add(details, "pid", json_int(pid_of(self, row)));
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        move_member(row, details, keys[i]);
    }
    write_event(self, event);
    cJSON_Delete(event);
}

static void write_row(exporter *self, cJSON *row)
{
    if (strcmp(self->content->name, "zones") == 0) {
        write_zone(self, row);
        return;
    }
    int64_t pid = pid_of(self, row);
    if (strcmp(self->content->name, "plots") == 0) {
        cJSON *event = new_event("C", json_get_text(row, "name", ""), pid, 0);
        json_add(event, "ts", microseconds(json_get_int(row, "time_ns", 0)));
        move_member(row, json_add(event, "args", cJSON_CreateObject()), "value");
        write_event(self, event);
        cJSON_Delete(event);
        return;
    }
    int64_t tid = tid_of(self, pid, 0, json_get_text(row, "source", ""));
    if (tid != 0) {
        write_timeline_row(self, row, pid, tid);
    }
}

static void begin_trace(exporter *self, const cJSON *head)
{
    if ((self->state = calloc(1, sizeof(trace_writer))) == NULL) {
        fail_out_of_memory(self->why);
    }
    cJSON *facts = cJSON_Duplicate(head, true);
    cJSON_DeleteItemFromObjectCaseSensitive(facts, "worlds");
    buffer_append_text(&self->out, "{\"otherData\":");
    json_print(&self->out, facts);
    buffer_append_text(&self->out, ",\n\"traceEvents\":[");
    cJSON_Delete(facts);
}

static void end_trace(exporter *self)
{
    trace_writer *writer = self->state;
    buffer_append_text(&self->out, "]}\n");
    if (writer != NULL) {
        map_free(&writer->pids);
        map_free(&writer->tids);
        ARRAY_FREE(&writer->threads);
        buffer_free(&writer->key);
        free(writer);
    }
}

static bool holds_content(const export_content *content)
{
    return text_index((const char *const[]){"timeline", "plots", "zones", NULL}, content->name) >= 0;
}

const export_format chrome_export = {
    .name = "chrome",
    .extension = ".trace.json",
    .media_type = "application/json",
    .holds = holds_content,
    .takes_all_by_default = true,
    .begin = begin_trace,
    .row = write_row,
    .end = end_trace,
};
