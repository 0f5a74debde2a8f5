/* Writes the profile's answers as sentences and as tables whose last column is the name. */
#include "storage/features/profile/profile_text.h"

#include "storage/base/numbers.h"
#include "storage/base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { MAX_NAME_BYTES = 200, MAX_INDENTED_DEPTH = 40, MAX_UNCHANGED_ROWS = 15, HISTOGRAM_WIDTH = 40 };

short_text duration_text(int64_t duration_ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = (double)duration_ns;
    size_t unit = 0;
    while (fabs(value) >= 999.5 && unit + 1 < COUNT_OF(units)) {
        value /= 1000;
        unit++;
    }
    int decimals = 0;
    if (unit > 0 && fabs(value) < 9.995) {
        decimals = 2;
    } else if (unit > 0 && fabs(value) < 99.95) {
        decimals = 1;
    }
    short_text result;
    snprintf(result.text, sizeof result.text, "%.*f %s", decimals, value, units[unit]);
    return result;
}

void add_sentence(cJSON *list, const char *format, ...)
{
    buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    json_push(list, json_text(buffer_text(&text)));
    buffer_free(&text);
}

/* ---- Pieces ---- */

/* A member that is null or absent gives a dash. */
static short_text duration_of(const cJSON *object, const char *key)
{
    int64_t duration_ns;
    if (!json_as_int(json_get(object, key), &duration_ns)) {
        return (short_text){"-"};
    }
    return duration_text(duration_ns);
}

static int64_t count_of(const cJSON *object, const char *key)
{
    return json_get_int(object, key, 0);
}

/* Appends a game's text on one line, cut short between two characters if it is long. */
static void append_one_line(buffer *out, const char *text)
{
    size_t size = 0;
    for (; text[size] != '\0' && (size < MAX_NAME_BYTES || ((unsigned char)text[size] & 0xC0) == 0x80); size++) {
        bool is_break = text[size] == '\n' || text[size] == '\r';
        buffer_append(out, is_break ? " " : &text[size], 1);
    }
    if (text[size] != '\0') {
        buffer_append_text(out, "...");
    }
}

static void append_name(buffer *out, const cJSON *row)
{
    const char *name = json_get_text(row, "name", "");
    append_one_line(out, *name != '\0' ? name : "(no name)");
}

static void append_site(buffer *out, const cJSON *row)
{
    if (*json_get_text(row, "file", "") != '\0') {
        buffer_append_text(out, "  ");
        append_one_line(out, json_get_text(row, "file", ""));
        if (count_of(row, "line") > 0) {
            buffer_printf(out, ":%" PRId64, count_of(row, "line"));
        }
    }
}

static void end_named_row(buffer *out, const cJSON *row)
{
    append_name(out, row);
    append_site(out, row);
    buffer_append_char(out, '\n');
}

static void append_lines(buffer *out, const char *before, const cJSON *sentences)
{
    const cJSON *sentence;
    cJSON_ArrayForEach (sentence, sentences) {
        buffer_printf(out, "%s%s\n", before, text_or(cJSON_GetStringValue(sentence), ""));
    }
}

void append_unknowns(buffer *out, const cJSON *answer)
{
    append_lines(out, "Note: ", json_get(answer, "unknowns"));
}

/* Appends an instance's text, number and object, where it has them. */
static void append_annotations(buffer *out, const cJSON *zone)
{
    if (json_get_text(zone, "text", NULL) != NULL) {
        buffer_append_text(out, " \"");
        append_one_line(out, json_get_text(zone, "text", ""));
        buffer_append_char(out, '"');
    }
    const cJSON *number = json_get(zone, "number");
    if (number != NULL && !cJSON_IsNull(number)) {
        buffer_append_text(out, " = ");
        json_print(out, number);
    }
    if (json_get_text(zone, "object", NULL) != NULL) {
        const char *name = json_get_text(zone, "object_name", "");
        buffer_append_text(out, " (");
        append_one_line(out, name);
        buffer_printf(out, "%s#%s)", *name != '\0' ? " " : "", json_get_text(zone, "object", ""));
    }
}

