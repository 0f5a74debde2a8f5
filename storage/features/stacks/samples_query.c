/* Adds samples up by function.
 *
 * Functions are told apart only now, because a stack's names arrive after it does, or once it has been symbolized. A
 * sample counts as `self` for its innermost function, and once in the total of each function on its stack. */
#include "storage/features/stacks/samples.h"

#include "storage/features/stacks/stack_store.h"

#include <stdio.h>

enum {
    /* A range with more samples than this is estimated from the start of each of its slices. */
    MAX_SAMPLES = 200000,
    SLICE_COUNT = 1000,
    NONE = -1,
};

typedef struct tally {
    double samples;
    double cpu_us;
} tally;

typedef struct function {
    int64_t key; /* Its id in stack_functions. Code with no name is one function for each module, under -1 - its id. */
    tally self;
    tally total;
    int64_t last_stack; /* The stack that last added to `total`, which keeps recursion from counting twice. */
    size_t depth;       /* How many functions lay inside it on that stack. */
    int64_t hottest_line;
    double hottest_samples;
    int64_t first_line; /* A line for a function that has no samples of its own. */
} function;

/* A place has a run of entries in `lines`, innermost first. */
typedef struct place {
    size_t first;
    size_t count;
} place;

typedef struct place_line {
    size_t function;
    int64_t line;
} place_line;

typedef struct node {
    int64_t caller_id;
    place place;
} node;

typedef struct sampled_stack {
    int64_t id;
    tally weight;
} sampled_stack;

/* Each map gives an id's index in the array that follows it. */
typedef struct summary {
    db *file;
    const sample_filter *filter;
    map stack_index;
    ARRAY_OF(sampled_stack) stacks;
    map node_index;
    ARRAY_OF(node) nodes;
    map place_index;
    ARRAY_OF(place) places;
    map function_index;
    ARRAY_OF(function) functions;
    ARRAY_OF(place_line) lines;
    map line_samples; /* From a place_line to its self samples, in thousandths. */
    tally all;
    double lost;
    bool is_estimate;
    bool has_pending;
} summary;

static bool check_memory(summary *self, bool has_memory)
{
    return has_memory || fail_out_of_memory(&self->file->failure);
}

static int64_t index_of(const map *index, int64_t id)
{
    int64_t found = NONE;
    map_get(index, &id, sizeof id, &found);
    return found;
}

/* Adds an item to an array, and its id to that array's index. Gives the item's index, or NONE. */
#define REMEMBER(self, index, array, id, ...)                                                                       \
    (check_memory(self,                                                                                             \
                  ARRAY_PUSH(array, __VA_ARGS__) && map_put(index, &(id), sizeof(id), (int64_t)(array)->count - 1)) \
         ? (int64_t)(array)->count - 1                                                                              \
         : NONE)

static void add_tally(tally *to, tally more)
{
    to->samples += more.samples;
    to->cpu_us += more.cpu_us;
}

/* ---- Counting each stack ---- */

/* Returns the time of the sample that follows the first `count` in a range, or the range's end. */
static int64_t time_after(summary *self, int64_t from_ns, int64_t to_ns, int64_t count)
{
    return DB_NUMBER(self->file,
                     "SELECT coalesce((SELECT time_ns FROM sample_points WHERE time_ns >= ?1 AND time_ns < ?2"
                     " ORDER BY time_ns LIMIT 1 OFFSET ?3), ?2)",
                     db_int(from_ns), db_int(to_ns), db_int(count));
}

static void count_stacks(summary *self, int64_t from_ns, int64_t to_ns, double scale)
{
    sqlite3_stmt *row = DB_QUERY(self->file,
                                 "SELECT stack_id, cpu_us, lost_before FROM sample_points"
                                 " WHERE time_ns >= ? AND time_ns < ? AND listed(?, thread_id)",
                                 db_int(from_ns), db_int(to_ns), db_list(self->filter->thread_ids));
    while (db_next(self->file, row)) {
        int64_t id = sqlite3_column_int64(row, 0);
        int64_t index = index_of(&self->stack_index, id);
        if (index == NONE) {
            index = REMEMBER(self, &self->stack_index, &self->stacks, id, (sampled_stack){.id = id});
        }
        if (index != NONE && self->stacks.items != NULL) {
            tally weight = {scale, scale * (uint32_t)sqlite3_column_int64(row, 1)};
            add_tally(&self->stacks.items[index].weight, weight);
            add_tally(&self->all, weight);
            self->lost += scale * (uint32_t)sqlite3_column_int64(row, 2);
        }
    }
}

