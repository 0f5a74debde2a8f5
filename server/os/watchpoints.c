/* The watchpoints that are wanted, and their encoding in x86-64's debug registers. */
#include "server/os/watchpoints.h"

enum { SIZE_BITS = 4 };

_Atomic uint32_t watch_version;
/* Each is an address above a size, so that a handler never sees half of a change. */
static _Atomic uint64_t wanted[OS_WATCHPOINTS];

size_t os_watch_cover(uintptr_t address, size_t size, os_watchpoint *points, size_t room)
{
    size_t count = 0;
    for (uintptr_t end = address + size; address < end; count++) {
        unsigned piece = 8;
        while (address % piece != 0 || address + piece > end) {
            piece /= 2;
        }
        if (count < room) {
            points[count] = (os_watchpoint){address, piece};
        }
        address += piece;
    }
    return count;
}

uint32_t watch_want(const os_watchpoint points[OS_WATCHPOINTS])
{
    for (size_t i = 0; i < OS_WATCHPOINTS; i++) {
        atomic_store(&wanted[i], points[i].size == 0 ? 0 : (uint64_t)points[i].address << SIZE_BITS | points[i].size);
    }
    return atomic_fetch_add(&watch_version, 1) + 1;
}

void os_watch_drop(uintptr_t address, size_t size)
{
    for (size_t i = 0; i < OS_WATCHPOINTS; i++) {
        uint64_t point = atomic_load(&wanted[i]);
        if ((point >> SIZE_BITS) - address < size) {
            atomic_compare_exchange_strong(&wanted[i], &point, 0);
        }
    }
    atomic_fetch_add(&watch_version, 1);
}

/* DR7 has an enable bit for each watchpoint at 2 * i, and from 16 + 4 * i two bits for its kind and two for its size.
 */
debug_registers watch_wanted_registers(void)
{
    enum { ON_WRITE = 1 };
    static const uint64_t size_codes[1 << SIZE_BITS] = {[1] = 0, [2] = 1, [4] = 3, [8] = 2};
    debug_registers registers = {0};
    for (size_t i = 0; i < OS_WATCHPOINTS; i++) {
        uint64_t point = atomic_load(&wanted[i]);
        if (point != 0) {
            uint64_t condition = ON_WRITE | size_codes[point % (1 << SIZE_BITS)] << 2;
            registers.addresses[i] = point >> SIZE_BITS;
            registers.control |= UINT64_C(1) << (2 * i) | condition << (16 + 4 * i);
        }
    }
    return registers;
}

/* The processor may also flag a watchpoint that is not enabled. */
bool watch_decode_hit(os_watch_hit *hit, const debug_registers *registers, uint64_t status)
{
    bool is_hit = false;
    for (size_t i = 0; i < OS_WATCHPOINTS; i++) {
        bool is_touched = (status >> i & 1) && (registers->control >> (2 * i) & 1);
        hit->addresses[i] = is_touched ? (uintptr_t)registers->addresses[i] : 0;
        is_hit |= is_touched;
    }
    return is_hit;
}
