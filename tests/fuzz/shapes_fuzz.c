/* Blocks of shapes, as they are listed, turned into geometry and read through SQL. */
#include "support/fuzz.h"

void fuzz_set_up(void)
{
    fuzz_blobs_set_up(
        fuzz_record_scene(0, NULL),
        (const fuzz_column[]){{"shape_blocks", "data", "id"}, {"shape_frames", "channels_off", "tick"}, {0}});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_blobs_run(data, size,
                   (const char *const[]){"/shapes", "/shapes/geometry?frame=1", "SELECT * FROM shapes LIMIT 50", NULL});
    return 0;
}
