/* Read-back: providers and their snapshots as structs for the game. A visitor runs after the session file has been
 * released, so it may call anything. */
#include "server/core/problems.h"
#include "server/core/session_reader.h"
#include "server/features/snapshots/gather_in_game.h"
#include "storage/base/text.h"
#include "storage/features/snapshots/snapshot_queries.h"
#include "storage/features/snapshots/snapshot_text.h"

#include <math.h>

size_t ph_read_providers(ph_world world, void (*visit)(const ph_provider_info *provider, void *user), void *user)
{
    failure why = {0};
    cJSON *rows = reader_list_all(query_providers, reader_arguments(world), &why);
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        if (visit != NULL) {
            visit(&(ph_provider_info){.provider = (uint64_t)world << 32 | (uint32_t)json_get_int(row, "id", 0),
                                      .owner = reader_place(row, world),
                                      .category = reader_text(row, "category"),
                                      .name = reader_text(row, "name")},
                  user);
        }
    }
    return reader_finish(rows, &why);
}

/* Gathers one provider, and returns an array with its snapshot. The array is empty if there is none. */
static cJSON *read_snapshot(ph_provider provider)
{
    ph_world world = (ph_world)(provider >> 32);
    cJSON *arguments = reader_arguments(world);
    json_push(json_add(arguments, "provider", cJSON_CreateArray()), cJSON_CreateNumber((uint32_t)provider));
    failure why = {0};
    cJSON *snapshots = gather_snapshots(world, arguments, true, &(bool){false}, &why);
    status_of(&why);
    return snapshots;
}

/* JSON has no numbers that are not finite, so those are stored as words. */
static double number_of(const cJSON *value)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity", NULL};
    static const double meanings[] = {NAN, INFINITY, -INFINITY};
    int word = text_index(words, text_or(cJSON_GetStringValue(value), ""));
    if (word >= 0) {
        return meanings[word];
    }
    return cJSON_IsNumber(value) ? value->valuedouble : cJSON_IsTrue(value);
}

size_t ph_read_snapshot(ph_provider provider, void (*visit)(const ph_row_info *row, void *user), void *user)
{
    static const char *const states[] = {"off", "ok", "busy", "warning", "error", NULL};
    cJSON *snapshots = read_snapshot(provider);
    const cJSON *rows = json_get(cJSON_GetArrayItem(snapshots, 0), "rows");
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        if (visit != NULL) {
            visit(&(ph_row_info){.section = reader_text(row, "section"),
                                 .depth = (int)json_get_int(row, "depth", 0),
                                 .kind = reader_text(row, "kind"),
                                 .name = reader_text(row, "name"),
                                 .text = reader_text(row, "text"),
                                 .number = number_of(json_get(row, "value")),
                                 .state = (ph_state)reader_choice(row, "state", states),
                                 .severity = (ph_severity)reader_choice(row, "severity", severity_names)},
                  user);
        }
    }
    size_t count = (size_t)cJSON_GetArraySize(rows);
    cJSON_Delete(snapshots);
    return count;
}

size_t ph_read_snapshot_text(ph_provider provider, char *text, size_t size)
{
    cJSON *snapshots = read_snapshot(provider);
    buffer whole = {0};
    if (cJSON_GetArraySize(snapshots) > 0) {
        snapshot_append_text(&whole, snapshots->child);
    }
    size_t length = whole.size;
    if (text != NULL && size > 0) {
        size_t kept = text_length_within(buffer_text(&whole), size - 1);
        memcpy(text, buffer_text(&whole), kept);
        text[kept] = '\0';
    }
    buffer_free(&whole);
    cJSON_Delete(snapshots);
    return length;
}
