/* Power cuts at random moments. A VFS notes what has been synced. At a cut it writes a folder as a disk might then hold
 * it: unsynced writes are kept, lost or torn, in any order, and unsynced names may be lost or come back. */
#include "support/game.h"

#include "server/core/pool.h"
#include "server/core/recover.h"
#include "server/core/wal.h"
#include "server/os/files.h"
#include "storage/base/text.h"
#include "storage/journal/layout.h"

#include <sys/stat.h>

enum { SECTOR_BYTES = 512, CUTS_PER_PHASE = 40, EVENTS_PER_BURST = 1500, MAX_FILES = 4096 };

/* ---- The disk ---- */

typedef struct change {
    int64_t offset;
    buffer data; /* empty where the file was cut off at `offset` */
} change;

typedef struct disk_file {
    ino_t inode;
    char name[256];
    buffer synced;
    ARRAY_OF(change) unsynced;
    bool is_name_synced;
    bool is_removed;
    bool may_come_back;
} disk_file;

typedef struct cut {
    int64_t promised_events;
    int64_t promised_notes;
} cut;

typedef struct watched_file {
    sqlite3_file base;
    disk_file *file;
    bool syncs_folder; /* as SQLite's own VFS does with a journal's or a WAL's first sync */
    sqlite3_int64 inner[];
} watched_file;

static struct {
    sqlite3_vfs *real;
    sqlite3_vfs vfs;
    sqlite3_io_methods methods;
    char folder[512]; /* only files in it are watched */
    disk_file *files[MAX_FILES];
    size_t file_count;
    uint64_t random;
    uint64_t one_in; /* the chance of a cut before each write, sync and removal. 0 for none */
    size_t cut_limit;
    ARRAY_OF(cut) cuts;
    int64_t flushed_events;
    cut promised;
} disk;

static os_mutex disk_lock = OS_MUTEX_INIT;

static void put(buffer *image, size_t offset, const char *data, size_t size)
{
    if (offset + size > image->size) {
        size_t added = offset + size - image->size;
        memset(buffer_room(image, added), 0, added);
        image->size += added;
    }
    if (size > 0 && image->data != NULL) {
        memcpy(image->data + offset, data, size);
    }
}

static void apply(buffer *image, const change *it, bool is_torn)
{
    if (it->data.size == 0) {
        put(image, (size_t)it->offset, NULL, 0);
        image->size = (size_t)it->offset;
    }
    for (size_t at = 0; at < it->data.size;) {
        size_t size = SECTOR_BYTES - ((size_t)it->offset + at) % SECTOR_BYTES;
        size = size < it->data.size - at ? size : it->data.size - at;
        if (!is_torn || random_below(&disk.random, 2) == 0) {
            put(image, (size_t)it->offset + at, it->data.data + at, size);
        }
        at += size;
    }
}

static const char *path_in_cut(size_t number, const char *name)
{
    static char path[1024];
    snprintf(path, sizeof path, "%s/cut-%zu/%s", scratch_folder(), number, name);
    return path;
}

static void save(const char *path, const buffer *content)
{
    FILE *file = fopen(path, "wb");
    if (file == NULL || (content->size > 0 && fwrite(content->data, content->size, 1, file) != 1) ||
        fclose(file) != 0) {
        abort();
    }
}

static void cut_power(void)
{
    os_make_folder(path_in_cut(disk.cuts.count, ""), &(failure){0});
    for (size_t i = 0; i < disk.file_count; i++) {
        const disk_file *file = disk.files[i];
        bool is_certain = file->is_removed ? !file->may_come_back : file->is_name_synced;
        if (is_certain ? file->is_removed : random_below(&disk.random, 2) == 0) {
            continue;
        }
        buffer image = {0};
        put(&image, 0, file->synced.data, file->synced.size);
        uint64_t kept_in_8 = random_below(&disk.random, 9);
        for (size_t j = 0; j < file->unsynced.count; j++) {
            if (random_below(&disk.random, 8) < kept_in_8) {
                apply(&image, &file->unsynced.items[j], random_below(&disk.random, 16) == 0);
            }
        }
        const char *suffix = strrchr(file->name, '-');
        bool is_companion = suffix != NULL && (strcmp(suffix, "-wal") == 0 || strcmp(suffix, "-journal") == 0);
        char name[32];
        snprintf(name, sizeof name, "s.db%s", is_companion ? suffix : "");
        if (!is_companion || strncmp(file->name, "file-", strlen("file-")) != 0) { /* not a temp file's */
            save(path_in_cut(disk.cuts.count, name), &image);
        }
        buffer_free(&image);
    }
    if (!ARRAY_PUSH(&disk.cuts, disk.promised)) {
        abort();
    }
}

