/* Groups findings by app and key, and frame times by app and build. */
#include "storage/features/playtests/playtest.h"

#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/features/playtests/session_summary.h"

#include <math.h>

enum { CRASHES, HANGS, ERROR_SITES, KIND_COUNT };

static const struct {
    const char *in_summary;
    const char *in_answer;
    const char *left_out;
} kinds[KIND_COUNT] = {
    {"crashes", "crashes", "more_crashes"}, {"hangs", "hangs", "more_hangs"}, {"error_sites", "errors", "more_errors"}};

/* The session that stands for a build or a group: the one of the highest rank, and among those the newest. */
typedef struct example {
    int64_t rank;
    int64_t started_unix_ms;
    cJSON *session; /* It has the session's `id`, `app` and `build`. */
    cJSON *finding;
} example;

typedef struct build {
    example example;
    int64_t first_started_unix_ms;
    int64_t sessions;
    int64_t sessions_with[KIND_COUNT];
    int64_t errors;
    histogram frames;
} build;

/* How often one build had a group's finding. */
typedef struct share {
    const build *build;
    int64_t count;
    int64_t sessions;
} share;

typedef struct group {
    example example;
    cJSON *keys;
    int64_t count; /* It is 0 once the group has been merged into another. */
    int64_t sessions;
    ARRAY_OF(share) shares;
} group;

typedef struct group_list {
    ARRAY_OF(group) all;
    map index;
} group_list;

struct playtest {
    ARRAY_OF(build *) builds;
    map build_index;
    group_list groups[KIND_COUNT];
    int64_t sessions;
    buffer key;
    bool is_out_of_memory;
};

playtest *playtest_create(void)
{
    return calloc(1, sizeof(playtest));
}

static const char *text_of(const cJSON *object, const char *key)
{
    return json_get_text(object, key, "");
}

/* A summary may come from anywhere, so its counts are kept where their sums cannot overflow. */
static int64_t count_of(const cJSON *object, const char *key, int64_t least)
{
    return clamp_i64(json_get_int(object, key, 0), least, UINT32_MAX);
}

/* ---- Examples ---- */

static bool is_better(const example *a, const example *b)
{
    if (b->session == NULL) {
        return true;
    }
    if (a->rank != b->rank) {
        return a->rank > b->rank;
    }
    if (a->started_unix_ms != b->started_unix_ms) {
        return a->started_unix_ms > b->started_unix_ms;
    }
    return strcmp(text_of(a->session, "id"), text_of(b->session, "id")) > 0;
}

static void free_example(example *self)
{
    cJSON_Delete(self->session);
    cJSON_Delete(self->finding);
}

static void offer_example(example *best, const cJSON *summary, const cJSON *finding, int64_t rank)
{
    example offered = {rank, json_get_int(summary, "started_unix_ms", 0), (cJSON *)summary, NULL};
    if (!is_better(&offered, best)) {
        return;
    }
    static const char *const names[] = {"id", "app", "build"};
    offered.session = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        json_add(offered.session, names[i], json_text(text_of(summary, names[i])));
    }
    json_add(offered.session, "world", json_text(json_get_text(json_get(summary, "details"), "world", NULL)));
    offered.finding = cJSON_Duplicate(finding, true);
    free_example(best);
    *best = offered;
}

static cJSON *example_json(const example *self)
{
    static const char *const places[] = {"time_ns", "seq", "world_id"};
    cJSON *json = cJSON_CreateObject();
    json_add(json, "session", json_text(text_of(self->session, "id")));
    json_add(json, "build", json_text(text_of(self->session, "build")));
    json_add(json, "world", json_text(json_get_text(self->session, "world", NULL)));
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        int64_t value = json_get_int(self->finding, places[i], -1);
        json_add(json, places[i], json_int_if(value >= 0, value));
    }
    return json;
}

/* ---- Adding ---- */

/* Returns the index that the app and the name have in the map. A new pair gets `next`. */
static size_t index_of(playtest *self, map *index, const cJSON *summary, const char *name, size_t next)
{
    buffer_clear(&self->key);
    buffer_append_string(&self->key, text_of(summary, "app"));
    buffer_append_string(&self->key, name);
    int64_t found = (int64_t)next;
    if (self->key.failed || (!map_get(index, self->key.data, self->key.size, &found) &&
                             !map_put(index, self->key.data, self->key.size, found))) {
        self->is_out_of_memory = true;
    }
    return (size_t)found;
}

