/* The write trace's blocks and step lists. */
#include "support/fuzz.h"

void fuzz_set_up(void)
{
    fuzz_blobs_set_up(
        fuzz_record_scene(0, NULL),
        (const fuzz_column[]){{"trace_slices", "data", "id"}, {"trace_frames", "steps", "first_step"}, {0}});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_blobs_run(data, size,
                   (const char *const[]){"SELECT * FROM writes", "/writes", "/traced",
                                         "/tracked?world=server&changed=true&sort=x", "/positions?world=server",
                                         "/why?world=server&object=10&field=target",
                                         "SELECT old_text, new_text FROM writes", "/diff?a=server&b=server&tolerance=1",
                                         "/why?object=1&field=x", "/why?object=1&field=health&frame=2", NULL});
    return 0;
}
