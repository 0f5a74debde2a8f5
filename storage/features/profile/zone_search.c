/* Finds instances of zones by name, text, object and length: the longest, or the next ones in time.
 *
 * A range may hold a billion zones, and a search reads at most MAX_READ_ZONES of them. Names are found beyond that
 * through the store's summaries. Texts and objects are in no summary, so an answer says how far it has looked. */
#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/features/profile/profile_query.h"

#define MAX_READ_ZONES INT64_C(10000000)
#define FIRST_WINDOW_NS INT64_C(1000000)
enum { MAX_SUMMARY_STEPS = 100 };

typedef enum zone_sort { LONGEST, EARLIEST, LATEST } zone_sort;
const char *const zone_sort_names[] = {"longest", "earliest", "latest", NULL};

typedef struct match {
    int64_t rank; /* The lowest is the best. */
    zone zone;    /* Its text is a copy, which the match owns. */
} match;

typedef struct search {
    profile_query *query;
    zone_sort sort;
    size_t limit;
    int64_t min_ns;
    db_value object;
    const char *name; /* These two are NULL where they were not given. */
    const char *part;
    ARRAY_OF(uint32_t) names; /* Those that match, in ascending order. */

    /* Only zones that begin, or for the longest end, in this window are taken. */
    int64_t window_from_ns;
    int64_t window_to_ns;
    int64_t read_count;
    ARRAY_OF(match) matches;
    int64_t worst_rank; /* A zone that ranks after this one is not needed. */
} search;

