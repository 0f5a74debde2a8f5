/* Routes for reports: those in a session, those in files beside it, and comparing two. */
#include "api/report_files.h"
#include "base/text.h"

static cJSON *find_report(api_call *call, const char *side)
{
    const char *name = json_get_text(call->arguments, side, "");
    buffer text = {0};
    uint64_t id;
    cJSON *report = NULL;
    if (text_to_u64(name, &id)) {
        buffer_printf(&text, "/reports/%s", name);
        report = api_ask(call->api, "GET", buffer_text(&text), NULL, call->why);
    } else {
        cJSON *arguments = cJSON_CreateObject();
        json_add(arguments, "path", json_text(name));
        json_add(arguments, "world", cJSON_Duplicate(json_get(call->arguments, "world"), false));
        cJSON *file = api_ask(call->api, "GET", "/report-files/content", arguments, call->why);
        json_print(&text, file); /* it may be raw text */
        report = file != NULL ? json_parse(buffer_text(&text), text.size, name, call->why) : NULL;
        cJSON_Delete(file);
        cJSON_Delete(arguments);
    }
    buffer_free(&text);
    return report;
}

static cJSON *compare(api_call *call)
{
    cJSON *answer = cJSON_CreateObject();
    cJSON *a = json_add(answer, "a", find_report(call, "a"));
    cJSON *b = json_add(answer, "b", find_report(call, "b"));
    if (a == NULL || b == NULL || json_add(answer, "steps", compare_reports(a, b)) == NULL) {
        fail_out_of_memory(call->why);
    }
    report_without_tree(a);
    report_without_tree(b);
    return answer;
}

#define REPORT_FILTER_PARAMS                                                                \
    PARAM_ROW("source", TEXTS, "Only these sources"),                                       \
        PARAM_ROW("result", CHOICES, "Only these results", .choices = report_result_names), \
        PARAM_ROW("q", TEXT, "Part of the title, source, type or object name, or of any step")

const route report_routes[] = {
    {"GET", "/reports", "Reports, in the order they finished",
     PARAMS(WORLDS_PARAM, RANGE_PARAMS, REPORT_FILTER_PARAMS, PAGE_PARAMS), SCOPE_BY_TIME, .query = query_reports},
    {"GET", "/reports/{id}", "One report with its tree and metadata", PARAMS(PARAM_ROW("id", ID, "The report's id")),
     SCOPE_ONE_FILE, .query = query_report},
    {"GET", "/reports/compare", "Two reports' sections, matched by path, with both times",
     PARAMS(PARAM_ROW("a", TEXT, "The report before: an id, or a report file's path", .is_required = true),
            PARAM_ROW("b", TEXT, "The report after", .is_required = true), FILE_PARAM),
     SCOPE_SERVER, .handle = compare},
    {"GET", "/report-files", "The report files beside the session, from any run, newest first",
     PARAMS(REPORT_FILTER_PARAMS, FILE_PARAM), SCOPE_ONE_FILE, .handle = report_files_list, .is_verbatim = true},
    {"GET", "/report-files/content", "One report file",
     PARAMS(PARAM_ROW("path", TEXT, "As /report-files gives it", .is_required = true), FILE_PARAM), SCOPE_ONE_FILE,
     .handle = report_file_content, .is_verbatim = true},
    {0},
};