static void maybe_cut_power(void)
{
    if (disk.one_in > 0 && disk.cuts.count < disk.cut_limit && random_below(&disk.random, disk.one_in) == 0) {
        cut_power();
    }
}

static void note_change(disk_file *file, const void *data, size_t size, int64_t offset)
{
    if (file != NULL) {
        os_lock(&disk_lock);
        if (random_below(&disk.random, 1 + file->unsynced.count / 4) == 0) { /* or a long run of writes gets them all */
            maybe_cut_power();
        }
        change it = {.offset = offset};
        put(&it.data, 0, data, size);
        if (!ARRAY_PUSH(&file->unsynced, it)) {
            abort();
        }
        os_unlock(&disk_lock);
    }
}

static void settle(disk_file *file)
{
    for (size_t i = 0; i < file->unsynced.count; i++) {
        apply(&file->synced, &file->unsynced.items[i], false);
        buffer_free(&file->unsynced.items[i].data);
    }
    ARRAY_FREE(&file->unsynced);
}

static void settle_names(void)
{
    for (size_t i = 0; i < disk.file_count; i++) {
        disk.files[i]->is_name_synced = true;
        disk.files[i]->may_come_back = false;
    }
}

static void forget_files(void)
{
    for (; disk.file_count > 0; disk.file_count--) {
        disk_file *file = disk.files[disk.file_count - 1];
        settle(file);
        buffer_free(&file->synced);
        free(file);
    }
}

/* ---- The VFS ---- */

static sqlite3_file *inner(sqlite3_file *file)
{
    return (sqlite3_file *)((watched_file *)file)->inner;
}

#define PASS_ON(file, method, ...) inner(file)->pMethods->method(inner(file), __VA_ARGS__)

static int write_file(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
    note_change(((watched_file *)file)->file, data, (size_t)size, offset);
    return PASS_ON(file, xWrite, data, size, offset);
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size)
{
    note_change(((watched_file *)file)->file, NULL, 0, size);
    return PASS_ON(file, xTruncate, size);
}

static int sync_file(sqlite3_file *file, int flags)
{
    (void)flags;
    watched_file *self = (watched_file *)file;
    if (self->file != NULL) {
        os_lock(&disk_lock);
        maybe_cut_power();
        settle(self->file);
        if (self->syncs_folder) {
            settle_names();
        }
        self->syncs_folder = false;
        if (text_ends_with(self->file->name, "-wal")) {
            disk.promised.promised_events = disk.flushed_events;
        }
        os_unlock(&disk_lock);
    }
    return SQLITE_OK;
}

static int close_file(sqlite3_file *file)
{
    return inner(file)->pMethods->xClose(inner(file));
}

static int read_file(sqlite3_file *file, void *data, int size, sqlite3_int64 offset)
{
    return PASS_ON(file, xRead, data, size, offset);
}

static int size_of_file(sqlite3_file *file, sqlite3_int64 *size)
{
    return PASS_ON(file, xFileSize, size);
}

static int control_file(sqlite3_file *file, int operation, void *argument)
{
    return PASS_ON(file, xFileControl, operation, argument);
}

static int sector_size(sqlite3_file *file)
{
    return inner(file)->pMethods->xSectorSize(inner(file));
}

static int device_traits(sqlite3_file *file)
{
    return inner(file)->pMethods->xDeviceCharacteristics(inner(file));
}

static void fence(sqlite3_file *file)
{
    inner(file)->pMethods->xShmBarrier(inner(file));
}

/* By inode, since the session is renamed into place. What is there when a file is first seen counts as synced. */
static disk_file *watch(const char *path)
{
    struct stat found;
    if (path == NULL || disk.folder[0] == '\0' || strncmp(path, disk.folder, strlen(disk.folder)) != 0 ||
        stat(path, &found) != 0) {
        return NULL;
    }
    for (size_t i = 0; i < disk.file_count; i++) {
        if (disk.files[i]->inode == found.st_ino && !disk.files[i]->is_removed) {
            return disk.files[i];
        }
    }
    disk_file *file = calloc(1, sizeof *file);
    if (file == NULL || disk.file_count == MAX_FILES) {
        abort();
    }
    *file = (disk_file){.inode = found.st_ino, .is_name_synced = found.st_size > 0};
    snprintf(file->name, sizeof file->name, "%s", os_path_name(path));
    files_read(path, SIZE_MAX, &file->synced, &(failure){0});
    return disk.files[disk.file_count++] = file;
}

