/* What the export formats share: counting rows, and passing text on to the file. */
#include "storage/exchange/exporter.h"

#include "storage/base/home.h"
#include "storage/base/text.h"

#include <errno.h>

enum { FLUSH_BYTES = 64 * 1024 };

/* Removes CSV's carriage returns, and replaces other control characters with U+FFFD. */
static void make_safe_for_terminal(buffer *text)
{
    size_t kept = 0;
    for (size_t i = 0; i < text->size; i++) {
        text->data[kept] = text->data[i];
        kept += text->data[i] != '\r';
    }
    text->size = kept;
    buffer safe = {.failed = text->failed};
    text_append_for_terminal(&safe, buffer_text(text));
    buffer_free(text);
    *text = safe;
}

static void flush(exporter *self)
{
    if (self->is_terminal) {
        make_safe_for_terminal(&self->out);
    }
    if (self->out.failed) {
        fail_out_of_memory(self->why);
    } else if (!has_failed(self->why) && self->out.size > 0 &&
               (fwrite(self->out.data, self->out.size, 1, self->stream) != 1 || fflush(self->stream) != 0)) {
        fail_with(self->why, FAILURE_SYSTEM, "cannot write the export: %s", strerror(errno));
    }
    buffer_clear(&self->out);
}

void exporter_begin(exporter *self, const cJSON *head)
{
    if (self->format->begin != NULL) {
        self->format->begin(self, head);
    }
}

void exporter_begin_content(exporter *self, const export_content *content)
{
    self->content = content;
    self->rows_in_content = 0;
    if (self->begun_count < EXPORT_MAX_CONTENTS) {
        self->begun[self->begun_count++] = content;
    }
    if (self->format->begin_content != NULL) {
        self->format->begin_content(self);
    }
}

bool exporter_has_begun(const exporter *self, const char *name)
{
    for (size_t i = 0; i < self->begun_count; i++) {
        if (strcmp(self->begun[i]->name, name) == 0) {
            return true;
        }
    }
    return false;
}

/* Sessions of format 1 hold whole source paths. */
static void hide_home_folder(cJSON *row)
{
    char room[HOME_PATH_BYTES];
    const char *file = json_get_text(row, "file", NULL);
    if (file == NULL) {
        return;
    }
    const char *shortened = path_without_home(file, room);
    if (shortened != file) {
        json_set(row, "file", json_text(shortened));
    }
}

void exporter_row(exporter *self, cJSON *row)
{
    if (row == NULL || has_failed(self->why)) {
        fail_out_of_memory(self->why);
        return;
    }
    cJSON_DeleteItemFromObjectCaseSensitive(row, "cursor");
    if (json_get(row, "kind") == NULL) {
        json_add(row, "kind", json_text(self->content->row_kind));
    }
    hide_home_folder(row);
    self->format->row(self, row);
    self->rows_in_content++;
    self->row_count++;
    if (self->out.size >= FLUSH_BYTES) {
        flush(self);
    }
}

bool exporter_end(exporter *self)
{
    if (self->format->end != NULL) {
        self->format->end(self);
    }
    flush(self);
    buffer_free(&self->out);
    return !has_failed(self->why);
}
