/* Puts a playtest's findings and sessions into plain text, for `porthole sessions` and the MCP tools. */
#include "storage/features/playtests/playtest.h"

#include "storage/base/text.h"
#include "storage/features/profile/profile_text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A session is named by the digits of its id that end its file's name. */
enum { SHORT_ID_DIGITS = 6 };

static long long number_of(const cJSON *object, const char *key)
{
    return json_get_int(object, key, 0);
}

static const char *label_of(const cJSON *object, const char *key)
{
    const char *label = json_get_text(object, key, "");
    return *label != '\0' ? label : "(no label)";
}

static short_text duration_of(const cJSON *object, const char *key)
{
    int64_t duration_ns = json_get_int(object, key, -1);
    return duration_ns >= 0 ? duration_text(duration_ns) : (short_text){"-"};
}

/* A number that was parsed has a value, and one that was just made has only its text. */
static short_text change_of(const cJSON *build, const char *key)
{
    const cJSON *change = json_get(build, key);
    short_text text = {""};
    if (cJSON_IsNumber(change) || cJSON_IsRaw(change)) {
        double percent = cJSON_IsRaw(change) ? strtod(change->valuestring, NULL) : change->valuedouble;
        if (percent >= 900) {
            snprintf(text.text, sizeof text.text, "%.0fx", 1 + percent / 100);
        } else {
            snprintf(text.text, sizeof text.text, "%+.0f%%", round(percent));
        }
    }
    return text;
}

static const char *example_id(const cJSON *owner)
{
    return json_get_text(json_get(owner, "example"), "session", "");
}

static void append_builds(buffer *out, const cJSON *builds, int max_count)
{
    int earlier_count = cJSON_GetArraySize(builds) - max_count;
    buffer_append_text(out, "Sessions  Crashed  Hung   Errors  Median frame        99%         Example  Build\n");
    if (earlier_count > 0) {
        buffer_printf(out, "(%d more before these)\n", earlier_count);
    }
    const cJSON *it;
    cJSON_ArrayForEach (it, builds) {
        if (earlier_count-- <= 0) {
            buffer_printf(out, "%8lld %8lld %5lld %8lld  %8s %-6s %8s %-6s  %-7.*s  %s %s\n", number_of(it, "sessions"),
                          number_of(it, "crashed"), number_of(it, "hung"), number_of(it, "errors"),
                          duration_of(it, "median_frame_ns").text, change_of(it, "median_change_percent").text,
                          duration_of(it, "p99_frame_ns").text, change_of(it, "p99_change_percent").text,
                          SHORT_ID_DIGITS, example_id(it), json_get_text(it, "app", ""), label_of(it, "build"));
        }
    }
}

static void append_group(buffer *out, const cJSON *group)
{
    const char *function = json_get_text(group, "function", NULL);
    buffer_printf(out, "%8lld  %s", number_of(group, "count"), text_or(function, json_get_text(group, "text", "")));
    if (json_get_text(group, "file", NULL) != NULL) {
        buffer_printf(out, "  %s:%lld", json_get_text(group, "file", ""), number_of(group, "line"));
    }
    if (function != NULL) {
        buffer_printf(out, "\n%10s%s", "", json_get_text(group, "text", ""));
    }
    const cJSON *frames = json_get(group, "frames");
    for (const cJSON *caller = cJSON_GetArrayItem(frames, 1); caller != NULL; caller = caller->next) {
        bool is_first = caller->prev == frames->child;
        buffer_printf(out, "%s%s", is_first ? "\n          from " : " < ", json_get_text(caller, "function", "?"));
    }
    long long sessions = number_of(group, "sessions");
    buffer_printf(out, "\n%10sin %lld session%s of %s", "", sessions, sessions == 1 ? "" : "s",
                  json_get_text(group, "app", ""));
    if (*json_get_text(group, "first_build", "") != '\0' || *json_get_text(group, "last_build", "") != '\0') {
        buffer_printf(out, ", first in build %s, last in %s", label_of(group, "first_build"),
                      label_of(group, "last_build"));
    }
    buffer_printf(out, ". Example: %.*s\n", SHORT_ID_DIGITS, example_id(group));
}

static void append_groups(buffer *out, const char *title, const cJSON *groups, long long more, int max_groups)
{
    buffer_printf(out, "\n%s%s\n", title, cJSON_GetArraySize(groups) == 0 ? ": none" : "");
    const cJSON *group;
    cJSON_ArrayForEach (group, groups) {
        if (max_groups-- > 0) {
            append_group(out, group);
        } else {
            more++;
        }
    }
    if (more > 0) {
        buffer_printf(out, "and %lld more\n", more);
    }
}

void playtest_append_text(buffer *out, const cJSON *answer, int max_groups)
{
    append_builds(out, json_get(answer, "builds"), max_groups);
    append_groups(out, "Crashes", json_get(answer, "crashes"), number_of(answer, "more_crashes"), max_groups);
    append_groups(out, "Hangs", json_get(answer, "hangs"), number_of(answer, "more_hangs"), max_groups);
    append_groups(out, "Errors", json_get(answer, "errors"), number_of(answer, "more_errors"), max_groups);
}

void playtest_append_session(buffer *out, const cJSON *session)
{
    const char *state = json_get_text(session, "state", "ended");
    const char *name = json_get_text(session, "file", json_get_text(session, "id", ""));
    if (json_get_text(session, "id", NULL) == NULL) {
        buffer_printf(out, "%s  %s: %s", name, state, json_get_text(session, "problem", ""));
        return;
    }
    buffer_printf(out, "%s  %-7s  %s %s, %s", name, json_get_text(session, "ended", state),
                  json_get_text(session, "app", ""), label_of(session, "build"),
                  duration_of(session, "duration_ns").text);
    if (json_get_int(session, "p99_frame_ns", -1) >= 0) {
        buffer_printf(out, ", 99%% frame %s", duration_of(session, "p99_frame_ns").text);
    }
    if (number_of(session, "errors") > 0) {
        buffer_printf(out, ", errors: %lld", number_of(session, "errors"));
    }
    if (number_of(session, "notes") > 0) {
        buffer_printf(out, ", notes: %lld", number_of(session, "notes"));
    }
    buffer_append_text(out, cJSON_IsTrue(json_get(session, "pinned")) ? ", pinned" : "");
    buffer_append_text(out, cJSON_IsTrue(json_get(session, "is_copy")) ? ", a copy" : "");
    buffer_append_text(out, strcmp(state, "unrecovered") == 0 ? ", not recovered yet" : "");
}