static int open_file(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags, int *flags_given)
{
    (void)vfs;
    int code = disk.real->xOpen(disk.real, path, inner(file), flags, flags_given);
    os_lock(&disk_lock);
    *(watched_file *)file = (watched_file){.base.pMethods = code == SQLITE_OK ? &disk.methods : NULL,
                                           .file = code == SQLITE_OK ? watch(path) : NULL,
                                           .syncs_folder = (flags & SQLITE_OPEN_CREATE) &&
                                                           (flags & (SQLITE_OPEN_WAL | SQLITE_OPEN_MAIN_JOURNAL))};
    os_unlock(&disk_lock);
    return code;
}

static int remove_file(sqlite3_vfs *vfs, const char *path, int syncs_folder)
{
    (void)vfs;
    os_lock(&disk_lock);
    disk_file *file = watch(path);
    if (file != NULL) {
        maybe_cut_power();
        file->is_removed = file->may_come_back = true;
        maybe_cut_power();
        if (syncs_folder) {
            settle_names();
        }
    }
    os_unlock(&disk_lock);
    return disk.real->xDelete(disk.real, path, false);
}

/* Porthole reads and writes through the VFS of this name, and does its own locking. */
static int install_disk(void **state)
{
    (void)state;
    disk.real = sqlite3_vfs_find("unix");
    disk.vfs = *disk.real;
    disk.vfs.szOsFile += (int)sizeof(watched_file);
    disk.vfs.xOpen = open_file;
    disk.vfs.xDelete = remove_file;
    disk.methods = (sqlite3_io_methods){2,
                                        close_file,
                                        read_file,
                                        write_file,
                                        truncate_file,
                                        sync_file,
                                        size_of_file,
                                        .xFileControl = control_file,
                                        .xSectorSize = sector_size,
                                        .xDeviceCharacteristics = device_traits,
                                        .xShmBarrier = fence};
    disk.random = 1;
    return sqlite3_vfs_register(&disk.vfs, true);
}

/* ---- The tests ---- */

static void set_chance_of_cut(uint64_t one_in)
{
    os_lock(&disk_lock);
    disk.one_in = one_in;
    disk.cut_limit = CUTS_PER_PHASE;
    os_unlock(&disk_lock);
}

static bool has_enough_cuts(void)
{
    os_lock(&disk_lock);
    bool has_enough = disk.cuts.count >= CUTS_PER_PHASE;
    os_unlock(&disk_lock);
    return has_enough;
}

static void record_burst(int64_t *count)
{
    for (int i = 0; i < EVENTS_PER_BURST; i++) {
        PH_EVENT(ph_in(0), "Game", "Step", PH_INFO, "%lld", (long long)(*count)++);
    }
}

static void flush_burst(int64_t *count)
{
    record_burst(count);
    ph_flush();
    os_lock(&disk_lock);
    disk.flushed_events = *count;
    os_unlock(&disk_lock);
}

/* With nothing more recorded, only time can bring this about. A sync that came just before the flush is no use. */
static void wait_until_promised(int64_t *count)
{
    int64_t wanted = *count;
    flush_burst(count);
    for (bool is_promised = false; !is_promised; os_sleep_ns(NS_PER_MS)) {
        os_lock(&disk_lock);
        is_promised = disk.promised.promised_events >= wanted;
        os_unlock(&disk_lock);
    }
}

static void watch_new_folder(void)
{
    static int runs;
    os_lock(&disk_lock);
    forget_files();
    snprintf(disk.folder, sizeof disk.folder, "%s/run-%d/", scratch_folder(), runs++);
    disk.flushed_events = 0;
    disk.promised = (cut){0};
    os_unlock(&disk_lock);
    assert_true(os_make_folder(disk.folder, &(failure){0}));
}

/* Returns once the new file has been synced. Under the least cap, the WAL starts over every few bursts. */
static void start_game(int64_t *count)
{
    watch_new_folder();
    game_start(
        (ph_config){.dir = disk.folder, .session_bytes = 8 << 20, .journal_bytes = 1 << 20, .when_full = PH_WAIT});
    flush_burst(count);
    for (bool is_synced = false; !is_synced; os_sleep_ns(NS_PER_MS)) {
        os_lock(&disk_lock);
        is_synced = disk.files[0]->synced.size > 0 && disk.files[0]->is_name_synced;
        os_unlock(&disk_lock);
    }
}