static void append_instance(buffer *out, const cJSON *zone)
{
    buffer_printf(out, "%9s  ", duration_of(zone, "duration_ns").text);
    append_name(out, zone);
    append_annotations(out, zone);
    buffer_append_text(out, " on ");
    append_one_line(out, json_get_text(zone, "thread", ""));
    buffer_printf(out, " at %.6f s", (double)count_of(zone, "begin_ns") / 1e9);
    if (json_as_int(json_get(zone, "frame"), &(int64_t){0})) {
        buffer_printf(out, ", frame %" PRId64, count_of(zone, "frame"));
    }
    if (cJSON_IsTrue(json_get(zone, "is_open"))) {
        buffer_append_text(out, ", not ended");
    } else if (cJSON_IsTrue(json_get(zone, "is_cut_short"))) {
        buffer_append_text(out, ", its end was not recorded");
    }
    append_site(out, zone);
    buffer_append_char(out, '\n');
}

static void append_functions(buffer *out, const cJSON *answer)
{
    const cJSON *functions = json_get(answer, "functions");
    if (cJSON_GetArraySize(functions) > 0) {
        buffer_printf(out, "\n%9s %9s  Function, by samples\n", "Self", "Total");
    }
    const cJSON *row;
    cJSON_ArrayForEach (row, functions) {
        buffer_printf(out, "%9" PRId64 " %9" PRId64 "  ", count_of(row, "self_samples"),
                      count_of(row, "total_samples"));
        end_named_row(out, row);
    }
    append_lines(out, "Samples: ", json_get(json_get(answer, "sampling"), "notes"));
}

/* ---- Statistics ---- */

static void append_frames(buffer *out, const cJSON *answer)
{
    const cJSON *frames = json_get(answer, "frames");
    int64_t count = count_of(frames, "count");
    buffer_append_text(out, "World ");
    append_one_line(out, json_get_text(answer, "world", ""));
    if (cJSON_IsObject(json_get(answer, "frame"))) {
        buffer_printf(out, ", frame %" PRId64 ": %s\n", count_of(json_get(answer, "frame"), "frame"),
                      duration_of(json_get(answer, "frame"), "duration_ns").text);
        return;
    }
    if (cJSON_GetArraySize(json_get(frames, "worst")) == 0) {
        buffer_append_text(out, count == 0 ? ": no frames\n" : ": no frames but the first, which is not timed\n");
        return;
    }
    buffer_printf(out, ": %" PRId64 " frame%s, median %s, 99th percentile %s\nLongest:", count, count == 1 ? "" : "s",
                  duration_of(frames, "median_ns").text, duration_of(frames, "p99_ns").text);
    const cJSON *worst = json_get(frames, "worst");
    const cJSON *frame;
    cJSON_ArrayForEach (frame, worst) {
        buffer_printf(out, "%s frame %" PRId64 " (%s)", frame == worst->child ? "" : ",", count_of(frame, "frame"),
                      duration_of(frame, "duration_ns").text);
    }
    buffer_append_char(out, '\n');
}

static void append_zone_table(buffer *out, const cJSON *answer)
{
    bool is_per_frame = count_of(answer, "frames_read") > 1;
    const cJSON *zones = json_get(answer, "zones");
    if (is_per_frame) {
        buffer_printf(out, "\n%40s Self, per frame that has it", "");
    }
    buffer_printf(out, "\n%9s %9s %9s %9s", "Self", "Total", "Count", "Longest");
    if (is_per_frame) {
        buffer_printf(out, " %9s %9s %9s", "Median", "99%", "Max");
    }
    buffer_append_text(out, "  Zone\n");
    const cJSON *row;
    cJSON_ArrayForEach (row, zones) {
        buffer_printf(out, "%9s %9s %9" PRId64 " %9s", duration_of(row, "self_ns").text,
                      duration_of(row, "total_ns").text, count_of(row, "count"), duration_of(row, "longest_ns").text);
        const cJSON *self = json_get(row, "self_per_frame");
        if (is_per_frame) {
            buffer_printf(out, " %9s %9s %9s", duration_of(self, "median_ns").text, duration_of(self, "p99_ns").text,
                          duration_of(self, "max_ns").text);
        }
        buffer_append_text(out, "  ");
        end_named_row(out, row);
    }
    if (count_of(answer, "zones_omitted") > 0) {
        buffer_printf(out, "%" PRId64 " more with less self time; a higher limit lists them.\n",
                      count_of(answer, "zones_omitted"));
    }
}

