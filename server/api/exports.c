/* Feeds an exporter from the list routes, so that an export holds just what a list with the same filter shows.
 *
 * A content is one kind of row, such as events, and a format is how the rows are written. The features declare both.
 * Going through the routes also gives an export their merging of files and processes. */
#include "server/api/exports.h"

#include "server/api/imports.h"
#include "server/api/processes.h"
#include "server/api/shift.h"
#include "storage/base/text.h"
#include "storage/exchange/exchange.h"

#include <math.h>

#define WRITER_PATIENCE_NS (5 * NS_PER_S)

/* ---- The route's parameters ---- */

enum { MAX_CHOICES = 16, MAX_PARAMS = 64, MAX_HELP_BYTES = 128, MAX_PATH_BYTES = 64 };

static const char *format_names[MAX_CHOICES + 1];
static const char *content_names[MAX_CHOICES + 1];
static char filter_helps[MAX_PARAMS][MAX_HELP_BYTES];

param export_params[MAX_PARAMS + 1] = {
    PARAM_ROW("format", CHOICE, "json by default", .choices = format_names),
    PARAM_ROW("content", CHOICES, "What to export. The default depends on the format", .choices = content_names),
    PARAM_ROW("own_time", BOOL, "Count times from the start of the earliest run in it, as the dashboard does"),
};

/* A filter has the type that it has in its list's route, and its help points there. */
static void add_filter(const param *filter, const char *path)
{
    size_t index = 0;
    while (export_params[index].name != NULL && strcmp(export_params[index].name, filter->name) != 0) {
        index++;
    }
    if (index == MAX_PARAMS) {
        return;
    }
    char *help = filter_helps[index];
    size_t used = strlen(help);
    if (used == 0) {
        export_params[index] = *filter;
        export_params[index].help = help;
    }
    snprintf(help + used, MAX_HELP_BYTES - used, "%s %s", used == 0 ? "Filters as it does in" : ",", path);
}

static const char *path_of(const export_content *content, char path[MAX_PATH_BYTES])
{
    if (content->path != NULL) {
        return content->path;
    }
    snprintf(path, MAX_PATH_BYTES, "/%s", content->list);
    return path;
}

/* Servers are created one at a time, so the first one fills the tables before any thread reads them. */
void exports_prepare(void)
{
    if (format_names[0] != NULL) {
        return;
    }
    for (size_t i = 0; i < MAX_CHOICES && export_format_at(i) != NULL; i++) {
        format_names[i] = export_format_at(i)->name;
    }
    const export_content *content;
    for (size_t i = 0; i < MAX_CHOICES && (content = export_content_at(i)) != NULL; i++) {
        content_names[i] = content->name;
        char path[MAX_PATH_BYTES];
        const route *list = route_find("GET", path_of(content, path), &(failure){0});
        for (const param *it = list->params; it->name != NULL; it++) {
            if (text_index(content->filters, it->name) >= 0) {
                add_filter(it, list->path);
            }
        }
    }
}

const export_format *export_format_of(const cJSON *arguments)
{
    return export_format_at((size_t)text_index(format_names, json_get_text(arguments, "format", "json")));
}

/* ---- Checking a request ---- */

static bool can_hold(const export_format *format, const export_content *content)
{
    return format->holds == NULL || format->holds(content);
}

static bool is_wanted(const export_content *content, const cJSON *arguments)
{
    const cJSON *asked = json_get(arguments, "content");
    if (asked != NULL) {
        return json_lists_text(asked, content->name);
    }
    const export_format *format = export_format_of(arguments);
    return format->takes_all_by_default ? can_hold(format, content) : content->is_default;
}

/* The contents that one request exports. */
typedef struct content_list {
    const export_content *items[MAX_CHOICES];
    size_t count;
} content_list;

static content_list wanted_contents(const cJSON *arguments)
{
    content_list wanted = {0};
    for (size_t i = 0; content_names[i] != NULL; i++) {
        if (is_wanted(export_content_at(i), arguments)) {
            wanted.items[wanted.count++] = export_content_at(i);
        }
    }
    return wanted;
}

