/* The calls that log a line: plain, indented, with an errno value or a stack, and from a soft assertion. */
#include "server/features/logs/log_lines.h"

#include "server/core/hot.h"
#include "server/core/problems.h"
#include "server/features/logs/log_channels.h"
#include "server/features/logs/log_overflow.h"
#include "server/features/stacks/error_stacks.h"
#include "server/os/stack.h"
#include "storage/base/map.h"
#include "storage/base/text.h"
#include "storage/features/logs/log_records.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MAX_INDENT = 32, /* Deeper levels are counted, but not shown. */
    ENSURE_SLOTS = 8192,
    AFFIX_BYTES = 1024,
};

static OS_THREAD_LOCAL uint32_t depth; /* How many ph_log_push calls are open on this thread. */
static OS_THREAD_LOCAL uint8_t indent; /* `depth`, limited to MAX_INDENT. */
/* A set of hashes of the soft assertions that have failed. They order no other memory. */
static _Atomic uint64_t failed_sites[ENSURE_SLOTS];

void log_lines_reset(void)
{
    for (size_t i = 0; i < ENSURE_SLOTS; i++) {
        if (atomic_load_explicit(&failed_sites[i], memory_order_relaxed) != 0) {
            atomic_store_explicit(&failed_sites[i], 0, memory_order_relaxed);
        }
    }
}

static void set_depth(uint32_t levels)
{
    depth = levels;
    indent = (uint8_t)(levels < MAX_INDENT ? levels : MAX_INDENT);
}

void ph_log_push(void)
{
    set_depth(depth + 1);
}

void ph_log_pop(void)
{
    if (depth == 0) {
        record_misuse("ph_log_pop was called with no ph_log_push before it on this thread");
    } else {
        set_depth(depth - 1);
    }
}

static OS_ALWAYS_INLINE uint16_t timeline_flag(bool is_wanted)
{
    return is_wanted && PH_ON_(PH_SWITCH_TIMELINE) ? LOG_IS_ON_TIMELINE : 0;
}

/* A line on its way through the general path. */
typedef struct draft {
    record_head head;
    log_head extras;
    record_part parts[3];
    size_t part_count;
} draft;

/* Starts a line. A wrong channel or world gives a warning, and the line goes to the default one instead. */
static void begin_draft(draft *line, ph_ref where, ph_log_channel channel, ph_severity severity)
{
    if (!log_channel_exists(channel)) {
        if (channel != 0) {
            record_misuse("A line was logged to channel %u, which does not exist", channel);
        }
        channel = PH_CHANNEL_GAME;
    }
    if (world_slot_or_warn(where.world, "A log call") == NULL) {
        where = ph_in(PH_DEFAULT_WORLD);
    }
    *line = (draft){
        .head = {.kind = RECORD_LOG, .priority = PRIORITY_NORMAL, .where = where, .severity = severity},
        .extras = {.prefix = {.channel = (uint8_t)channel, .indent = indent, .flags = timeline_flag(where.has_object)},
                   .before = "",
                   .after = ""},
        .part_count = 1};
    line->parts[0] = RECORD_VALUE(line->extras.prefix);
}

/* Adds plain text before and after the formatted text. */
static void add_affixes(draft *line, const char *before, const char *after)
{
    line->extras.prefix.flags |= LOG_HAS_AFFIXES;
    line->extras.before = before;
    line->extras.after = after;
    line->parts[line->part_count++] = record_string(before);
    line->parts[line->part_count++] = record_string(after);
}

/* A line that finds no room in the journal goes to the overflow. Logging leaves errno as it was. Returns whether
 * the line is in the journal. */
static bool record_draft(draft *line, ph_site *site, const char *format, va_list arguments)
{
    int error = errno;
    bool is_recorded = record_printf(&line->head, line->parts, line->part_count, site, format, arguments);
    if (!is_recorded) {
        log_overflow_printf(&line->head, &line->extras, text_or(format, ""), arguments);
    }
    errno = error;
    return is_recorded;
}

void ph_log_v(ph_site *site, ph_ref object, ph_log_channel channel, ph_severity severity, const char *format,
              va_list arguments)
{
    if (PH_ON_(PH_RUNNING_)) {
        draft line;
        begin_draft(&line, object, channel, severity);
        record_draft(&line, site, format, arguments);
    }
}

void ph_log_at(ph_site *site, ph_ref object, ph_log_channel channel, ph_severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ph_log_v(site, object, channel, severity, format, arguments);
    va_end(arguments);
}

static OS_NEVER_INLINE void log_words_generally(ph_site *site, const uint64_t *words, ph_ref object,
                                                ph_log_channel channel, ph_severity severity)
{
    int error = errno;
    if (recorder_renew()) {
        ph_log_words_(site, words, object, channel, severity);
    } else {
        draft line;
        begin_draft(&line, object, channel, severity);
        if (!record_words(&line.head, line.parts, line.part_count, site, words)) {
            log_overflow_words(&line.head, &line.extras, site, words);
        }
    }
    errno = error;
}