void append_statistics(buffer *out, const cJSON *answer)
{
    append_frames(out, answer);
    if (cJSON_GetArraySize(json_get(answer, "zones")) > 0) {
        append_zone_table(out, answer);
    } else {
        buffer_append_text(out, "No zones.\n");
    }
    append_functions(out, answer);
}

void append_call_tree(buffer *out, const cJSON *answer)
{
    const cJSON *nodes = json_get(answer, "nodes");
    if (cJSON_GetArraySize(nodes) == 0) {
        buffer_append_text(out, "No zones.\n");
        return;
    }
    buffer_printf(out, "%9s %9s %9s  Zone\n", "Self", "Total", "Count");
    const cJSON *node;
    cJSON_ArrayForEach (node, nodes) {
        int depth = (int)clamp_i64(count_of(node, "depth"), 0, MAX_INDENTED_DEPTH);
        buffer_printf(out, "%9s %9s %9" PRId64 "  %*s", duration_of(node, "self_ns").text,
                      duration_of(node, "total_ns").text, count_of(node, "count"), 2 * depth, "");
        end_named_row(out, node);
    }
    if (count_of(answer, "nodes_omitted") > 0) {
        buffer_append_text(out, "Cheaper ones are left out; a higher limit lists them.\n");
    }
}

void append_zone_search(buffer *out, const cJSON *answer)
{
    const cJSON *zones = json_get(answer, "zones");
    const cJSON *zone;
    cJSON_ArrayForEach (zone, zones) {
        append_instance(out, zone);
    }
    if (cJSON_GetArraySize(zones) == 0) {
        buffer_append_text(out, "No zones were found.\n");
    }
}

void append_zone_histogram(buffer *out, const cJSON *answer)
{
    const cJSON *buckets = json_get(answer, "buckets");
    const cJSON *bucket;
    double most = 1;
    cJSON_ArrayForEach (bucket, buckets) {
        most = fmax(most, (double)count_of(bucket, "count"));
    }
    append_name(out, answer);
    buffer_printf(out, ": %" PRId64 " instances\n", count_of(answer, "count"));
    cJSON_ArrayForEach (bucket, buckets) {
        buffer_printf(out, "%9s to %9s %9" PRId64 " ", duration_of(bucket, "low_ns").text,
                      duration_of(bucket, "high_ns").text, count_of(bucket, "count"));
        int width = (int)ceil(HISTOGRAM_WIDTH * fmax(0, (double)count_of(bucket, "count")) / most);
        for (int i = 0; i < width; i++) {
            buffer_append_char(out, '#');
        }
        buffer_append_char(out, '\n');
    }
    if (cJSON_IsObject(json_get(answer, "slowest"))) {
        buffer_append_text(out, "Slowest: ");
        append_instance(out, json_get(answer, "slowest"));
    }
}

/* ---- A slow frame, and two runs ---- */

static void append_growth(buffer *out, const cJSON *row)
{
    buffer_printf(out, "%9s %9s %9s %7" PRId64 " %7" PRId64 "  ", duration_of(row, "growth_ns").text,
                  duration_of(row, "self_ns").text, duration_of(row, "typical_self_ns").text, count_of(row, "count"),
                  count_of(row, "typical_count"));
    if (json_get_text(row, "thread", NULL) != NULL) {
        append_one_line(out, json_get_text(row, "thread", ""));
        buffer_append_text(out, ": ");
    }
    const cJSON *path = json_get(row, "path");
    const cJSON *outer;
    cJSON_ArrayForEach (outer, path) {
        append_one_line(out, text_or(cJSON_GetStringValue(outer), ""));
        buffer_append_text(out, " > ");
    }
    append_name(out, row);
    append_annotations(out, json_get(row, "slowest"));
    append_site(out, row);
    buffer_append_char(out, '\n');
}