/* Checking has turned `at=latest` into an argument of its own. */
static bool has_filter(const export_content *content, const char *argument)
{
    return text_index(content->filters, strcmp(argument, "latest") == 0 ? "at" : argument) >= 0;
}

static bool applies_to_any(const content_list *wanted, const char *argument)
{
    bool applies = text_index((const char *const[]){"format", "content", "own_time", NULL}, argument) >= 0;
    for (size_t i = 0; i < wanted->count; i++) {
        applies |= has_filter(wanted->items[i], argument);
    }
    return applies;
}

static bool check_request(const content_list *wanted, const cJSON *arguments, failure *why)
{
    const export_format *format = export_format_of(arguments);
    for (size_t i = 0; i < wanted->count; i++) {
        if (!can_hold(format, wanted->items[i])) {
            fail_with(why, FAILURE_INVALID, "%s cannot hold %s; json can", format->name, wanted->items[i]->name);
        }
    }
    if (format->holds_one_content && wanted->count > 1) {
        fail_with(why, FAILURE_INVALID, "%s holds one content at a time; json holds several", format->name);
    }
    const cJSON *given;
    cJSON_ArrayForEach (given, arguments) {
        if (!applies_to_any(wanted, given->string)) {
            fail_with(why, FAILURE_INVALID, "`%s` does not apply to the content that is exported", given->string);
        }
    }
    return !has_failed(why);
}

/* ---- Writing ---- */

/* One export in progress. */
typedef struct export_job {
    export_source source; /* It is first, so that its functions can cast it to the job. */
    api *api;
    exporter out;
    progress *progress;
    failure *why;
    int64_t begin_ns; /* These two enclose all that there is to export. */
    int64_t end_ns;
    int64_t zero_ns; /* The moment of the API that is time 0 in the export. */
    bool is_live;
    size_t contents_done;
    size_t content_count;
} export_job;

/* Puts a page's rows on the export's clock. Its `next` goes back to the API, and so stays as it is. */
static cJSON *to_export_time(const export_job *job, const char *path, cJSON *page)
{
    if (page != NULL && job->zero_ns != 0) {
        cJSON *next = cJSON_DetachItemFromObjectCaseSensitive(page, "next");
        shift_answer(route_find("GET", path, job->why)->answer, page, &(api_source){.offset_ns = -job->zero_ns});
        json_add(page, "next", next != NULL ? next : cJSON_CreateNull());
    }
    return page;
}

static cJSON *ask(export_source *source, const char *path, const cJSON *arguments)
{
    const export_job *job = (const export_job *)source;
    return to_export_time(job, path, api_ask(job->api, "GET", path, arguments, job->why));
}

/* Reports the progress of the whole export, given that of the current content. Returns false to cancel. */
static bool report(export_source *source, double fraction)
{
    const export_job *job = (const export_job *)source;
    double done = (double)job->contents_done + fmin(fmax(fraction, 0), 1);
    return !has_failed(job->why) && progress_report(job->progress, done / (double)job->content_count, job->why);
}

/* A merged list ends early while one game's writer is behind. This asks again until it has caught up, or the export
 * would lack rows. */
static cJSON *ask_for_whole_page(export_job *job, const char *path, const cJSON *arguments)
{
    int64_t until_ns = os_monotonic_ns() + WRITER_PATIENCE_NS;
    for (;;) {
        cJSON *page = api_ask(job->api, "GET", path, arguments, job->why);
        if (json_get_text(page, "next", NULL) != NULL ||
            json_get_int(page, "complete_ns", INT64_MAX) >= argument_to_ns(arguments)) {
            return to_export_time(job, path, page);
        }
        cJSON_Delete(page);
        if (os_monotonic_ns() > until_ns || atomic_load(&job->api->is_interrupted)) {
            fail_with(job->why, FAILURE_BUSY,
                      "one of these games has not yet written all that it recorded; try again, or export it alone");
            return NULL;
        }
    }
}