/* Returns NULL if memory runs out. A build's example is its longest run, which makes the best profile. */
static build *add_to_build(playtest *self, const cJSON *summary)
{
    size_t index = index_of(self, &self->build_index, summary, text_of(summary, "build"), self->builds.count);
    if (index == self->builds.count) {
        build *added = calloc(1, sizeof *added);
        if (added == NULL || !ARRAY_PUSH(&self->builds, added)) {
            free(added);
            self->is_out_of_memory = true;
            return NULL;
        }
        *added = (build){.first_started_unix_ms = INT64_MAX, .frames.precision = HISTOGRAM_FINE};
    }
    build *it = self->builds.items[index];
    it->sessions++;
    it->errors += count_of(summary, "errors", 0);
    it->first_started_unix_ms = min_i64(it->first_started_unix_ms, json_get_int(summary, "started_unix_ms", 0));
    offer_example(&it->example, summary, NULL, json_get_int(summary, "frames", 0));
    const cJSON *frames = json_get(json_get(summary, "details"), "frame_histogram");
    self->is_out_of_memory |= !session_summary_add_frames(&it->frames, frames);
    return it;
}

static share *find_share(const group *self, const build *of)
{
    for (size_t i = 0; i < self->shares.count; i++) {
        if (self->shares.items[i].build == of) {
            return &self->shares.items[i];
        }
    }
    return NULL;
}

static void add_share(playtest *self, group *to, share added)
{
    to->count += added.count;
    to->sessions += added.sessions;
    share *known = find_share(to, added.build);
    if (known != NULL) {
        known->count += added.count;
        known->sessions += added.sessions;
    } else if (!ARRAY_PUSH(&to->shares, added)) {
        self->is_out_of_memory = true;
    }
}

static void add_finding(playtest *self, group_list *list, const cJSON *summary, const build *of, const cJSON *finding)
{
    const char *key = text_of(finding, "key");
    size_t index = index_of(self, &list->index, summary, key, list->all.count);
    if (index == list->all.count) {
        if (!ARRAY_PUSH(&list->all, (group){0})) {
            self->is_out_of_memory = true;
            return;
        }
        list->all.items[index].keys = cJSON_CreateArray();
        json_push(list->all.items[index].keys, json_text(key));
    }
    group *it = &list->all.items[index];
    add_share(self, it, (share){of, count_of(finding, "count", 1), 1});
    offer_example(&it->example, summary, finding, cJSON_IsTrue(json_get(finding, "is_exact")));
}

void playtest_add(playtest *self, const cJSON *summary)
{
    build *of = self != NULL && !self->is_out_of_memory ? add_to_build(self, summary) : NULL;
    if (of == NULL) {
        return;
    }
    self->sessions++;
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        const cJSON *findings = json_get(json_get(summary, "details"), kinds[kind].in_summary);
        of->sessions_with[kind] += cJSON_GetArraySize(findings) > 0;
        const cJSON *finding;
        cJSON_ArrayForEach (finding, findings) {
            if (!self->is_out_of_memory) {
                add_finding(self, &self->groups[kind], summary, of, finding);
            }
        }
    }
}

/* ---- Groups that are one fault under two keys ---- */

static int compare_likeness(const group *a, const group *b)
{
    int order = strcmp(text_of(a->example.session, "app"), text_of(b->example.session, "app"));
    return order != 0 ? order
                      : strcmp(text_of(a->example.finding, "likeness"), text_of(b->example.finding, "likeness"));
}

static int compare_groups_by_likeness(const void *first, const void *second)
{
    const group *a = first;
    const group *b = second;
    int order = compare_likeness(a, b);
    return order != 0 ? order : strcmp(text_of(a->example.finding, "key"), text_of(b->example.finding, "key"));
}

/* A stack without debug information joins the one that it would be with it, unless there are two such. */
static bool are_one_stack(const group *alike, size_t count)
{
    int64_t exact_count = 0;
    for (size_t i = 0; i < count; i++) {
        exact_count += alike[i].example.rank;
    }
    return exact_count <= 1;
}

/* Sites with the same file and words are one whose line has moved, unless some build has two of them. */
static bool are_one_site(const group *alike, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t other = 0; other < i; other++) {
            for (size_t at = 0; at < alike[i].shares.count; at++) {
                if (find_share(&alike[other], alike[i].shares.items[at].build) != NULL) {
                    return false;
                }
            }
        }
    }
    return true;
}

