/* A fixed buffer of lines, shared by all threads. */
#include "record/logs/overflow.h"

#include "journal/format.h"

enum { OVERFLOW_BYTES = 1 << 20, LOCK_TRIES = 1000 };

static os_mutex lock = OS_MUTEX_INIT;
static char waiting[OVERFLOW_BYTES];
static size_t waiting_size; /* past OVERFLOW_BYTES while a line that does not fit is being put */
/* These publish nothing. */
static atomic_bool takes_lines;
static _Atomic uint64_t lost;

static void put(void *unused, const void *data, size_t size)
{
    (void)unused;
    if (size > 0 && waiting_size + size <= OVERFLOW_BYTES) {
        memcpy(waiting + waiting_size, data, size);
    }
    waiting_size += size;
}

static bool put_line(const record_head *head, const log_head *extras, const char *format, va_list arguments)
{
    size_t start = waiting_size;
    waiting_size += sizeof(overflow_line);
    const char *const strings[] = {extras->before, extras->after, format};
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        put(NULL, strings[i], strlen(strings[i]) + 1);
    }
    format_pack(format, arguments, put, NULL);
    if (waiting_size > OVERFLOW_BYTES) {
        waiting_size = start;
        return false;
    }
    overflow_line line = {.header = {.size = (uint32_t)(waiting_size - start - sizeof line),
                                     .flags = record_flags(head->where, head->severity),
                                     .world = world_id(head->where.world),
                                     .object = head->where.object,
                                     .stamp = os_counter()},
                          .prefix = extras->prefix,
                          .error = extras->error,
                          .thread = recorder_current != NULL ? recorder_current->thread : 0};
    memcpy(waiting + start, &line, sizeof line);
    return true;
}

void log_overflow_printf(const record_head *head, const log_head *extras, const char *format, va_list arguments)
{
    bool is_kept = false;
    for (int i = 0; i < LOCK_TRIES && atomic_load_explicit(&takes_lines, memory_order_relaxed); i++) {
        if (os_try_lock(&lock)) {
            is_kept = put_line(head, extras, format, arguments);
            os_unlock(&lock);
            break;
        }
    }
    if (!is_kept && record_is_running()) {
        atomic_fetch_add_explicit(&lost, 1, memory_order_relaxed);
    }
}

void log_overflow_set_open(bool is_open)
{
    atomic_store_explicit(&takes_lines, is_open, memory_order_relaxed);
}

uint64_t log_overflow_take(buffer *lines)
{
    os_lock(&lock);
    buffer_append(lines, waiting, waiting_size);
    waiting_size = 0;
    os_unlock(&lock);
    return atomic_exchange_explicit(&lost, 0, memory_order_relaxed);
}