/* Exports a list route's rows, following its `next` cursor from page to page. */
static void write_list(export_job *job, const export_content *content, cJSON *arguments)
{
    char path[MAX_PATH_BYTES];
    json_set(arguments, "limit", json_int(EXPORT_PAGE_ROWS));
    for (bool has_more = true; has_more;) {
        cJSON *page = ask_for_whole_page(job, path_of(content, path), arguments);
        const cJSON *rows = json_get(page, content->list);
        double time_ns = (double)job->begin_ns;
        cJSON *row;
        cJSON_ArrayForEach (row, rows) {
            time_ns = (double)json_get_int(row, "time_ns", 0) + (double)job->zero_ns;
            exporter_row(&job->out, row);
        }
        const char *next = json_get_text(page, "next", NULL);
        json_set(arguments, "after", json_text(next));
        double fraction = (time_ns - (double)job->begin_ns) / (double)(job->end_ns - job->begin_ns);
        has_more = report(&job->source, fraction) && next != NULL;
        cJSON_Delete(page);
    }
}

/* Returns new arguments for a content's route, with only those of the export's filters that it takes. */
static cJSON *arguments_for(const export_job *job, const export_content *content, const cJSON *arguments)
{
    cJSON *own = cJSON_CreateObject();
    if (content->add_arguments != NULL) {
        content->add_arguments(own);
    }
    if (has_filter(content, "at") && argument_flag(arguments, "latest")) {
        json_add(own, "at", json_text("latest"));
    }
    for (const char *const *name = content->filters; *name != NULL; name++) {
        if (json_get(arguments, *name) != NULL) {
            json_set(own, *name, cJSON_Duplicate(json_get(arguments, *name), true));
        }
    }
    /* A game can record faster than this exports, so the export ends at the moment that it began. */
    if (has_filter(content, "to") && job->is_live && argument_to_ns(own) > job->end_ns) {
        int64_t from_ns = argument_from_ns(own);
        json_set(own, "to", json_int(from_ns > job->end_ns ? from_ns : job->end_ns));
    }
    return own;
}

static void write_content(export_job *job, const export_content *content, const cJSON *arguments)
{
    cJSON *own = arguments_for(job, content, arguments);
    exporter_begin_content(&job->out, content);
    if (content->write != NULL) {
        content->write(&job->out, &job->source, own);
    } else {
        write_list(job, content, own);
    }
    cJSON_Delete(own);
    job->contents_done++;
}

api_source *export_leading_source(api *self, const cJSON *arguments)
{
    bool wants_earliest = argument_flag(arguments, "own_time");
    api_source *leader = NULL;
    const cJSON *ids = json_get(arguments, "world");
    const cJSON *id;
    cJSON_ArrayForEach (id, ids) {
        api_source *source = source_of_id(self, (int64_t)id->valuedouble);
        if (source == NULL) {
            continue;
        }
        if (leader == NULL || (wants_earliest && atomic_load(&source->offset_ns) < atomic_load(&leader->offset_ns))) {
            leader = source;
        }
    }
    if (leader != NULL) {
        return leader;
    }
    api_process *stand_in = processes_stand_in(self);
    return stand_in != NULL ? &stand_in->source : sources_first(self);
}

static const cJSON *find_run(const cJSON *status, const api_source *source)
{
    const cJSON *runs = json_get(status, "runs");
    const cJSON *run;
    cJSON_ArrayForEach (run, runs) {
        if (json_get_int(run, "id", -1) == source->first_id) {
            return run;
        }
    }
    return NULL;
}

