/* The statistics of a frame, a range or the run: the table of zones, the call trees, and one zone's histogram. */
#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/features/profile/packed.h"
#include "storage/features/profile/profile_query.h"

/* A bottom-up tree stops growing deeper at this size, which is far more than an answer holds. */
enum { MAX_TREE_NODES = 100000 };
enum { PREEMPTION_WINDOWS = 48 };

const char *const tree_direction_names[] = {"top_down", "bottom_up", NULL};

static int descending(int64_t first, int64_t second)
{
    return (first < second) - (first > second);
}

/* Where zones are missing from every answer, this says why. */
static void note_if_no_zones(profile_query *self)
{
    if (DB_NUMBER(self->file, "SELECT EXISTS (SELECT 1 FROM zone_names)") == 0) {
        add_sentence(self->unknowns, "This run has no zones. PH_ZONE marks a scope of the game's code as one.");
    }
}

/* ---- The table ---- */

static int by_self_time(const void *a, const void *b)
{
    const zone_name_statistics *first = *(const zone_name_statistics *const *)a;
    const zone_name_statistics *second = *(const zone_name_statistics *const *)b;
    int order = descending(first->sums.self_ns, second->sums.self_ns);
    return order != 0 ? order : descending(second->name, first->name);
}

/* Maps each name to the path on which it has most time. */
static bool find_main_paths(const zone_statistics *statistics, map *paths_by_name)
{
    for (size_t i = ZONE_OTHER_PATH + 1; i < statistics->paths.count; i++) {
        const zone_path *path = &statistics->paths.items[i];
        int64_t best;
        bool is_best = !map_get(paths_by_name, &path->name, sizeof path->name, &best) ||
                       path->sums.total_ns > statistics->paths.items[best].sums.total_ns;
        if (!path->is_recursive && is_best && !map_put(paths_by_name, &path->name, sizeof path->name, (int64_t)i)) {
            return false;
        }
    }
    return true;
}

static cJSON *parent_json(const profile_query *self, const zone_statistics *statistics, const map *paths_by_name,
                          uint32_t name)
{
    int64_t path;
    if (!map_get(paths_by_name, &name, sizeof name, &path) || statistics->paths.items[path].parent <= ZONE_OTHER_PATH) {
        return cJSON_CreateNull();
    }
    return json_text(zone_name_text(self, statistics->paths.items[statistics->paths.items[path].parent].name));
}

static void add_sums(cJSON *json, const zone_sums *sums)
{
    json_add(json, "count", json_int(sums->count));
    json_add(json, "self_ns", json_int(sums->self_ns));
    json_add(json, "total_ns", json_int(sums->total_ns));
}

/* `ticking_track` is 0 where it is not known. */
static void add_zone_rows(const profile_query *self, const zone_statistics *statistics, int64_t ticking_track,
                          cJSON *answer)
{
    const char *part = json_get_text(self->arguments, "q", NULL);
    ARRAY_OF(const zone_name_statistics *) names = {0};
    map paths_by_name = {0};
    bool has_memory = find_main_paths(statistics, &paths_by_name);
    for (size_t i = 0; i < statistics->names.count; i++) {
        const zone_name_statistics *name = &statistics->names.items[i];
        bool is_in_range = name->sums.count > 0 || name->sums.total_ns > 0;
        if (is_in_range && (part == NULL || text_contains(zone_name_text(self, name->name), part))) {
            has_memory &= ARRAY_PUSH(&names, name);
        }
    }
    if (!has_memory) {
        fail_out_of_memory(&self->file->failure);
    } else if (names.count > 0) {
        qsort((void *)names.items, names.count, sizeof(const zone_name_statistics *), by_self_time);
    }
    size_t count = min_size(names.count, (size_t)page_of(self->arguments).limit);
    cJSON *rows = json_add(answer, "zones", cJSON_CreateArray());
    for (size_t i = 0; i < count; i++) {
        const zone_name_statistics *name = names.items[i];
        cJSON *row = json_push(rows, cJSON_CreateObject());
        json_add(row, "name", json_text(zone_name_text(self, name->name)));
        add_sums(row, &name->sums);
        json_add(row, "longest_ns", json_int_if(name->durations.count > 0, name->durations.max_ns));
        add_site_of_name(self, row, name);
        json_add(row, "parent", parent_json(self, statistics, &paths_by_name, name->name));
        if (ticking_track != 0) {
            json_add(row, "is_ticking_thread", cJSON_CreateBool(name->slowest.track == ticking_track));
        }
        json_add(row, "frames", json_int(name->frame_self.count));
        json_add(row, "self_per_frame", per_frame_json(&name->frame_self));
        json_add(row, "total_per_frame", per_frame_json(&name->frame_total));
    }
    json_add(answer, "zones_omitted", json_int((int64_t)(names.count - count)));
    map_free(&paths_by_name);
    ARRAY_FREE(&names);
}

