/* A table that only appends, and is rebuilt from what is still current when it is full. */
#include "record/logs/names.h"

#include "base/bytes.h"

enum { MAX_BYTES = 4 << 20 };

const char *name_table_get(const name_table *self, name_key key)
{
    int64_t offset;
    bool has_name = map_get(&self->offsets, &key, sizeof key, &offset) && self->entries.data[offset] != '\0';
    return has_name ? self->entries.data + offset : NULL;
}

static void append(name_table *self, name_key key, const char *name)
{
    buffer_append(&self->entries, &key, sizeof key);
    int64_t offset = (int64_t)self->entries.size;
    buffer_append_string(&self->entries, name);
    if (!self->entries.failed) {
        map_put(&self->offsets, &key, sizeof key, offset);
    }
}

/* Keeps the current names that start at `first_offset` or later. */
static void rebuild(name_table *self, size_t first_offset)
{
    name_table kept = {0};
    for (bytes entries = bytes_of(self->entries.data, self->entries.size); entries.left > 0;) {
        name_key key;
        bytes_read(&entries, &key, sizeof key);
        bool is_recent = self->entries.size - entries.left >= first_offset;
        const char *name = bytes_string(&entries);
        if (is_recent && name == name_table_get(self, key)) {
            append(&kept, key, name);
        }
    }
    name_table_free(self);
    *self = kept;
}

void name_table_set(name_table *self, name_key key, const char *name)
{
    const char *known = name_table_get(self, key);
    if (strcmp(known != NULL ? known : "", name) == 0) {
        return;
    }
    append(self, key, name);
    if (self->entries.size > MAX_BYTES) {
        rebuild(self, 0);
        if (self->entries.size > MAX_BYTES / 4 * 3) {
            rebuild(self, self->entries.size - MAX_BYTES / 2);
        }
    }
}

void name_table_free(name_table *self)
{
    map_free(&self->offsets);
    buffer_free(&self->entries);
}
