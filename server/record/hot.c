/* The one part of the hot path that is not inline. */
#include "record/hot.h"

uint8_t *hot_pack_long_string(recorder *thread, uint8_t *at, const char *rest)
{
    const uint8_t *end = thread->start + JOURNAL_CHUNK_BYTES - HOT_ARGUMENT_BYTES;
    size_t room = at < end ? (size_t)(end - at) : 0;
    size_t size = strnlen(rest, room);
    if (size == room) {
        return NULL;
    }
    memcpy(at, rest, size);
    at[size] = '\0';
    return at + size + 1;
}
