/* Creating, mapping and removing the journal's file. */
#include "server/core/journal_file.h"

#include "server/core/pool.h"
#include "server/core/problems.h"
#include "server/os/places.h"

static struct {
    os_mapping mapping;
    buffer path;
    bool must_stay_mapped;
} file;

bool journal_file_path_in_memory(buffer *path, const char *session_id)
{
    buffer_clear(path);
    if (os_memory_folder() != NULL) {
        buffer_printf(path, "%s/porthole-%s.journal", os_memory_folder(), session_id);
    }
    return path->size > 0;
}

void journal_file_path_beside(buffer *path, const char *session_path)
{
    buffer_clear(path);
    buffer_printf(path, "%s.journal", session_path);
}

static bool map_in_memory(const char *session_id, size_t size)
{
    return journal_file_path_in_memory(&file.path, session_id) &&
           os_mapping_create(&file.mapping, buffer_text(&file.path), size, &(failure){0});
}

/* A file in memory is best, because a store into a page that has just been written to disk faults into the file
 * system. But a container's memory folder ends with the container, and killing the game usually ends that. */
static bool map_journal(const char *session_id, const char *session_path, size_t size, failure *why)
{
    if (os_memory_folder_lasts() && map_in_memory(session_id, size)) {
        return true;
    }
    failure cause = {0};
    journal_file_path_beside(&file.path, session_path);
    if (os_mapping_create(&file.mapping, buffer_text(&file.path), size, &cause) || map_in_memory(session_id, size)) {
        return true;
    }
    buffer_free(&file.path);
    problem_report("journal_in_memory", "A crash would lose the last records, as the journal has no file: %s",
                   cause.message);
    return os_mapping_create(&file.mapping, NULL, size, why);
}

static bool start_pool(size_t annex_bytes)
{
    journal_header *header = file.mapping.data;
    header->annex_bytes = (uint32_t)annex_bytes;
    return pool_start(journal_at(file.mapping.data, file.mapping.size));
}

bool journal_file_open(const char *session_id, const char *session_path, size_t size, size_t annex_bytes, failure *why)
{
    size -= size % JOURNAL_PAGE_BYTES;
    if (!map_journal(session_id, session_path, size + annex_bytes, why) || !start_pool(annex_bytes)) {
        journal_file_close(false);
        return fail_out_of_memory(why);
    }
    journal_header *header = pool_journal.header;
    memcpy(header->magic, JOURNAL_MAGIC, sizeof header->magic);
    header->version = JOURNAL_VERSION;
    header->chunk_count = pool_journal.chunk_count;
    snprintf(header->session_id, sizeof header->session_id, "%s", session_id);
    snprintf(header->session_path, sizeof header->session_path, "%s", session_path);
    return true;
}

void journal_file_keep_mapped(void)
{
    file.must_stay_mapped = true;
}

void journal_file_close(bool keep_file)
{
    if (!file.must_stay_mapped) {
        os_mapping_close(&file.mapping);
        pool_stop();
    }
    if (!keep_file && file.path.size > 0) {
        os_file_remove(buffer_text(&file.path));
    }
    buffer_free(&file.path);
    file.mapping = (os_mapping){0};
    file.must_stay_mapped = false;
}

/* The os layer has already unmapped the journal. */
void journal_file_forget_parent(void)
{
    memset(&file, 0, sizeof file);
    pool_forget_parent();
}
