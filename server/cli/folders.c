/* Reads folders of sessions for the commands, and chooses which of their files to open. */
#include "server/cli/folders.h"

#include "server/cli/import.h"
#include "server/cli/output.h"

bool cli_is_folder(const char *path)
{
    os_file_info info;
    return os_file_stat(path, &info) && info.is_folder;
}

static bool index_with_progress(folder_index *index, char *const *folders, size_t count, failure *why)
{
    cli_progress shown = cli_progress_begin("Reading sessions");
    folder_request request = {.folders = folders, .folder_count = count, .progress = &shown.progress};
    bool is_open = folder_index_open(index, &request, why);
    cli_progress_end(&shown);
    return is_open;
}

bool cli_index_folder(folder_index *index, const char *path, failure *why)
{
    *index = (folder_index){0};
    buffer absolute = {0};
    bool is_open = os_append_absolute_path(&absolute, path, why);
    if (is_open && !cli_is_folder(path)) {
        is_open = fail_with(why, FAILURE_INVALID, "%s is not a folder", path);
    }
    char *folder = (char *)buffer_text(&absolute);
    is_open = is_open && index_with_progress(index, &folder, 1, why);
    if (is_open && index->file_count == 0) {
        is_open = fail_with(why, FAILURE_NOT_FOUND, "there is no session file in %s", path);
    }
    buffer_free(&absolute);
    return is_open;
}

bool cli_add_folders(api *files, cli_input *input)
{
    for (int i = 0; i < input->operand_count && !has_failed(&input->why); i++) {
        if (cli_is_folder(input->operands[i])) {
            api_add_folder(files, input->operands[i], &input->why);
        }
    }
    return !has_failed(&input->why);
}

/* A folder may also hold other programs' databases, so a file that cannot be opened is only a warning. */
static void show_file(api *files, const char *path, const char *listing)
{
    failure skipped = {0};
    cJSON *listed = json_parse(listing, strlen(listing), "a stored summary", &skipped);
    if (json_get(listed, "id") == NULL) {
        fail_with(&skipped, FAILURE_BAD_FILE, "%s: %s", path, json_get_text(listed, "problem", ""));
    } else {
        cli_add_any_file(files, path, &skipped);
    }
    if (has_failed(&skipped)) {
        cli_print(stderr, "porthole: skipped: %s\n", skipped.message);
    }
    cJSON_Delete(listed);
}

void cli_show_folder(api *files, const char *path, failure *why)
{
    size_t count_before = files->source_count;
    buffer folder = {0};
    folder_index index = {0};
    if (os_append_absolute_path(&folder, path, why) &&
        index_with_progress(&index, files->folders.items, files->folders.count, why)) {
        bool is_small = index.file_count <= API_MAX_VISITED;
        sqlite3_stmt *row = folder_index_rows(&index, NULL);
        while ((is_small || files->source_count == count_before) && db_next(index.file, row)) {
            const char *listed = db_column_text(row, 1);
            bool is_in_folder = (size_t)(os_path_name(listed) - listed) == folder.size + 1 &&
                                strncmp(listed, folder.data, folder.size) == 0;
            if (is_in_folder) {
                show_file(files, listed, db_column_text(row, 0));
            }
        }
    }
    folder_index_close(&index, why);
    buffer_free(&folder);
    if (files->source_count == count_before) {
        fail_with(why, FAILURE_NOT_FOUND, "there is no session file in %s", path);
    }
}