/* Brief preemptions happen on any machine, and do not count. If the thread also blocked, the time that they took is not
 * known, and they count where they came about as often as a scheduler shares out a contended processor. */
static bool is_disturbed(const zone_cpu_time *reading)
{
    const int64_t time_slice_ns = 4000000;
    if (reading->preemptions == 0) {
        return false;
    }
    if (reading->waits == 0) {
        return reading->cpu_ns < reading->span_ns / 5 * 4;
    }
    return reading->preemptions > reading->cpu_ns / time_slice_ns;
}

/* Returns in what percentage of its readings of processor time the world's thread was preempted, or null. They come
 * from windows that are spread evenly over the range. It also says which thread that is. */
static cJSON *preempted_percent_json(const profile_query *self, int64_t frame_ns, int64_t *ticking_track)
{
    const int64_t least_window_ns = 4000000;
    int64_t step_ns = (self->to_ns - self->from_ns) / PREEMPTION_WINDOWS;
    int64_t window_ns = min_i64(step_ns, max_i64(2 * frame_ns, least_window_ns));
    zone_cpu_times readings = {0};
    for (int64_t i = 0; i < PREEMPTION_WINDOWS; i++) {
        int64_t from_ns = self->from_ns + i * step_ns;
        zone_cpu_times_in(self->reader, 0, from_ns, from_ns + window_ns, &readings);
    }
    int64_t count = 0;
    int64_t preempted = 0;
    for (size_t i = 0; i < readings.count; i++) {
        const zone_cpu_time *it = &readings.items[i];
        if (it->world_id == self->world_id && it->preemptions >= 0) {
            *ticking_track = it->track;
            count++;
            preempted += is_disturbed(it);
        }
    }
    ARRAY_FREE(&readings);
    return json_int_if(count > 0, 100 * preempted / max_i64(count, 1));
}

static cJSON *statistics_json(profile_query *self)
{
    zone_statistics statistics = {0};
    profile_read_statistics(self, true, &statistics);
    note_if_no_zones(self);
    cJSON *frame_time = NULL;
    cJSON *answer = profile_extent_json(self);
    json_add(answer, "frames", frames_summary_json(self, self->from_ns, self->to_ns, &frame_time));
    frame_time = json_add(answer, "frame_time", frame_time);
    int64_t timed_count = json_get_int(frame_time, "count", 0);
    json_add(answer, "frames_read", json_int(statistics.names.count > 0 ? statistics.frame_count : timed_count));
    int64_t ticking_track = 0;
    if (argument_flag(self->arguments, "preemption")) {
        json_add(answer, "preempted_percent",
                 preempted_percent_json(self, json_get_int(frame_time, "median_ns", 0), &ticking_track));
    }
    json_add(answer, "dropped", json_int(zone_losses_in(self->reader, self->from_ns, self->to_ns).dropped));
    add_zone_rows(self, &statistics, ticking_track, answer);
    profile_add_functions(self, self->track, page_of(self->arguments).limit, answer);
    zone_statistics_free(&statistics);
    return answer;
}

cJSON *query_profile_statistics(db *file, const cJSON *arguments)
{
    return profile_query_run(file, arguments, statistics_json);
}

/* ---- Call trees ---- */

/* Node 0 is the root, which is not shown, and so 0 also means "none". A name of 0 stands for callers that were not
 * kept. */
typedef struct tree_node {
    uint32_t parent;
    uint32_t name;
    uint32_t depth;
    uint32_t first_child; /* These two link only the nodes that are shown. */
    uint32_t next_sibling;
    zone_sums sums;
} tree_node;

typedef ARRAY_OF(tree_node) tree_nodes;

static bool build_top_down(const zone_statistics *statistics, tree_nodes *nodes)
{
    for (size_t i = 0; i < statistics->paths.count; i++) {
        const zone_path *path = &statistics->paths.items[i];
        tree_node node = {.parent = path->parent, .name = path->name, .sums = path->sums};
        if (i == ZONE_OTHER_PATH) {
            node.parent = ZONE_ROOT_PATH;
        }
        node.depth = i == ZONE_ROOT_PATH ? 0 : nodes->items[node.parent].depth + 1;
        if (!ARRAY_PUSH(nodes, node)) {
            return false;
        }
        if (node.parent == ZONE_OTHER_PATH) {
            add_wrapping(&nodes->items[ZONE_OTHER_PATH].sums.total_ns, node.sums.total_ns);
        }
    }
    return true;
}