static void count_range(summary *self)
{
    int64_t from_ns = self->filter->from_ns;
    int64_t to_ns = self->filter->to_ns;
    self->is_estimate = time_after(self, from_ns, to_ns, MAX_SAMPLES) < to_ns;
    if (!self->is_estimate) {
        count_stacks(self, from_ns, to_ns, 1);
        return;
    }
    from_ns = time_after(self, from_ns > 0 ? from_ns : 0, to_ns, 0);
    to_ns = DB_NUMBER(self->file, "SELECT max(time_ns) + 1 FROM sample_points WHERE time_ns < min(?, ?)", db_int(to_ns),
                      db_int(QUERY_MAX_TIME_NS));
    int64_t slice_ns = to_ns > from_ns ? (to_ns - from_ns) / SLICE_COUNT + 1 : 1;
    for (int64_t start_ns = from_ns; start_ns < to_ns && db_ok(self->file); start_ns += slice_ns) {
        int64_t end_ns = to_ns - start_ns > slice_ns ? start_ns + slice_ns : to_ns;
        int64_t read_ns = time_after(self, start_ns, end_ns, MAX_SAMPLES / SLICE_COUNT);
        if (read_ns > start_ns) {
            count_stacks(self, start_ns, read_ns, (double)(end_ns - start_ns) / (double)(read_ns - start_ns));
        }
    }
}

/* ---- From stacks to functions ---- */

static void add_line(summary *self, int64_t key, int64_t line)
{
    int64_t index = index_of(&self->function_index, key);
    if (index == NONE) {
        index =
            REMEMBER(self, &self->function_index, &self->functions, key, (function){.key = key, .first_line = line});
    }
    check_memory(self, index != NONE && ARRAY_PUSH(&self->lines, (place_line){(size_t)index, line}));
}

static place find_place(summary *self, int64_t id)
{
    int64_t index = index_of(&self->place_index, id);
    if (index != NONE) {
        return self->places.items[index];
    }
    place found = {.first = self->lines.count};
    sqlite3_stmt *row =
        DB_QUERY(self->file,
                 "SELECT iif(f.name != '', f.id, -1 - max(p.module_id, 0)), iif(f.name != '', l.line, 0),"
                 " p.is_pending FROM stack_places p LEFT JOIN stack_lines l ON l.place_id = p.id"
                 " LEFT JOIN stack_functions f ON f.id = l.function_id"
                 " WHERE p.id = ? ORDER BY l.depth LIMIT ?",
                 db_int(id), db_int(STACK_MAX_DEPTH));
    while (db_next(self->file, row)) {
        add_line(self, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1));
        self->has_pending |= sqlite3_column_int64(row, 2) != 0;
    }
    found.count = self->lines.count - found.first;
    (void)REMEMBER(self, &self->place_index, &self->places, id, found);
    return found;
}

/* A node that is missing has no caller and no lines. */
static node find_node(summary *self, int64_t id)
{
    int64_t index = index_of(&self->node_index, id);
    if (index != NONE) {
        return self->nodes.items[index];
    }
    node found = {0};
    sqlite3_stmt *row = DB_QUERY(self->file, "SELECT caller_id, place_id FROM stack_nodes WHERE id = ?", db_int(id));
    while (db_next(self->file, row)) {
        found = (node){sqlite3_column_int64(row, 0), find_place(self, sqlite3_column_int64(row, 1))};
    }
    (void)REMEMBER(self, &self->node_index, &self->nodes, id, found);
    return found;
}

static void add_self(summary *self, const place_line *at, tally weight)
{
    function *it = &self->functions.items[at->function];
    add_tally(&it->self, weight);
    int64_t key[] = {it->key, at->line};
    int64_t thousandths = 0;
    map_get(&self->line_samples, key, sizeof key, &thousandths);
    double samples = (double)thousandths / 1000 + weight.samples;
    check_memory(self, map_put(&self->line_samples, key, sizeof key, samples < 1e15 ? (int64_t)(samples * 1000) : 0));
    if (samples > it->hottest_samples) {
        it->hottest_samples = samples;
        it->hottest_line = at->line;
    }
}

static void add_stack(summary *self, const sampled_stack *stack)
{
    int64_t node_id = stack->id;
    size_t inner_count = 0;
    for (int depth = 0; depth < STACK_MAX_DEPTH && node_id > 0 && db_ok(self->file); depth++) {
        node frame = find_node(self, node_id);
        for (size_t i = 0; i < frame.place.count; i++, inner_count++) {
            const place_line *at = &self->lines.items[frame.place.first + i];
            function *it = &self->functions.items[at->function];
            if (inner_count == 0) {
                add_self(self, at, stack->weight);
            }
            if (it->last_stack != stack->id) {
                it->last_stack = stack->id;
                it->depth = inner_count;
                add_tally(&it->total, stack->weight);
            }
        }
        node_id = frame.caller_id;
    }
}

/* ---- The answer ---- */

