/* The profile's blocks, bars, summaries and slices, under the queries and the trim that read them. An input is the
 * index of a packed value, whose top bit asks for the trim, and then the bytes that replace that value. */
#include "storage/session/session.h"
#include "support/fuzz.h"
#include "tests/support/zone_damage.h"

static db *file;

void fuzz_set_up(void)
{
    failure why = {0};
    file = session_create(fuzz_path("zones.db"), &(session_facts){"0", "zones", "", "", "", .page_bytes = 4096}, &why);
    fuzz_require(file != NULL && db_begin_write(file), why.message);
    damage_make_scene(file);
    for (size_t place = 0; place < COUNT_OF(damage_places); place++) {
        buffer value = {0};
        damage_read(file, place, &value);
        fuzz_require(db_ok(file) && value.size > 0, "the scene to have each kind of value");
        buffer seed = {0};
        buffer_append_char(&seed, (char)place);
        buffer_append(&seed, value.data, value.size);
        fuzz_seed(seed.data, seed.size);
        buffer_free(&seed);
        buffer_free(&value);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > 0) {
        failure_kind outcome =
            damage_try(file, (data[0] & 0x7Fu) % COUNT_OF(damage_places), data + 1, size - 1, data[0] >= 0x80);
        fuzz_require(outcome == FAILURE_NONE || outcome == FAILURE_BAD_FILE,
                     "an answer, or word that the file is corrupt");
    }
    return 0;
}
