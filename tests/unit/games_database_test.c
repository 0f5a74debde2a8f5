/* A game may keep a database of its own beside its sessions, and must not lose its locks when Porthole looks there. */
#include "support/game.h"

#ifdef __linux__

#include "server/core/recover.h"
#include "server/features/playtests/listed_file.h"

#include <fcntl.h>
#include <unistd.h>

/* The lock of an open file conflicts with those of its own process too. */
static bool is_locked(int descriptor)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    assert_int_equal(fcntl(descriptor, F_OFD_GETLK, &lock), 0);
    return lock.l_type != F_UNLCK;
}

static int lowest_free_descriptor(void)
{
    int descriptor = dup(STDIN_FILENO);
    close(descriptor);
    return descriptor;
}

static void look_at_folder(const char *problem)
{
    recover_folder(".");
    listed_file listed;
    listed_file_open(&listed, "./save.db");
    assert_int_equal(listed.state, LISTED_FOREIGN);
    assert_string_equal(listed.problem.message, problem);
    listed_file_close(&listed);
}

static void a_database_stays_locked(void **state)
{
    (void)state;
    assert_int_equal(chdir(scratch_folder()), 0);
    sqlite3 *save;
    assert_int_equal(sqlite3_open("save.db", &save), SQLITE_OK);
    assert_int_equal(sqlite3_exec(save, "PRAGMA journal_mode = WAL; CREATE TABLE slots (gold)", NULL, NULL, NULL),
                     SQLITE_OK);
    int file = open("save.db", O_RDWR);
    int index = open("save.db-shm", O_RDWR);
    look_at_folder("it is another program's SQLite file");
    assert_true(is_locked(file));
    assert_true(is_locked(index));
    sqlite3_close(save);
    close(file);
    close(index);
}

/* This stands for an encrypted database, whose copy of SQLite is not Porthole's. */
static void any_other_file_stays_locked_and_is_closed_once_it_is_not(void **state)
{
    (void)state;
    assert_int_equal(chdir(scratch_folder()), 0);
    int file = open("save.db", O_RDWR | O_CREAT, 0600);
    assert_int_equal(ftruncate(file, 4096), 0);
    look_at_folder("it is not a SQLite file");
    int free_before = lowest_free_descriptor();
    assert_int_equal(fcntl(file, F_SETLK, &(struct flock){.l_type = F_RDLCK, .l_whence = SEEK_SET}), 0);
    look_at_folder("it is not a SQLite file");
    assert_true(is_locked(file));
    assert_int_equal(fcntl(file, F_SETLK, &(struct flock){.l_type = F_UNLCK, .l_whence = SEEK_SET}), 0);
    look_at_folder("it is not a SQLite file");
    assert_int_equal(lowest_free_descriptor(), free_before);
    close(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_database_stays_locked),
        SCRATCH_TEST(any_other_file_stays_locked_and_is_closed_once_it_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

int main(void)
{
    puts("Skipped: only Linux lets a process see its own locks");
    return 0;
}

#endif
