/* The replay of the journal's annex, as in recovery. An input is, for each chunk, a chunk_head and its words. */
#include "porthole.h"
#include "server/core/pool.h"
#include "storage/base/numbers.h"
#include "storage/features/profile/profile_records.h"
#include "storage/journal/replay.h"
#include "storage/session/session.h"
#include "support/fuzz.h"

enum {
    ANNEX_BYTES = 8 * ZONE_CHUNK_BYTES,
    JOURNAL_BYTES = JOURNAL_HEADER_BYTES + 4 * JOURNAL_CHUNK_BYTES + ANNEX_BYTES
};

typedef struct chunk_head {
    uint8_t state;
    uint8_t thread;
    uint8_t stream;
    uint8_t sequence;
    uint32_t size;
} chunk_head;

/* The seed's stamps are made small, as the replay's clock starts at 0. */
static void seed_from_live_annex(void)
{
    {
        PH_ZONE("outer");
        PH_STAGE_SCOPE(PH_DEFAULT_WORLD, "stage");
        PH_ZONE_BEGIN("inner");
        PH_ZONE_TEXT("%s %d", "cell", 1);
        PH_ZONE_NUMBER(2);
        PH_ZONE_OBJECT(ph_obj(PH_DEFAULT_WORLD, 3));
        PH_ZONE_COLOR(PH_RED);
        ph_zone_rename(PH_ZONE_INNERMOST, "other", 5);
        PH_ZONE_END();
        ph_zone_given(ph_zone_intern("GPU"), ph_zone_intern("pass"), 10, 20);
    }
    zone_annex annex = zone_annex_of(&pool_journal);
    if (annex.words == NULL) {
        abort();
    }
    uint64_t words[ZONE_CHUNK_WORDS];
    memcpy(words, annex.words, sizeof words);
    size_t count = 0;
    while (count < ZONE_CHUNK_WORDS && words[count] != 0) {
        uint32_t code = words[count] & ZONE_CODE_MASK;
        words[count] = zone_word(count, code);
        bool is_item = code >= ZONE_ID_LIMIT && code < ZONE_END;
        count += is_item ? zone_item_words(words[count + 1] >> 32) : 1;
    }
    buffer seed = {0};
    chunk_head head = {ZONE_CHUNK_SEALED, 1, 1, 0, (uint32_t)(count * sizeof *words)};
    buffer_append(&seed, &head, sizeof head);
    buffer_append(&seed, words, head.size);
    fuzz_seed(seed.data, seed.size);
    buffer_free(&seed);
}

static db *empty_session;

/* The first ids have sites, so that the hot loop runs. */
void fuzz_set_up(void)
{
    empty_session = session_create(
        ":memory:",
        &(session_facts){.id = "", .app = "", .build = "", .platform = "", .version = "", .page_bytes = 1024},
        &(failure){0});
    db_script(empty_session, "INSERT INTO zone_names VALUES (1, 'a'); INSERT INTO zone_sites VALUES (8, 1, '', 0, 0);"
                             "INSERT INTO journal_zone_sites VALUES (1, 8), (2, 8), (3, 8), (60002, 8)");
    fuzz_record_scene(0, seed_from_live_annex);
}

static void fill_annex(const zone_annex *annex, bytes input)
{
    for (uint32_t i = 0; i < annex->chunk_count; i++) {
        chunk_head head;
        bytes_read(&input, &head, sizeof head);
        annex->chunks[i] =
            (zone_chunk){.state = head.state, .thread = head.thread, .stream = head.stream, .sequence = head.sequence};
        bytes_read(&input, zone_chunk_words(annex, i), min_size(min_size(head.size, input.left), ZONE_CHUNK_BYTES));
    }
}

/* The second pass starts from the file alone, as recovery does after a game that had committed some of it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    journal_header *header = calloc(1, JOURNAL_BYTES);
    db *file = db_open(":memory:", SQLITE_OPEN_READWRITE, &(failure){0});
    if (header == NULL || file == NULL) {
        abort();
    }
    sqlite3_backup *copying = sqlite3_backup_init(file->handle, "main", empty_session->handle, "main");
    sqlite3_backup_step(copying, -1);
    fuzz_require(sqlite3_backup_finish(copying) == SQLITE_OK, "a copy of the empty session");
    header->annex_used = header->annex_bytes = ANNEX_BYTES;
    journal source = journal_at(header, JOURNAL_BYTES);
    zone_annex annex = zone_annex_of(&source);
    const journal_clock clock = {.newer = {.counter = 3000, .time_ns = 1000}};
    for (int pass = 0; pass < 2; pass++) {
        fill_annex(&annex, bytes_of(data, pass == 0 ? size / 2 : size));
        replay *replaying = replay_open(file, &source);
        if (replaying != NULL) {
            replay_read(replaying, &(journal_window){0}, &clock);
            pass == 0 ? replay_commit(replaying, NULL) : replay_finish(replaying, "killed");
        }
        replay_close(replaying);
    }
    /* One bad word must not cost the session all the others. */
    fuzz_require(db_ok(file), file->failure.message);
    db_close(file);
    free(header);
    return 0;
}