/* Says what time 0 of the rows is on the wall clock. Another process tells its start only to the millisecond. */
static void add_start(export_job *job, api_source *leader, const cJSON *run, cJSON *head)
{
    wall_clock start = {.kind = SESSION_CLOCK_UTC};
    if (leader->process == NULL) {
        start = source_wall_clock(job->api, leader, job->why);
    } else {
        start.started_unix_ns = (int64_t)((uint64_t)json_get_int(run, "started_unix_ms", 0) * NS_PER_MS);
    }
    /* A damaged file can hold any start, so the sum wraps around where it would overflow. */
    int64_t after_start_ns = job->zero_ns - atomic_load(&leader->offset_ns);
    uint64_t zero_unix_ns = (uint64_t)start.started_unix_ns + (uint64_t)after_start_ns;
    char text[JSON_NUMBER_SIZE];
    snprintf(text, sizeof text, "%lld", (long long)zero_unix_ns);
    json_add(head, "started_unix_ns", json_text(text));
    if (start.kind != SESSION_CLOCK_UTC) {
        json_add(head, "clock", json_text(session_clock_names[start.kind]));
    }
}

/* Other processes' worlds are exported only where the request names worlds, or the server has no file of its own. */
static void add_worlds(export_job *job, const cJSON *status, bool names_worlds, cJSON *head)
{
    static const char *const facts[] = {"id", "name", "role"};
    bool takes_processes = names_worlds || sources_first(job->api) == NULL;
    cJSON *worlds = json_add(head, "worlds", cJSON_CreateArray());
    const cJSON *listed = json_get(status, "worlds");
    const cJSON *world;
    cJSON_ArrayForEach (world, listed) {
        if (!takes_processes && cJSON_IsObject(json_get(world, "process"))) {
            continue;
        }
        cJSON *copy = json_push(worlds, cJSON_CreateObject());
        for (size_t i = 0; i < COUNT_OF(facts); i++) {
            json_add(copy, facts[i], cJSON_Duplicate(json_get(world, facts[i]), false));
        }
        int64_t end_ns = json_get_int(world, "end_ns", 0);
        if (end_ns >= job->end_ns && end_ns < QUERY_MAX_TIME_NS) {
            job->end_ns = end_ns + 1;
        }
    }
}

/* Writes what comes before the rows, and sets the job's range of time from the status. */
static void write_head(export_job *job, api_source *leader, const cJSON *arguments)
{
    static const char *const facts[] = {"app", "build", "platform"};
    cJSON *status = api_ask(job->api, "GET", "/status", NULL, job->why);
    const cJSON *run = find_run(status, leader);
    job->is_live = strcmp(json_get_text(status, "mode", ""), "live") == 0;
    job->begin_ns = json_get_int(status, "begin_ns", 0);
    job->end_ns = json_get_int(status, "now_ns", 0) + 1;
    cJSON *head = cJSON_CreateObject();
    json_add(head, "porthole_export", json_int(EXPORT_VERSION));
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        json_add(head, facts[i], json_text(json_get_text(run, facts[i], "")));
    }
    if (cJSON_GetArraySize(json_get(status, "warnings")) > 0) {
        json_add(head, "warnings", cJSON_Duplicate(json_get(status, "warnings"), true));
    }
    add_start(job, leader, run, head);
    add_worlds(job, status, json_get(arguments, "world") != NULL, head);
    exporter_begin(&job->out, head);
    cJSON_Delete(head);
    cJSON_Delete(status);
}

int64_t api_export(api *self, const cJSON *arguments, FILE *stream, progress *report_to, failure *why)
{
    api_source *leader = export_leading_source(self, arguments);
    if (leader == NULL) {
        fail_with(why, FAILURE_BUSY, "there is no session to export; /status says why");
        return 0;
    }
    content_list wanted = wanted_contents(arguments);
    if (!check_request(&wanted, arguments, why)) {
        return 0;
    }
    export_job job = {
        .source = {.ask = ask, .report = report},
        .api = self,
        .out = {.format = export_format_of(arguments),
                .stream = stream,
                .is_terminal = os_is_terminal(stream),
                .why = why},
        .progress = report_to,
        .why = why,
        .zero_ns = argument_flag(arguments, "own_time") ? atomic_load(&leader->offset_ns) : 0,
        .content_count = wanted.count,
    };
    write_head(&job, leader, arguments);
    for (size_t i = 0; i < wanted.count && !has_failed(why); i++) {
        write_content(&job, wanted.items[i], arguments);
    }
    exporter_end(&job.out);
    return job.out.row_count;
}