/* Returns how many events it has. They are the first so many, each once. */
static int64_t check_file(const char *path, cut promised, recovery *result)
{
    failure why = {0};
    recover_session(path, result, &why);
    assert_string_equal(why.message, "");
    assert_true(result->outcome == RECOVERY_DONE || result->outcome == RECOVERY_NOT_NEEDED);
    db *file = session_open_to_read(path, &why);
    assert_non_null(file);
    sqlite3_stmt *row = DB_QUERY(file, "PRAGMA integrity_check");
    assert_true(db_next(file, row));
    assert_string_equal(db_column_text(row, 0), "ok");
    row =
        DB_QUERY(file, "SELECT count(*), count(DISTINCT text), ifnull(max(CAST(text AS INTEGER)) + 1, 0) FROM events");
    assert_true(db_next(file, row));
    int64_t count = sqlite3_column_int64(row, 0);
    assert_int_equal(sqlite3_column_int64(row, 1), count);
    assert_int_equal(sqlite3_column_int64(row, 2), count);
    assert_in_range(count, promised.promised_events, INT64_MAX);
    assert_in_range(DB_NUMBER(file, "SELECT count(*) FROM notes"), promised.promised_notes, INT64_MAX);
    assert_true(DB_NUMBER(file, "SELECT ended IS NOT NULL FROM session"));
    db_close(file);
    return count;
}

static int check_cuts_and_clean_up(void **state)
{
    set_chance_of_cut(0);
    ph_stop();
    wal_wait();
    assert_int_equal(disk.cuts.count, CUTS_PER_PHASE);
    for (size_t i = 0; i < disk.cuts.count; i++) {
        check_file(path_in_cut(i, "s.db"), disk.cuts.items[i], &(recovery){0});
    }
    ARRAY_FREE(&disk.cuts);
    forget_files();
    disk.folder[0] = '\0';
    return game_tear_down(state);
}

static void while_recording(void **state)
{
    while (!has_enough_cuts()) {
        int64_t count = 0;
        start_game(&count);
        wait_until_promised(&count);
        set_chance_of_cut(6);
        for (int burst = 0; burst < 25 && !has_enough_cuts(); burst++) {
            flush_burst(&count);
        }
        set_chance_of_cut(0);
        game_stop();
    }
    check_cuts_and_clean_up(state);
}

static void while_stopping(void **state)
{
    while (!has_enough_cuts()) {
        int64_t count = 0;
        start_game(&count);
        record_burst(&count);
        set_chance_of_cut(4);
        game_stop();
        wal_wait();
        disk.promised.promised_events = count;
        maybe_cut_power();
        set_chance_of_cut(0);
    }
    check_cuts_and_clean_up(state);
}

static void edit_finished_file(const char *route, const char *const bodies[2], int notes_added)
{
    int64_t count = 0;
    start_game(&count);
    game_stop();
    wal_wait();
    disk.promised.promised_events = count;
    set_chance_of_cut(4);
    for (int i = 0; !has_enough_cuts(); i++) {
        assert_null(json_get(post(route, bodies[i % 2]), "error"));
        disk.promised.promised_notes += notes_added;
    }
}

static void while_adding_a_note(void **state)
{
    edit_finished_file("/notes", (const char *[]){"{\"text\": \"odd\"}", "{\"text\": \"even\"}"}, 1);
    check_cuts_and_clean_up(state);
}

static void while_pinning(void **state)
{
    edit_finished_file("/pin", (const char *[]){"{\"pinned\": true}", "{\"pinned\": false}"}, 0);
    check_cuts_and_clean_up(state);
}

/* A session's three files, as a kill would leave them with the last burst only in the journal. */
typedef struct killed {
    buffer file;
    buffer wal;
    buffer journal;
} killed;