static int compare_names(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static bool has_name(const search *self, uint32_t name)
{
    return self->names.count > 0 && bsearch(&name, self->names.items, self->names.count, sizeof name, compare_names);
}

static void read_names(search *self)
{
    db *file = self->query->file;
    sqlite3_stmt *row =
        DB_QUERY(file, "SELECT id FROM zone_names WHERE iif(?1 IS NULL, contains(name, ?2), name = ?1) ORDER BY id",
                 db_text(self->name), db_text(self->part));
    while (db_next(file, row)) {
        if (!ARRAY_PUSH(&self->names, (uint32_t)sqlite3_column_int64(row, 0))) {
            fail_out_of_memory(&file->failure);
        }
    }
}

static bool is_wanted(const search *self, const zone *it)
{
    if (it->end_ns - it->begin_ns < self->min_ns) {
        return false;
    }
    if (self->object.type != DB_NULL && !(it->notes.has_object && it->notes.object == (uint64_t)self->object.number)) {
        return false;
    }
    bool is_named = has_name(self, zone_name_of_site(self->query->reader, it->site));
    bool has_text = self->part != NULL && it->notes.text != NULL && text_contains(it->notes.text, self->part);
    if (self->name != NULL && self->part != NULL) {
        return is_named && (has_text || text_contains(self->name, self->part));
    }
    return is_named || has_text;
}

/* ---- The best matches so far ---- */

static int64_t rank_of(const search *self, const zone *it)
{
    if (self->sort == LONGEST) {
        return it->begin_ns - it->end_ns;
    }
    return self->sort == EARLIEST ? it->begin_ns : -it->begin_ns;
}

static int by_rank(const void *a, const void *b)
{
    const match *first = a;
    const match *second = b;
    const int64_t first_keys[] = {first->rank, first->zone.begin_ns, first->zone.track, first->zone.depth};
    const int64_t second_keys[] = {second->rank, second->zone.begin_ns, second->zone.track, second->zone.depth};
    for (size_t i = 0; i < COUNT_OF(first_keys); i++) {
        if (first_keys[i] != second_keys[i]) {
            return first_keys[i] < second_keys[i] ? -1 : 1;
        }
    }
    return 0;
}

static void keep_first(search *self, size_t count)
{
    while (self->matches.count > count) {
        free((void *)self->matches.items[--self->matches.count].zone.notes.text);
    }
}

/* Sorts the matches, and keeps one more than the limit, which shows that there are more. */
static void keep_best(search *self)
{
    if (self->matches.count > 0) {
        qsort(self->matches.items, self->matches.count, sizeof *self->matches.items, by_rank);
    }
    keep_first(self, self->limit + 1);
    if (self->matches.count > self->limit) {
        self->worst_rank = self->matches.items[self->limit].rank;
    }
}

/* The time that decides which window a zone is in. One that outlasts the range counts as ending with it. */
static int64_t window_time_ns(const search *self, const zone *it)
{
    if (self->sort != LONGEST) {
        return it->begin_ns;
    }
    return it->is_open ? self->query->to_ns : min_i64(it->end_ns, self->query->to_ns);
}

static bool consider(const zone *it, void *user)
{
    search *self = user;
    match found = {.rank = rank_of(self, it), .zone = *it};
    int64_t time_ns = window_time_ns(self, it);
    bool is_in_window = time_ns >= self->window_from_ns && time_ns < self->window_to_ns;
    if (found.rank <= self->worst_rank && is_in_window && is_wanted(self, it)) {
        found.zone.notes.text = it->notes.text != NULL ? text_copy(it->notes.text) : NULL;
        if (!ARRAY_PUSH(&self->matches, found)) {
            free((void *)found.zone.notes.text);
            return fail_out_of_memory(&self->query->file->failure);
        }
        if (self->matches.count > 2 * self->limit + 64) {
            keep_best(self);
        }
    }
    return ++self->read_count < MAX_READ_ZONES;
}

/* Returns false if it ran out of zones that it may read. */
static bool read_window(search *self, int64_t from_ns, int64_t to_ns)
{
    const profile_query *query = self->query;
    self->window_from_ns = from_ns;
    self->window_to_ns = to_ns;
    /* This reaches back to the session's last moment, at which open zones end. */
    zone_each(query->reader, query->track, max_i64(from_ns - 2, query->from_ns), min_i64(to_ns, query->to_ns), consider,
              self);
    keep_best(self);
    return self->read_count < MAX_READ_ZONES;
}

/* ---- The longest ---- */

/* A range of time, and the longest zone with a matching name that ends in from_ns < t <= to_ns. */
typedef struct candidate {
    int64_t from_ns;
    int64_t to_ns;
    int64_t longest_ns; /* -1 if there is none. */
    int64_t end_ns;
    int64_t zone_count; /* Of all names. */
} candidate;

static candidate summarize(const search *self, int64_t from_ns, int64_t to_ns)
{
    candidate result = {.from_ns = from_ns, .to_ns = to_ns, .longest_ns = -1};
    zone_statistics statistics = {0};
    if (from_ns < to_ns) {
        zone_statistics_in(self->query->reader, ZONE_NO_WORLD, from_ns, to_ns, &statistics);
    }
    for (size_t i = 0; i < statistics.names.count; i++) {
        const zone_name_statistics *name = &statistics.names.items[i];
        result.zone_count += name->sums.count;
        if (name->durations.count > 0 && name->durations.max_ns > result.longest_ns && has_name(self, name->name)) {
            result.longest_ns = name->durations.max_ns;
            result.end_ns = name->slowest.begin_ns + name->durations.max_ns;
        }
    }
    zone_statistics_free(&statistics);
    return result;
}

/* Takes the longest zone of the best range, and splits that range at the zone's end. Each zone costs two summaries,
 * however many the range has. Returns whether it found all that was asked for. */
static bool find_longest_by_summaries(search *self, candidate whole)
{
    candidate ranges[MAX_SUMMARY_STEPS + 1] = {whole};
    /* Zones that are open, or end after the range, are in no summary of it. */
    read_window(self, whole.to_ns, whole.to_ns + 1);
    for (size_t count = 1; count <= MAX_SUMMARY_STEPS && db_ok(self->query->file); count++) {
        candidate *best = &ranges[0];
        for (size_t i = 1; i < count; i++) {
            best = ranges[i].longest_ns > best->longest_ns ? &ranges[i] : best;
        }
        if (best->longest_ns < self->min_ns || -best->longest_ns >= self->worst_rank) {
            return true;
        }
        int64_t end_ns = best->end_ns;
        if (end_ns < whole.to_ns) {
            read_window(self, end_ns, end_ns + 1);
        }
        ranges[count] = summarize(self, end_ns, best->to_ns);
        *best = summarize(self, best->from_ns, end_ns - 1);
    }
    return false;
}

static void read_window_or_say(search *self, int64_t from_ns, int64_t to_ns)
{
    if (!read_window(self, from_ns, to_ns)) {
        add_sentence(
            self->query->unknowns,
            "The search stopped after ten million zones, so longer ones may be missing. Search a shorter range.");
    }
}

/* Summaries cannot be split where the size cap has cut the zones, so the slow frames that it spared there are read. */
static void find_longest(search *self)
{
    profile_query *query = self->query;
    int64_t cut_ns = zone_losses_in(query->reader, query->from_ns, query->to_ns).detail_cut_ns;
    cut_ns = clamp_i64(cut_ns, query->from_ns, query->to_ns);
    candidate whole = summarize(self, cut_ns, query->to_ns);
    bool may_match_text = self->part != NULL;
    bool is_large = whole.zone_count >= (may_match_text ? MAX_READ_ZONES : MAX_READ_ZONES / 10);
    bool fits_summaries = self->object.type == DB_NULL && query->track == 0 && self->names.count > 0 &&
                          (self->name == NULL || self->part == NULL);
    if (!is_large || !fits_summaries) {
        read_window_or_say(self, query->from_ns, query->to_ns + 1);
        return;
    }
    if (!find_longest_by_summaries(self, whole)) {
        add_sentence(query->unknowns, "Among so many zones, only the %d longest are looked for.", MAX_SUMMARY_STEPS);
    }
    if (may_match_text) {
        add_sentence(query->unknowns,
                     "Among so many zones, only names are searched. A shorter range searches texts too.");
    }
    if (cut_ns > query->from_ns) {
        self->read_count = 0;
        read_window_or_say(self, query->from_ns, cut_ns + 1);
    }
}

/* ---- In time order ---- */

/* Where only names can match, this moves an edge of the range that is left to the next zone with one of them. */
static void skip_to_next_name(const search *self, int64_t *from_ns, int64_t *to_ns)
{
    if (self->name == NULL) {
        return;
    }
    zone next;
    bool is_backward = self->sort == LATEST;
    if (self->names.count == 0 ||
        !zone_find(self->query->reader, self->names.items, self->names.count, self->query->track,
                   is_backward ? *to_ns : *from_ns - 1, is_backward, &next)) {
        *from_ns = *to_ns;
    } else if (is_backward) {
        *to_ns = next.begin_ns + 1;
    } else {
        *from_ns = next.begin_ns;
    }
}

/* Reads windows that grow while they hold little. Returns whether it stopped early, and then sets where to go on. */
static bool find_in_time_order(search *self, int64_t *continue_ns)
{
    int64_t from_ns = self->query->from_ns;
    int64_t to_ns = self->query->to_ns;
    bool is_backward = self->sort == LATEST;
    int64_t width_ns = FIRST_WINDOW_NS;
    while (self->matches.count <= self->limit && db_ok(self->query->file)) {
        skip_to_next_name(self, &from_ns, &to_ns);
        if (from_ns >= to_ns) {
            return false;
        }
        *continue_ns = is_backward ? to_ns : from_ns;
        int64_t read_before = self->read_count;
        size_t matches_before = self->matches.count;
        int64_t edge_ns = is_backward ? max_i64(from_ns, to_ns - width_ns) : min_i64(to_ns, from_ns + width_ns);
        if (!(is_backward ? read_window(self, edge_ns, to_ns) : read_window(self, from_ns, edge_ns))) {
            keep_first(self, matches_before);
            return true;
        }
        *(is_backward ? &to_ns : &from_ns) = edge_ns;
        if (self->read_count - read_before < MAX_READ_ZONES / 100) {
            width_ns = min_i64(2 * width_ns, QUERY_MAX_TIME_NS);
        }
    }
    return false;
}

/* The next page starts at the beginning of the first zone that did not fit. So those that begin with it go there too,
 * unless they fill this page. */
static int64_t end_page(search *self)
{
    const match *next = &self->matches.items[self->limit];
    int64_t begin_ns = next->zone.begin_ns;
    size_t count = self->limit;
    while (count > 0 && self->matches.items[count - 1].rank == next->rank) {
        count--;
    }
    bool is_backward = self->sort == LATEST;
    if (count == 0) {
        keep_first(self, self->limit);
        add_sentence(self->query->unknowns, "More zones begin in that nanosecond than the limit has room for.");
        return is_backward ? begin_ns : begin_ns + 1;
    }
    keep_first(self, count);
    return is_backward ? begin_ns + 1 : begin_ns;
}

static cJSON *search_json(profile_query *query)
{
    const cJSON *arguments = query->arguments;
    search self = {.query = query,
                   .sort = (zone_sort)text_index(zone_sort_names, json_get_text(arguments, "sort", "longest")),
                   .limit = (size_t)page_of(arguments).limit,
                   .min_ns = json_get_int(arguments, "min_ns", 0),
                   .object = argument_object(arguments, "object"),
                   .name = json_get_text(arguments, "name", NULL),
                   .part = json_get_text(arguments, "q", NULL),
                   .worst_rank = INT64_MAX};
    read_names(&self);
    profile_note_losses(query, true);
    int64_t continue_ns = 0;
    bool has_more = false;
    if (self.sort != LONGEST) {
        has_more = find_in_time_order(&self, &continue_ns);
    } else if (query->from_ns < query->to_ns) {
        find_longest(&self);
    }
    has_more |= self.matches.count > self.limit;
    if (self.sort != LONGEST && self.matches.count > self.limit) {
        continue_ns = end_page(&self);
    }
    keep_first(&self, self.limit);
    cJSON *answer = cJSON_CreateObject();
    cJSON *zones = json_add(answer, "zones", cJSON_CreateArray());
    for (size_t i = 0; i < self.matches.count; i++) {
        json_push(zones, zone_instance_json(query, &self.matches.items[i].zone));
    }
    json_add(answer, "has_more", cJSON_CreateBool(has_more));
    json_add(answer, "continue_ns", json_int_if(has_more && self.sort != LONGEST, continue_ns));
    keep_first(&self, 0);
    ARRAY_FREE(&self.matches);
    ARRAY_FREE(&self.names);
    return answer;
}

cJSON *query_zone_search(db *file, const cJSON *arguments)
{
    return profile_query_run(file, arguments, search_json);
}
