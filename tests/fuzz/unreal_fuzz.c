/* The Unreal log importer. */
#include "support/fuzz.h"

void fuzz_set_up(void)
{
    fuzz_seed_text("\xEF\xBB\xBFLog file open, 02/29/24\r\nLogInit: Display: Early\r\n"
                   "[2024.02.29-23.59.59:900][  0]LogNet: Warning: First\r\n\r\nsecond\r\n"
                   "[2024.03.01-00.00.00:150][999]Fatal: No category\r\n");
    fuzz_seed_text("[0000.50][  0]LogA: one\n[0012.75][ 45]LogA: Error: two");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_read(data, size);
    return 0;
}
