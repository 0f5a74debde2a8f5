/* Whole files, through stdio. */
#include "server/os/files.h"

#include "server/os/places.h"

#include <errno.h>

#define RENAME_PATIENCE_NS (2 * NS_PER_S)
#define RENAME_PAUSE_NS (20 * NS_PER_MS)

bool files_read(const char *path, size_t max_size, buffer *out, failure *why)
{
    os_file_info info = {0};
    os_file_stat(path, &info); /* If this fails, opening the file will say why. */
    if (info.is_folder) {
        return fail_with(why, FAILURE_BAD_FILE, "%s is a folder", path);
    }
    if (info.size > max_size) {
        return fail_with(why, FAILURE_TOO_LARGE, "%s is past the limit of %zu bytes", path, max_size);
    }
    FILE *file = os_file_open(path, "rb", why);
    if (file == NULL) {
        return false;
    }
    char *room = buffer_room(out, (size_t)info.size);
    if (room != NULL) {
        out->size += fread(room, 1, (size_t)info.size, file);
    }
    bool is_read = room != NULL && !ferror(file);
    if (!is_read) {
        fail_with(why, FAILURE_SYSTEM, "cannot read %s: %s", path, strerror(errno));
    }
    fclose(file);
    return is_read;
}

static bool write_whole(const char *path, const char *shown_path, const buffer *content, failure *why)
{
    FILE *file = os_file_open(path, "wb", why);
    if (file == NULL) {
        return false;
    }
    bool is_written = content->size == 0 || fwrite(content->data, content->size, 1, file) == 1;
    return (fclose(file) == 0 && is_written) ||
           fail_with(why, FAILURE_SYSTEM, "cannot write %s: %s", shown_path, strerror(errno));
}

bool files_write(const char *path, const buffer *content, failure *why)
{
    if (content->failed) {
        return fail_out_of_memory(why);
    }
    buffer folder = {0};
    buffer part = {0};
    files_append_folder(&folder, path);
    bool is_written = os_make_temp_file_in(buffer_text(&folder), &part, why);
    if (is_written) {
        is_written = write_whole(buffer_text(&part), path, content, why) && files_rename(buffer_text(&part), path, why);
        os_file_remove(buffer_text(&part));
    }
    buffer_free(&folder);
    buffer_free(&part);
    return is_written;
}

/* A journal is mostly zeros, which stay a hole in the copy. Their last byte is written, as the file may end there. */
static bool write_block(FILE *copy, const char *block, size_t size)
{
    size_t skipped = size > 0 && block[0] == 0 && memcmp(block, block + 1, size - 1) == 0 ? size - 1 : 0;
    return fseek(copy, (long)skipped, SEEK_CUR) == 0 &&
           fwrite(block + skipped, 1, size - skipped, copy) == size - skipped;
}

bool files_copy(const char *from, const char *to, failure *why)
{
    FILE *source = os_file_open(from, "rb", why);
    FILE *copy = source != NULL ? os_file_open(to, "wb", why) : NULL;
    if (copy != NULL) {
        char block[1 << 16];
        bool is_copied = true;
        for (size_t size = sizeof block; size == sizeof block && is_copied;) {
            size = fread(block, 1, sizeof block, source);
            is_copied = !ferror(source) && write_block(copy, block, size);
        }
        if (fclose(copy) != 0 || !is_copied) {
            fail_with(why, FAILURE_SYSTEM, "cannot copy %s: %s", from, strerror(errno));
        }
    }
    if (source != NULL) {
        fclose(source);
    }
    return !has_failed(why);
}

bool files_rename(const char *from, const char *to, failure *why)
{
    int64_t until_ns = os_monotonic_ns() + RENAME_PATIENCE_NS;
    for (;;) {
        failure cause = {0};
        if (os_file_rename(from, to, &cause)) {
            return true;
        }
        if (cause.kind != FAILURE_BUSY || os_monotonic_ns() >= until_ns) {
            return fail_as(why, &cause);
        }
        os_sleep_ns(RENAME_PAUSE_NS);
    }
}

void files_append_folder(buffer *out, const char *path)
{
    size_t size = (size_t)(os_path_name(path) - path);
    if (size == 0) {
        buffer_append_char(out, '.');
    } else {
        bool ends_with_separator = size > 1 && path[size - 1] != ':' && path[size - 2] != ':';
        buffer_append(out, path, ends_with_separator ? size - 1 : size);
    }
}

bool os_make_temp_file(buffer *path, failure *why)
{
    return os_make_temp_file_in(os_temp_folder(), path, why);
}
