/* Growing an array of any type. */
#include "base/array.h"

#include <stdint.h>
#include <string.h>

bool array_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size)
{
    if (wanted > SIZE_MAX / 4 / item_size) {
        return false;
    }
    size_t grown = wanted > *capacity * 2 ? wanted + 7 : *capacity * 2;
    char *items;
    memcpy(&items, items_pointer, sizeof items);
    items = realloc(items, grown * item_size);
    if (items == NULL) {
        return false;
    }
    memset(items + *capacity * item_size, 0, (grown - *capacity) * item_size);
    memcpy(items_pointer, &items, sizeof items);
    *capacity = grown;
    return true;
}