void append_slow_frame(buffer *out, const cJSON *answer)
{
    append_lines(out, "", json_get(answer, "summary"));
    const cJSON *grew = json_get(answer, "grew");
    if (cJSON_GetArraySize(grew) > 0) {
        buffer_printf(out, "\n%9s %9s %9s %7s %7s  Zone\n", "Grew by", "Self", "Typical", "Count", "Typical");
    }
    const cJSON *row;
    cJSON_ArrayForEach (row, grew) {
        append_growth(out, row);
    }
    append_functions(out, answer);
}

static void append_change(buffer *out, const cJSON *row)
{
    short_text percent = {"-"};
    double base_ns = (double)count_of(row, "base_ns");
    if (base_ns > 0) {
        double change = 100 * ((double)count_of(row, "ns") / base_ns - 1);
        snprintf(percent.text, sizeof percent.text, "%+.0f%%", fabs(change) <= 0.5 ? 0 : change);
    }
    const char *verdict = json_get_text(row, "verdict", "");
    buffer_printf(out, "%-7s %9s %9s %7s %9s  ", strcmp(verdict, "too_few") == 0 ? "too few" : verdict,
                  duration_of(row, "base_ns").text, duration_of(row, "ns").text, percent.text,
                  duration_of(row, "noise_ns").text);
    end_named_row(out, row);
}

static void append_verdict(buffer *out, const cJSON *answer)
{
    const cJSON *slower = json_get(answer, "slower");
    size_t count = (size_t)cJSON_GetArraySize(slower);
    if (count == 0 && count_of(answer, "compared") == 0) {
        buffer_append_text(out, "These runs could not be compared.\n");
        return;
    }
    buffer_append_text(out, count == 0 ? "Nothing is slower by more than " : "Slower by more than ");
    json_print(out, json_get(answer, "percent"));
    buffer_append_text(out, count == 0 ? "%" : "%: ");
    size_t index = 0;
    const cJSON *row;
    cJSON_ArrayForEach (row, slower) {
        buffer_append_text(out, list_separator(index++, count));
        append_name(out, row);
    }
    buffer_append_text(out, ".\n");
}

void append_comparison(buffer *out, const cJSON *answer)
{
    const cJSON *base = json_get(answer, "base_frames");
    const cJSON *run = json_get(answer, "frames");
    append_verdict(out, answer);
    buffer_printf(out, "The median frame: %s in the base (%" PRId64 " frames), %s in this run (%" PRId64 ").\n",
                  duration_of(base, "median_ns").text, count_of(base, "count"), duration_of(run, "median_ns").text,
                  count_of(run, "count"));
    buffer_printf(out, "\n%-7s %9s %9s %7s %9s  Zone, by %s self time per frame\n", "", "Base", "This run", "Change",
                  "Noise", count_of(answer, "percentile") == 50 ? "median" : "10th-percentile");
    static const char *const changes[] = {"slower", "faster", "new", "gone", NULL};
    int64_t unchanged = 0;
    const cJSON *zones = json_get(answer, "zones");
    const cJSON *row;
    cJSON_ArrayForEach (row, zones) {
        if (text_index(changes, json_get_text(row, "verdict", "")) >= 0 || ++unchanged <= MAX_UNCHANGED_ROWS) {
            append_change(out, row);
        }
    }
    if (unchanged > MAX_UNCHANGED_ROWS) {
        buffer_printf(out, "%" PRId64 " more have no change that can be told.\n", unchanged - MAX_UNCHANGED_ROWS);
    }
}