static int compare_functions(const void *first, const void *second)
{
    const function *a = first;
    const function *b = second;
    if (a->self.samples != b->self.samples) {
        return a->self.samples > b->self.samples ? -1 : 1;
    }
    if (a->total.samples != b->total.samples) {
        return a->total.samples > b->total.samples ? -1 : 1;
    }
    if (a->depth != b->depth) {
        return a->depth < b->depth ? -1 : 1;
    }
    return (a->key > b->key) - (a->key < b->key);
}

static cJSON *rounded_json(double number)
{
    return json_int(number < 1e18 ? (int64_t)(number + 0.5) : INT64_MAX);
}

static cJSON *function_json(db *file, const function *it)
{
    int64_t line = it->self.samples > 0 ? it->hottest_line : it->first_line;
    cJSON *json;
    if (it->key >= 0) {
        json = DB_OBJECT(
            file, "SELECT name, nullif(file, '') AS file, nullif(?, 0) AS line FROM stack_functions WHERE id = ?",
            db_int(line), db_int(it->key));
    } else {
        json = DB_OBJECT(file,
                         "SELECT coalesce((SELECT '(unnamed code in ' || name || ')' FROM stack_modules WHERE id = ?),"
                         " '(code in no module)') AS name, NULL AS file, NULL AS line",
                         db_int(-1 - it->key));
    }
    json_add(json, "self_samples", rounded_json(it->self.samples));
    json_add(json, "total_samples", rounded_json(it->total.samples));
    json_add(json, "self_ns", rounded_json(it->self.cpu_us * 1000));
    json_add(json, "total_ns", rounded_json(it->total.cpu_us * 1000));
    return json;
}

/* Lists, in whole sentences, what the figures leave out. */
static cJSON *notes_json(const summary *self)
{
    db *file = self->file;
    cJSON *notes = cJSON_CreateArray();
    sqlite3_stmt *row = DB_QUERY(file, "SELECT text FROM sample_notes WHERE time_ns < ? ORDER BY id LIMIT 64",
                                 db_int(self->filter->to_ns));
    while (db_next(file, row)) {
        json_push(notes, json_text(db_column_text(row, 0)));
    }
    int64_t cut_ns = cut_time(file, sample_parts);
    if (cut_ns > 0 && cut_ns > self->filter->from_ns) {
        json_push(notes, json_text("Older samples have been cut to keep the session under its size cap"));
    }
    if (self->lost >= 1) {
        char text[80];
        snprintf(text, sizeof text, "%.0f samples were lost, as Porthole fell behind", self->lost);
        json_push(notes, json_text(text));
    }
    if (self->is_estimate) {
        json_push(notes, json_text("The range is long, so these figures are scaled up from a part of its samples"));
    }
    if (self->has_pending) {
        json_push(notes, json_text("Some names have not been looked up yet"));
    }
    return notes;
}

static void free_summary(summary *self)
{
    map *maps[] = {&self->stack_index, &self->node_index, &self->place_index, &self->function_index,
                   &self->line_samples};
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        map_free(maps[i]);
    }
    ARRAY_FREE(&self->stacks);
    ARRAY_FREE(&self->nodes);
    ARRAY_FREE(&self->places);
    ARRAY_FREE(&self->functions);
    ARRAY_FREE(&self->lines);
}

void samples_add_functions(cJSON *answer, db *file, const sample_filter *filter, int64_t limit)
{
    summary self = {.file = file, .filter = filter};
    count_range(&self);
    for (size_t i = 0; i < self.stacks.count; i++) {
        add_stack(&self, &self.stacks.items[i]);
    }
    if (self.functions.count > 1) {
        qsort(self.functions.items, self.functions.count, sizeof *self.functions.items, compare_functions);
    }
    cJSON *functions = cJSON_CreateArray();
    for (size_t i = 0; i < self.functions.count && (int64_t)i < limit; i++) {
        json_push(functions, function_json(file, &self.functions.items[i]));
    }
    cJSON *sampling = cJSON_CreateObject();
    json_add(sampling, "samples", rounded_json(self.all.samples));
    json_add(sampling, "cpu_ns", rounded_json(self.all.cpu_us * 1000));
    json_add(sampling, "function_count", json_int((int64_t)self.functions.count));
    json_add(sampling, "notes", notes_json(&self));
    json_add(answer, "functions", functions);
    json_add(answer, "sampling", sampling);
    free_summary(&self);
}

cJSON *query_sampled_functions(db *file, const cJSON *arguments)
{
    db_value thread = argument_int(arguments, "thread_id");
    cJSON *thread_ids = thread.type == DB_INT ? cJSON_CreateArray() : NULL;
    if (thread_ids != NULL) {
        json_push(thread_ids, cJSON_CreateNumber((double)thread.number));
    }
    sample_filter filter = {argument_from_ns(arguments), argument_to_ns(arguments), thread_ids};
    cJSON *answer = cJSON_CreateObject();
    samples_add_functions(answer, file, &filter, page_of(arguments).limit);
    cJSON_Delete(thread_ids);
    return answer;
}