static void merge_group(playtest *self, group *to, group *from)
{
    for (size_t i = 0; i < from->shares.count; i++) {
        add_share(self, to, from->shares.items[i]);
    }
    json_move_items(to->keys, from->keys);
    if (is_better(&from->example, &to->example)) {
        example worse = to->example;
        to->example = from->example;
        from->example = worse;
    }
    from->count = 0;
}

static void merge_alike(playtest *self, int kind)
{
    group *groups = self->groups[kind].all.items;
    size_t count = self->groups[kind].all.count;
    qsort(groups, count, sizeof *groups, compare_groups_by_likeness);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_likeness(&groups[first], &groups[end]) == 0) {
            end++;
        }
        bool are_one = (kind == ERROR_SITES ? are_one_site : are_one_stack)(groups + first, end - first);
        for (size_t i = first + 1; i < end && are_one; i++) {
            merge_group(self, &groups[first], &groups[i]);
        }
    }
}

/* ---- The answer ---- */

/* Build labels have no order of their own, so an app's builds are in the order in which they first ran. */
static int compare_builds(const build *a, const build *b)
{
    int order = strcmp(text_of(a->example.session, "app"), text_of(b->example.session, "app"));
    if (order == 0) {
        order = compare_numbers(a->first_started_unix_ms, b->first_started_unix_ms);
    }
    return order != 0 ? order : strcmp(text_of(a->example.session, "build"), text_of(b->example.session, "build"));
}

static int compare_listed_builds(const void *a, const void *b)
{
    return compare_builds(*(const build *const *)a, *(const build *const *)b);
}

static int compare_shares(const void *a, const void *b)
{
    return compare_builds(((const share *)a)->build, ((const share *)b)->build);
}

static int compare_groups_by_count(const void *a, const void *b)
{
    int order = compare_numbers(((const group *)b)->count, ((const group *)a)->count);
    return order != 0 ? order : compare_groups_by_likeness(a, b);
}

static cJSON *quantile_json(const build *self, double fraction)
{
    return json_int_if(self->frames.count > 0, histogram_quantile(&self->frames, fraction, 0));
}

static cJSON *change_json(const build *self, const build *previous, double fraction)
{
    if (previous == NULL || previous->frames.count == 0 || self->frames.count == 0) {
        return cJSON_CreateNull();
    }
    double ratio = (double)histogram_quantile(&self->frames, fraction, 0) /
                   (double)histogram_quantile(&previous->frames, fraction, 0);
    return json_double(round((ratio - 1) * 1000) / 10);
}

/* `previous` is the build listed before it, or NULL. */
static cJSON *build_json(const build *self, const build *previous)
{
    const char *app = text_of(self->example.session, "app");
    if (previous != NULL && strcmp(text_of(previous->example.session, "app"), app) != 0) {
        previous = NULL;
    }
    cJSON *json = cJSON_CreateObject();
    json_add(json, "app", json_text(app));
    json_add(json, "build", json_text(text_of(self->example.session, "build")));
    json_add(json, "previous_build", json_text(previous != NULL ? text_of(previous->example.session, "build") : NULL));
    json_add(json, "first_started_unix_ms", json_int(self->first_started_unix_ms));
    json_add(json, "sessions", json_int(self->sessions));
    json_add(json, "crashed", json_int(self->sessions_with[CRASHES]));
    json_add(json, "hung", json_int(self->sessions_with[HANGS]));
    json_add(json, "errors", json_int(self->errors));
    json_add(json, "frames", json_int(self->frames.count));
    json_add(json, "median_frame_ns", quantile_json(self, 0.5));
    json_add(json, "p99_frame_ns", quantile_json(self, 0.99));
    json_add(json, "worst_frame_ns", quantile_json(self, 1));
    json_add(json, "median_change_percent", change_json(self, previous, 0.5));
    json_add(json, "p99_change_percent", change_json(self, previous, 0.99));
    json_add(json, "example", example_json(&self->example));
    return json;
}

