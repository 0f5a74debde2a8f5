/* Finds each module's file, looks its places up, and stores their lines. No file is used without checking its build. */
#include "server/features/stacks/stack_lines.h"

#include "storage/base/home.h"
#include "storage/features/stacks/stack_store.h"

enum {
    BATCH_PLACES = 2048, /* Storing this many holds up the writer for some tens of milliseconds. */
    MAX_OPEN_READERS = 8,
    MAX_HELD_BYTES = 32 << 20,
};

/* The values of stack_modules.symbols. */
static const char *const symbols_names[] = {
    [OS_SYMBOLS_MISSING] = "missing", [OS_SYMBOLS_REBUILT] = "rebuilt", [OS_SYMBOLS_UNSUPPORTED] = "unsupported",
    [OS_SYMBOLS_NAMES] = "names",     [OS_SYMBOLS_LINES] = "lines",
};

typedef struct line_reader {
    int64_t module_id;
    os_lines *lines; /* It is NULL if no file of the build was found. */
    os_symbols found;
} line_reader;

/* ---- Loading ---- */

/* Takes rows of a module's id, path and build id and an address, in which each module's lie together. */
static void load_rows(lines_batch *self, db *file, sqlite3_stmt *row)
{
    while (db_next(file, row)) {
        int64_t module_id = sqlite3_column_int64(row, 0);
        bool is_new = self->count == 0 || self->items[self->count - 1].module_id != module_id;
        if (is_new && !ARRAY_PUSH(self, (module_places){.module_id = module_id})) {
            fail_out_of_memory(&file->failure);
            return;
        }
        module_places *places = &self->items[self->count - 1];
        if (is_new) {
            buffer_append_text(&places->path, db_column_text(row, 1));
            buffer_append_text(&places->build_id, db_column_text(row, 2));
        }
        if (!ARRAY_PUSH(&places->addresses, (uint64_t)sqlite3_column_int64(row, 3))) {
            fail_out_of_memory(&file->failure);
        }
    }
}

/* The game's own modules come before the system's, in case the time runs out. */
bool lines_batch_load(lines_batch *self, db *file)
{
    load_rows(self, file,
              DB_QUERY(file,
                       "SELECT m.id, m.path, m.build_id, p.address FROM stack_places p CROSS JOIN stack_modules m"
                       " WHERE p.is_pending AND m.id = p.module_id"
                       " ORDER BY m.path LIKE '/usr/lib%' OR m.path LIKE '/lib%' OR m.path LIKE '_:\\Windows\\%',"
                       " m.id, p.address LIMIT ?",
                       db_int(BATCH_PLACES)));
    if (!db_ok(file)) {
        lines_batch_free(self);
    }
    return self->count > 0;
}

void lines_batch_free(lines_batch *self)
{
    for (size_t i = 0; i < self->count; i++) {
        buffer_free(&self->items[i].path);
        buffer_free(&self->items[i].build_id);
        buffer_free(&self->items[i].lines);
        ARRAY_FREE(&self->items[i].addresses);
    }
    ARRAY_FREE(self);
}

/* ---- Running ---- */

/* Makes the file the reader's if it offers more than the one that it has. */
static void try_file(line_reader *reader, const char *path, module_places *places, line_readers *readers)
{
    os_symbols found;
    os_lines *lines = os_lines_open(path, buffer_text(&places->build_id), &readers->deadline_ns, &found);
    /* Another module that happens to be loaded does not show that this one was rebuilt. */
    if (lines != NULL && found > reader->found) {
        os_lines_close(reader->lines);
        reader->lines = lines;
        reader->found = found;
    } else {
        os_lines_close(lines);
    }
}

/* The stored path has "~" for a home that need not be this user's, and its file may have been rebuilt. So the module
 * that this process has loaded under the same name is tried too. */
static line_reader open_reader(module_places *places, line_readers *readers)
{
    line_reader reader = {.module_id = places->module_id};
    buffer path = {0};
    path_append_with_home(&path, buffer_text(&places->path));
    reader.lines =
        os_lines_open(buffer_text(&path), buffer_text(&places->build_id), &readers->deadline_ns, &reader.found);
    buffer_clear(&path);
    if (reader.lines == NULL && os_append_loaded_path(&path, os_path_name(buffer_text(&places->path)))) {
        try_file(&reader, buffer_text(&path), places, readers);
    }
    buffer_free(&path);
    return reader;
}

/* Takes the module's reader out of the open ones, or opens one. */
static line_reader take_reader(module_places *places, line_readers *readers)
{
    for (size_t i = 0; i < readers->open.count; i++) {
        line_reader reader = readers->open.items[i];
        if (reader.module_id == places->module_id) {
            readers->open.items[i] = readers->open.items[--readers->open.count];
            return reader;
        }
    }
    return open_reader(places, readers);
}

