/* Whole files, through stdio. */
#include "os/files.h"

#include <errno.h>

bool files_read(const char *path, size_t max_size, buffer *out, failure *why)
{
    os_file_info info = {0};
    if (os_file_stat(path, &info) && (info.is_folder || info.size > max_size)) {
        return info.is_folder ? fail_with(why, FAILURE_BAD_FILE, "%s is a folder", path)
                              : fail_with(why, FAILURE_TOO_LARGE, "%s is past the limit of %zu bytes", path, max_size);
    }
    FILE *file = os_file_open(path, "rb", why);
    if (file == NULL) {
        return false;
    }
    char *room = buffer_room(out, (size_t)info.size);
    out->size += room != NULL ? fread(room, 1, (size_t)info.size, file) : 0;
    bool is_read = room != NULL && !ferror(file);
    if (!is_read) {
        fail_with(why, FAILURE_SYSTEM, "cannot read %s: %s", path, strerror(errno));
    }
    fclose(file);
    return is_read;
}

bool files_write(const char *path, const buffer *content, failure *why)
{
    buffer part = {0};
    buffer_printf(&part, "%s.%u.part", path, os_process_id());
    FILE *file = content->failed || part.failed ? NULL : os_file_open(buffer_text(&part), "wb", why);
    bool is_written = file != NULL || fail_out_of_memory(why);
    if (file != NULL) {
        is_written = content->size == 0 || fwrite(content->data, content->size, 1, file) == 1;
        is_written = (fclose(file) == 0 && is_written) ||
                     fail_with(why, FAILURE_SYSTEM, "cannot write %s: %s", path, strerror(errno));
        is_written = is_written && os_file_rename(buffer_text(&part), path, why);
        os_file_remove(buffer_text(&part));
    }
    buffer_free(&part);
    return is_written;
}