static killed record_and_copy(int64_t *count)
{
    killed copy = {0};
    flush_burst(count);
    db *lock = session_open_to_write(ph_session_path(), &(failure){0});
    assert_true(db_begin_write(lock));
    record_burst(count);
    buffer wal_path = {0};
    buffer_printf(&wal_path, "%s-wal", ph_session_path());
    assert_true(files_read(ph_session_path(), SIZE_MAX, &copy.file, &(failure){0}));
    assert_true(files_read(buffer_text(&wal_path), SIZE_MAX, &copy.wal, &(failure){0}));
    const char *start = (const char *)pool_journal.header;
    const char *end = (const char *)pool_journal.annex + pool_journal.annex_bytes;
    put(&copy.journal, 0, start, (size_t)(end - start));
    buffer_free(&wal_path);
    db_close(lock);
    return copy;
}

static void killed_free(killed *self)
{
    buffer_free(&self->file);
    buffer_free(&self->wal);
    buffer_free(&self->journal);
}

static const char *lay_out(const killed *session, const buffer *journal_bytes)
{
    static char path[1024];
    snprintf(path, sizeof path, "%ss.db-wal", disk.folder);
    save(path, &session->wal);
    snprintf(path, sizeof path, "%ss.db.journal", disk.folder);
    save(path, journal_bytes);
    snprintf(path, sizeof path, "%ss.db", disk.folder);
    save(path, &session->file);
    return path;
}

static void while_recovering(void **state)
{
    int64_t count = 0;
    start_game(&count);
    killed session = record_and_copy(&count);
    game_stop();
    wal_wait();
    while (!has_enough_cuts()) {
        watch_new_folder();
        const char *path = lay_out(&session, &session.journal);
        size_t first_cut = disk.cuts.count;
        disk.flushed_events = count - EVENTS_PER_BURST;
        set_chance_of_cut(3);
        assert_int_equal(check_file(path, (cut){0}, &(recovery){0}), count);
        set_chance_of_cut(0);
        /* The journal is removed outside SQLite. Whether or not that has lasted, the file must be right. */
        for (size_t i = first_cut; i < disk.cuts.count; i++) {
            if (random_below(&disk.random, 2) == 0) {
                save(path_in_cut(i, "s.db.journal"), &session.journal);
                disk.cuts.items[i].promised_events = count;
            }
        }
    }
    killed_free(&session);
    check_cuts_and_clean_up(state);
}

static void date_before_boot(buffer *journal_bytes)
{
    journal_header *header = (journal_header *)(void *)journal_bytes->data;
    header->clocks[0].newer.unix_ns = header->clocks[1].newer.unix_ns = 1;
}

static void a_journal_with_pages_of_other_moments_repeats_nothing(void **state)
{
    (void)state;
    enum { PAGE_BYTES = 4096, MIXES = 30 };
    int64_t count = 0;
    start_game(&count);
    killed earlier = record_and_copy(&count);
    flush_burst(&count);
    killed later = record_and_copy(&count);
    game_stop();
    wal_wait();
    date_before_boot(&earlier.journal);
    date_before_boot(&later.journal);

    recovery result;
    watch_new_folder();
    assert_int_equal(check_file(lay_out(&later, &later.journal), (cut){0}, &result), count);
    assert_false(has_failed(&result.caveat));
    watch_new_folder();
    assert_int_equal(check_file(lay_out(&later, &earlier.journal), (cut){0}, &result), count - EVENTS_PER_BURST);
    assert_non_null(strstr(result.caveat.message, "from another moment"));
    watch_new_folder();
    assert_int_equal(check_file(lay_out(&earlier, &later.journal), (cut){0}, &result), 2 * EVENTS_PER_BURST);
    assert_non_null(strstr(result.caveat.message, "from another moment"));

    for (int mix = 0; mix < MIXES; mix++) {
        buffer mixed = {0};
        put(&mixed, 0, later.journal.data, later.journal.size);
        for (size_t at = JOURNAL_HEADER_BYTES; at + PAGE_BYTES <= mixed.size; at += PAGE_BYTES) {
            if (random_below(&disk.random, 8) == 0) {
                put(&mixed, at, earlier.journal.data + at, PAGE_BYTES);
            }
        }
        watch_new_folder();
        check_file(lay_out(&later, &mixed), (cut){.promised_events = count - EVENTS_PER_BURST}, &result);
        buffer_free(&mixed);
    }
    killed_free(&earlier);
    killed_free(&later);
    forget_files();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(while_recording),     cmocka_unit_test(while_stopping),
        cmocka_unit_test(while_adding_a_note), cmocka_unit_test(while_pinning),
        cmocka_unit_test(while_recovering),    SCRATCH_TEST(a_journal_with_pages_of_other_moments_repeats_nothing),
    };
    return cmocka_run_group_tests(tests, install_disk, NULL);
}