static void keep_or_close(line_reader reader, line_readers *readers)
{
    size_t held_bytes = 0;
    for (size_t i = 0; i < readers->open.count; i++) {
        held_bytes += os_lines_held_bytes(readers->open.items[i].lines);
    }
    bool fits = reader.lines != NULL && readers->open.count < MAX_OPEN_READERS &&
                os_lines_held_bytes(reader.lines) <= MAX_HELD_BYTES - held_bytes;
    if (!fits || !ARRAY_PUSH(&readers->open, reader)) {
        os_lines_close(reader.lines);
    }
}

void line_readers_close(line_readers *self)
{
    for (size_t i = 0; i < self->open.count; i++) {
        os_lines_close(self->open.items[i].lines);
    }
    ARRAY_FREE(&self->open);
}

static void pack_line(void *user, const char *function, const char *file, uint32_t line)
{
    buffer_append_char(user, 1);
    buffer_append_string(user, function);
    buffer_append_string(user, file);
    buffer_append(user, &line, sizeof line);
}

/* Looks up the next addresses, until the reader has grown too much. Returns false if the time is up. */
static bool look_up_some(module_places *places, os_lines *lines)
{
    size_t first_bytes = 0;
    while (places->done_count < places->addresses.count) {
        if (lines != NULL &&
            !os_lines_find(lines, places->addresses.items[places->done_count], pack_line, &places->lines)) {
            return false;
        }
        buffer_append_char(&places->lines, 0);
        places->done_count++;
        size_t held_bytes = lines != NULL ? os_lines_held_bytes(lines) : 0;
        if (first_bytes == 0) {
            first_bytes = held_bytes;
        } else if (held_bytes > first_bytes && held_bytes - first_bytes > MAX_HELD_BYTES) {
            break;
        }
    }
    return true;
}

static bool is_late(line_readers *readers)
{
    return os_monotonic_ns() >= atomic_load(&readers->deadline_ns);
}

void lines_batch_run(lines_batch *self, line_readers *readers)
{
    for (module_places *places = self->items; places < self->items + self->count; places++) {
        while (places->done_count < places->addresses.count && !is_late(readers)) {
            line_reader reader = take_reader(places, readers);
            places->found = reader.found;
            if (look_up_some(places, reader.lines)) {
                keep_or_close(reader, readers);
            } else {
                os_lines_close(reader.lines);
            }
        }
    }
}

/* ---- Storing ---- */

/* The place is found again by its address, as a cut may have deleted it meanwhile. What it had is kept if nothing was
 * found now. */
static void store_place(db *file, int64_t module_id, uint64_t address, bytes *lines)
{
    int64_t place_id = DB_NUMBER(file, "SELECT id FROM stack_places WHERE module_id = ? AND address = ?",
                                 db_int(module_id), db_int((int64_t)address));
    DB_RUN(file, "UPDATE stack_places SET is_pending = 0 WHERE id = ?", db_int(place_id));
    int depth = 0;
    for (bool has_more = bytes_u8(lines); has_more;) {
        source_line source = source_line_read(lines);
        has_more = bytes_u8(lines);
        bool is_inlined_from_porthole = depth == 0 && has_more && is_portholes_header(source.file);
        if (place_id != 0 && !is_inlined_from_porthole) {
            stack_store_line(file, place_id, depth++, &source);
        }
    }
}

static void store_module(db *file, const module_places *places)
{
    if (places->done_count == 0 || places->lines.failed) {
        return;
    }
    bytes lines = bytes_of(places->lines.data, places->lines.size);
    for (size_t i = 0; i < places->done_count; i++) {
        store_place(file, places->module_id, places->addresses.items[i], &lines);
    }
    DB_RUN(file, "UPDATE stack_modules SET symbols = ? WHERE id = ?", db_text(symbols_names[places->found]),
           db_int(places->module_id));
}

void lines_batch_store(lines_batch *self, db *file)
{
    if (self->count > 0 && db_begin_write(file)) {
        for (size_t i = 0; i < self->count; i++) {
            store_module(file, &self->items[i]);
        }
        db_end(file);
    }
    lines_batch_free(self);
}

void lines_resolve_pending(db *file, line_readers *readers)
{
    lines_batch batch = {0};
    while (!is_late(readers) && lines_batch_load(&batch, file)) {
        lines_batch_run(&batch, readers);
        lines_batch_store(&batch, file);
    }
}

os_symbols lines_resolve_module(db *file, int64_t module_id, const char *path)
{
    lines_batch batch = {0};
    load_rows(&batch, file,
              DB_QUERY(file,
                       "SELECT m.id, coalesce(?2, m.path), m.build_id, p.address FROM stack_modules m"
                       " JOIN stack_places p ON p.module_id = m.id WHERE m.id = ?1 AND NOT EXISTS"
                       " (SELECT 1 FROM stack_lines WHERE place_id = p.id AND line IS NOT NULL) ORDER BY p.address",
                       db_int(module_id), db_text(path)));
    line_readers readers = {.deadline_ns = INT64_MAX};
    lines_batch_run(&batch, &readers);
    line_readers_close(&readers);
    os_symbols found = batch.count > 0 ? batch.items[0].found : OS_SYMBOLS_LINES;
    if (found > OS_SYMBOLS_REBUILT) {
        lines_batch_store(&batch, file);
    }
    lines_batch_free(&batch);
    return found;
}