/* One path on its way from the zone itself to its outermost caller. */
typedef struct climber {
    uint32_t path;
    uint32_t caller; /* The path whose name comes next. */
    uint32_t node;   /* The node that it has reached. */
} climber;

static bool climb(const zone_statistics *statistics, climber *it, tree_nodes *nodes, map *children)
{
    const zone_path *own = &statistics->paths.items[it->path];
    const zone_path *caller = &statistics->paths.items[it->caller];
    const uint32_t key[] = {it->node, caller->name};
    int64_t child = (int64_t)nodes->count;
    if (!map_get(children, key, sizeof key, &child)) {
        tree_node node = {.parent = it->node, .name = caller->name, .depth = nodes->items[it->node].depth + 1};
        if (!ARRAY_PUSH(nodes, node) || !map_put(children, key, sizeof key, child)) {
            return false;
        }
    }
    zone_sums *sums = &nodes->items[child].sums;
    add_wrapping(&sums->count, own->sums.count);
    add_wrapping(&sums->self_ns, own->sums.self_ns);
    add_wrapping(&sums->total_ns, own->is_recursive ? 0 : own->sums.total_ns);
    it->node = (uint32_t)child;
    it->caller = it->caller == ZONE_OTHER_PATH ? ZONE_ROOT_PATH : caller->parent;
    return true;
}

/* All paths climb one level at a time, so that wherever the tree stops growing, the sums in it are complete. */
static bool build_bottom_up(const zone_statistics *statistics, tree_nodes *nodes)
{
    ARRAY_OF(climber) climbers = {0};
    map children = {0};
    bool has_memory = ARRAY_PUSH(nodes, (tree_node){0});
    for (uint32_t i = ZONE_OTHER_PATH + 1; i < statistics->paths.count; i++) {
        has_memory &= ARRAY_PUSH(&climbers, (climber){.path = i, .caller = i});
    }
    while (has_memory && climbers.count > 0 && nodes->count < MAX_TREE_NODES) {
        size_t still_climbing = 0;
        for (size_t i = 0; i < climbers.count && has_memory; i++) {
            has_memory = climb(statistics, &climbers.items[i], nodes, &children);
            if (climbers.items[i].caller != ZONE_ROOT_PATH) {
                climbers.items[still_climbing++] = climbers.items[i];
            }
        }
        climbers.count = still_climbing;
    }
    ARRAY_FREE(&climbers);
    map_free(&children);
    return has_memory;
}

typedef struct ranked_node {
    int64_t cost_ns;
    uint32_t index;
} ranked_node;

/* A node costs no more than its parent and comes after it, so the first so many in this order form a tree. */
static int by_cost(const void *a, const void *b)
{
    const ranked_node *first = a;
    const ranked_node *second = b;
    int order = descending(first->cost_ns, second->cost_ns);
    return order != 0 ? order : descending(second->index, first->index);
}

/* Links the costliest nodes to their parents, each one's children in order of cost. Returns how many are left out. */
static int64_t link_costliest(const profile_query *self, tree_nodes *nodes, bool is_bottom_up)
{
    ARRAY_OF(ranked_node) ranked = {0};
    for (uint32_t i = 1; i < nodes->count; i++) {
        const zone_sums *sums = &nodes->items[i].sums;
        ranked_node node = {is_bottom_up ? sums->self_ns : sums->total_ns, i};
        bool is_empty = sums->count == 0 && sums->total_ns == 0 && sums->self_ns == 0;
        if (!is_empty && !ARRAY_PUSH(&ranked, node)) {
            fail_out_of_memory(&self->file->failure);
        }
    }
    if (ranked.count > 0) {
        qsort(ranked.items, ranked.count, sizeof *ranked.items, by_cost);
    }
    size_t count = min_size(ranked.count, (size_t)page_of(self->arguments).limit);
    int64_t omitted = (int64_t)(ranked.count - count);
    for (size_t i = count; i-- > 0;) {
        tree_node *node = &nodes->items[ranked.items[i].index];
        node->next_sibling = nodes->items[node->parent].first_child;
        nodes->items[node->parent].first_child = ranked.items[i].index;
    }
    ARRAY_FREE(&ranked);
    return omitted;
}