static cJSON *group_json(group *self, int kind)
{
    const cJSON *finding = self->example.finding;
    const cJSON *place = kind == ERROR_SITES ? finding : cJSON_GetArrayItem(json_get(finding, "frames"), 0);
    int64_t line = json_get_int(place, "line", 0);
    qsort(self->shares.items, self->shares.count, sizeof *self->shares.items, compare_shares);
    const build *first = self->shares.items[0].build;
    const build *last = self->shares.items[self->shares.count - 1].build;

    cJSON *json = cJSON_CreateObject();
    json_add(json, "keys", cJSON_Duplicate(self->keys, true));
    json_add(json, "app", json_text(text_of(self->example.session, "app")));
    json_add(json, "count", json_int(self->count));
    json_add(json, "sessions", json_int(self->sessions));
    json_add(json, "function", json_text(json_get_text(finding, "function", NULL)));
    json_add(json, "file", json_text(json_get_text(place, "file", NULL)));
    json_add(json, "line", json_int_if(line > 0, line));
    json_add(json, "text", json_text(text_of(finding, "text")));
    json_add(json, "first_build", json_text(text_of(first->example.session, "build")));
    json_add(json, "last_build", json_text(text_of(last->example.session, "build")));
    cJSON *builds = json_add(json, "builds", cJSON_CreateArray());
    for (const share *it = self->shares.items; it < self->shares.items + self->shares.count; it++) {
        cJSON *row = json_push(builds, cJSON_CreateObject());
        json_add(row, "build", json_text(text_of(it->build->example.session, "build")));
        json_add(row, "count", json_int(it->count));
        json_add(row, "sessions", json_int(it->sessions));
    }
    const cJSON *frames = json_get(finding, "frames");
    json_add(json, "frames", cJSON_IsArray(frames) ? cJSON_Duplicate(frames, true) : cJSON_CreateArray());
    json_add(json, "example", example_json(&self->example));
    return json;
}

static void add_groups(playtest *self, int kind, cJSON *answer)
{
    group *groups = self->groups[kind].all.items;
    size_t count = self->groups[kind].all.count;
    if (count > 0) {
        merge_alike(self, kind);
        qsort(groups, count, sizeof *groups, compare_groups_by_count);
    }
    while (count > 0 && groups[count - 1].count == 0) {
        count--;
    }
    size_t listed = min_size(count, PLAYTEST_MAX_GROUPS);
    cJSON *list = json_add(answer, kinds[kind].in_answer, cJSON_CreateArray());
    for (size_t i = 0; i < listed; i++) {
        json_push(list, group_json(&groups[i], kind));
    }
    json_add(answer, kinds[kind].left_out, json_int((int64_t)(count - listed)));
}

static cJSON *answer_json(playtest *self)
{
    cJSON *answer = cJSON_CreateObject();
    json_add(answer, "counted_sessions", json_int(self->sessions));
    if (self->builds.count > 0) {
        qsort((void *)self->builds.items, self->builds.count, sizeof(build *), compare_listed_builds);
    }
    cJSON *builds = json_add(answer, "builds", cJSON_CreateArray());
    for (size_t i = 0; i < self->builds.count; i++) {
        json_push(builds, build_json(self->builds.items[i], i > 0 ? self->builds.items[i - 1] : NULL));
    }
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        add_groups(self, kind, answer);
    }
    return answer;
}

static void destroy(playtest *self)
{
    for (group_list *list = self->groups; list < self->groups + KIND_COUNT; list++) {
        for (size_t i = 0; i < list->all.count; i++) {
            free_example(&list->all.items[i].example);
            cJSON_Delete(list->all.items[i].keys);
            ARRAY_FREE(&list->all.items[i].shares);
        }
        ARRAY_FREE(&list->all);
        map_free(&list->index);
    }
    for (size_t i = 0; i < self->builds.count; i++) {
        free_example(&self->builds.items[i]->example);
        histogram_free(&self->builds.items[i]->frames);
        free(self->builds.items[i]);
    }
    free((void *)self->builds.items);
    map_free(&self->build_index);
    buffer_free(&self->key);
    free(self);
}

cJSON *playtest_finish(playtest *self, failure *why)
{
    if (self == NULL) {
        fail_out_of_memory(why);
        return NULL;
    }
    cJSON *answer = self->is_out_of_memory ? NULL : answer_json(self);
    if (self->is_out_of_memory || answer == NULL) {
        cJSON_Delete(answer);
        answer = NULL;
        fail_out_of_memory(why);
    }
    destroy(self);
    return answer;
}