OS_NONNULL(1)
void ph_log_words_(ph_site *site, const uint64_t *words, ph_ref object, ph_log_channel channel, ph_severity severity)
{
    log_prefix prefix = {(uint8_t)channel, indent, timeline_flag(object.has_object)};
    if (!OS_LIKELY(log_channel_exists(channel) &&
                   hot_words(RECORD_LOG, site, object, severity, &prefix, sizeof prefix, words))) {
        log_words_generally(site, words, object, channel, severity);
    }
}

void ph_log(ph_log_channel channel, ph_severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ph_log_v(NULL, ph_in(PH_DEFAULT_WORLD), channel, severity, format, arguments);
    va_end(arguments);
}

static void overflow_text(const draft *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_overflow_printf(&line->head, &line->extras, format, arguments);
    va_end(arguments);
}

void ph_log_text(ph_site *site, ph_ref object, ph_log_channel channel, ph_severity severity, const char *text,
                 size_t length)
{
    if (!PH_ON_(PH_RUNNING_)) {
        return;
    }
    draft line;
    begin_draft(&line, object, channel, severity);
    if (!record_plain_text(&line.head, line.parts, line.part_count, site, text, length)) {
        overflow_text(&line, "%.*s", (int)(length <= TEXT_MAX_BYTES ? length : TEXT_MAX_BYTES + 1), text_or(text, ""));
    }
}

void ph_log_errno_at(ph_site *site, ph_log_channel channel, int error, const char *format, ...)
{
    if (!PH_ON_(PH_RUNNING_)) {
        return;
    }
    draft line;
    begin_draft(&line, ph_in(PH_DEFAULT_WORLD), channel, PH_ERROR);
    line.extras.prefix.flags |= LOG_HAS_ERRNO;
    line.extras.error = error;
    line.parts[line.part_count++] = RECORD_VALUE(line.extras.error);
    va_list arguments;
    va_start(arguments, format);
    record_draft(&line, site, format, arguments);
    va_end(arguments);
}

OS_NEVER_INLINE void ph_log_stack_at(ph_site *site, ph_log_channel channel, ph_severity severity, const char *format,
                                     ...)
{
    if (!PH_ON_(PH_RUNNING_)) {
        return;
    }
    os_text *stack = calloc(1, sizeof *stack);
    if (stack != NULL) {
        os_append_stack(stack, OS_RETURN_ADDRESS());
    }
    draft line;
    begin_draft(&line, ph_in(PH_DEFAULT_WORLD), channel, severity);
    add_affixes(&line, "", stack != NULL ? stack->data : "");
    va_list arguments;
    va_start(arguments, format);
    if (record_draft(&line, site, format, arguments)) {
        error_stacks_attach();
    }
    va_end(arguments);
    free(stack);
}

/* A script has no static variable in which to remember a failure, nor has an expression in standard C. So sites are
 * told apart by a hash of their file, line and condition. */
static bool is_first_failure(const char *file, int line, const char *condition)
{
    uint64_t parts[] = {hash_bytes(file, strlen(file)), (uint64_t)line, hash_bytes(condition, strlen(condition))};
    uint64_t hash = hash_bytes(parts, sizeof parts);
    uint64_t key = hash | 1;
    for (size_t step = 0; step < ENSURE_SLOTS; step++) {
        _Atomic uint64_t *slot = &failed_sites[(hash + step) % ENSURE_SLOTS];
        uint64_t found = atomic_load_explicit(slot, memory_order_relaxed);
        if (found == 0 && atomic_compare_exchange_strong(slot, &found, key)) {
            return true;
        }
        if (found == key) {
            return false;
        }
    }
    return true;
}

bool ph_ensure_failed_at(ph_site *site, ph_ref where, const char *condition, const char *format, ...)
{
    const char *file = site != NULL ? text_or(site->file, "") : "";
    int line_number = site != NULL ? site->line : 0;
    condition = text_or(condition, "");
    if (!PH_ON_(PH_RUNNING_) || !is_first_failure(file, line_number, condition)) {
        return false;
    }
    char before[AFFIX_BYTES];
    char after[AFFIX_BYTES] = "";
    snprintf(before, sizeof before, "Ensure failed%s%.900s%s", *condition != '\0' ? ": " : "", condition,
             *text_or(format, "") != '\0' ? ": " : "");
    if (*file != '\0') {
        snprintf(after, sizeof after, " (%.900s:%d)", os_path_name(file), line_number);
    }
    draft line;
    begin_draft(&line, where, PH_CHANNEL_GAME, PH_ERROR);
    line.extras.prefix.flags |= timeline_flag(line.head.where.world == where.world);
    add_affixes(&line, before, after);
    va_list arguments;
    va_start(arguments, format);
    record_draft(&line, site, format, arguments);
    va_end(arguments);
    return false;
}