/* Returns the node after this one, with each followed by its children. */
static uint32_t next_in_preorder(const tree_nodes *nodes, uint32_t index)
{
    if (nodes->items[index].first_child != 0) {
        return nodes->items[index].first_child;
    }
    while (index != 0 && nodes->items[index].next_sibling == 0) {
        index = nodes->items[index].parent;
    }
    return nodes->items[index].next_sibling;
}

static cJSON *node_json(const profile_query *self, const tree_node *node)
{
    cJSON *json = cJSON_CreateObject();
    json_add(json, "depth", json_int(node->depth - 1));
    json_add(json, "name", json_text(node->name != 0 ? zone_name_text(self, node->name) : "(callers not kept)"));
    add_sums(json, &node->sums);
    add_site_of_name(self, json, &(zone_name_statistics){.name = node->name});
    return json;
}

static cJSON *tree_json(profile_query *self)
{
    bool is_bottom_up = strcmp(json_get_text(self->arguments, "direction", ""), "bottom_up") == 0;
    zone_statistics statistics = {0};
    profile_read_statistics(self, false, &statistics);
    note_if_no_zones(self);
    tree_nodes nodes = {0};
    if (!(is_bottom_up ? build_bottom_up(&statistics, &nodes) : build_top_down(&statistics, &nodes))) {
        fail_out_of_memory(&self->file->failure);
    }
    cJSON *answer = profile_extent_json(self);
    json_add(answer, "nodes_omitted", json_int(link_costliest(self, &nodes, is_bottom_up)));
    cJSON *rows = json_add(answer, "nodes", cJSON_CreateArray());
    for (uint32_t i = 0; nodes.count > 0 && (i = next_in_preorder(&nodes, i)) != 0;) {
        json_push(rows, node_json(self, &nodes.items[i]));
    }
    ARRAY_FREE(&nodes);
    zone_statistics_free(&statistics);
    return answer;
}

cJSON *query_call_tree(db *file, const cJSON *arguments)
{
    return profile_query_run(file, arguments, tree_json);
}

/* ---- One zone's histogram ---- */

static cJSON *buckets_json(const histogram *durations)
{
    cJSON *buckets = cJSON_CreateArray();
    for (unsigned i = 0; i < durations->bucket_count; i++) {
        if (durations->counts[i] > 0) {
            cJSON *bucket = json_push(buckets, cJSON_CreateObject());
            json_add(bucket, "low_ns", json_int(histogram_bucket_floor(durations, durations->first_bucket + i)));
            json_add(bucket, "high_ns", json_int(histogram_bucket_floor(durations, durations->first_bucket + i + 1)));
            json_add(bucket, "count", json_int(durations->counts[i]));
        }
    }
    return buckets;
}

static cJSON *histogram_json(profile_query *self)
{
    const char *text = json_get_text(self->arguments, "name", "");
    int64_t name_id = DB_NUMBER(self->file, "SELECT id FROM zone_names WHERE name = ?", db_text(text));
    if (name_id == 0) {
        fail_with(&self->file->failure, FAILURE_NOT_FOUND, "no zone is called \"%.80s\"", text);
        return NULL;
    }
    zone_statistics statistics = {0};
    profile_read_statistics(self, false, &statistics);
    const zone_name_statistics *name = &(zone_name_statistics){0};
    for (size_t i = 0; i < statistics.names.count; i++) {
        if (statistics.names.items[i].name == name_id) {
            name = &statistics.names.items[i];
        }
    }
    cJSON *answer = profile_extent_json(self);
    json_add(answer, "name", json_text(text));
    json_add(answer, "count", json_int(name->durations.count));
    json_add(answer, "buckets", buckets_json(&name->durations));
    if (cJSON_IsNull(json_add(answer, "slowest", slowest_instance_json(self, name))) && name->durations.count > 0) {
        add_sentence(self->unknowns, "Its slowest instance took %s at %.6f s, and has been cut away.",
                     duration_text(name->durations.max_ns).text, (double)name->slowest.begin_ns / 1e9);
    }
    json_add(answer, "sites",
             DB_OBJECTS(self->file,
                        "SELECT DISTINCT s.file, s.line FROM zone_sites z JOIN sites s ON s.id = z.site_id"
                        " WHERE z.name_id = ? ORDER BY 1, 2 LIMIT 100",
                        db_int(name_id)));
    zone_statistics_free(&statistics);
    return answer;
}

cJSON *query_zone_histogram(db *file, const cJSON *arguments)
{
    return profile_query_run(file, arguments, histogram_json);
}
