/* Reduces a stack to the frames that tell one fault from another. */
#include "storage/features/playtests/stack_signature.h"

#include "storage/base/text.h"
#include "storage/features/stacks/stack_queries.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    SIGNATURE_DEPTH = 8,
    MAX_TEXT_FRAMES = 128,
    MIN_LOOP_SAMPLES = 20,
    /* Were it all samples, one that met a loop between its long calls would change the signature. */
    LOOP_PERCENT = 90,
};

/* clang-format off */
/* The starts of the names of the C and C++ runtimes, and of Porthole itself, in lower case. */
static const char *const runtime_modules[] = {
    "libc.so", "libc-", "libm.so", "libpthread", "ld-linux", "ld-musl", "linux-vdso", "libstdc++", "libc++", "libgcc_s",
    "libasan", "libtsan", "libubsan", "libsystem_", "libdyld", "ntdll", "kernel32", "kernelbase", "ucrtbase", "msvcrt",
    "msvcp", "vcruntime", "libporthole", "porthole.dll", NULL};
/* A program that is linked statically has these in its own module, like the next list. */
static const char *const ending_functions[] = {
    "abort", "raise", "gsignal", "kill", "pthread_kill", "__pthread_kill", "__pthread_kill_implementation",
    "__pthread_kill_internal", "__assert_fail", "__assert_fail_base", "_assert", "_wassert", "std::terminate",
    "__cxxabiv1::__terminate", "__gnu_cxx::__verbose_terminate_handler", "__cxa_throw", "__cxa_rethrow", NULL};
static const char *const starting_functions[] = {
    "_start", "_start_c", "__libc_start_main", "__libc_start_main_impl", "__libc_start_call_main", "start_thread",
    "clone", "clone3", "__clone", "mainCRTStartup", "__tmainCRTStartup", "__scrt_common_main_seh", "invoke_main", NULL};
/* The system calls a signal's or an exception's handler from one of these. */
static const char *const trampolines[] = {
    "__restore_rt", "__kernel_rt_sigreturn", "_sigtramp", "KiUserExceptionDispatcher", NULL};
/* clang-format on */

cJSON *signature_key(buffer *text)
{
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, hash_bytes(buffer_text(text), text->size));
    return json_text(digits);
}

/* ---- Frames ---- */

/* Reads "NAME (MODULE+ADDRESS)", perhaps with ", N times" after it. `line` is changed. */
static cJSON *frame_of_line(char *line)
{
    cJSON *frame = cJSON_CreateObject();
    char *place = strstr(line, " (");
    char *offset = place != NULL ? strstr(place, "+0x") : NULL;
    if (offset != NULL) {
        json_add(frame, "repeats", json_int(text_ends_with(offset, " times") ? 2 : 1));
        *place = *offset = '\0';
        offset[1 + strcspn(offset + 1, ")")] = '\0';
        json_add(frame, "function", json_text(strcmp(line, "?") != 0 ? line : NULL));
        json_add(frame, "module", json_text(place + strlen(" (")));
        json_add(frame, "address", json_text(offset + 1));
    }
    return frame;
}

/* Returns NULL if the file has no such stack. */
static cJSON *frames_of_stack(db *file, int64_t stack_id)
{
    cJSON *stack = stack_json(file, stack_id);
    cJSON *frames = cJSON_DetachItemFromObjectCaseSensitive(stack, "frames");
    cJSON_Delete(stack);
    return frames;
}

static cJSON *frames_of_text(const char *text)
{
    cJSON *frames = cJSON_CreateArray();
    buffer line = {0};
    for (int count = 0; count < MAX_TEXT_FRAMES && (text = strstr(text, "\n#")) != NULL; count++) {
        text += strlen("\n#");
        text += strspn(text, "0123456789 ");
        buffer_clear(&line);
        buffer_append(&line, text, strcspn(text, "\n"));
        if (*buffer_text(&line) != '\0') {
            json_push(frames, frame_of_line(line.data));
        }
    }
    buffer_free(&line);
    return frames;
}

/* Leaves out the parameters, and what the optimizer adds to a copy of a function, as in "think.part.0". */
static void append_plain_name(buffer *out, const char *name)
{
    static const char *const suffixes[] = {".part.", ".isra.", ".constprop.", ".cold", ".lto_priv.", ".llvm."};
    static const char anonymous[] = "(anonymous namespace)::";
    size_t start = out->size;
    while (*name != '\0') {
        if (strncmp(name, anonymous, strlen(anonymous)) == 0) {
            name += strlen(anonymous);
        } else if (*name == '(' && out->size > start) {
            return;
        } else {
            for (size_t i = 0; *name == '.' && i < COUNT_OF(suffixes); i++) {
                if (strncmp(name, suffixes[i], strlen(suffixes[i])) == 0) {
                    return;
                }
            }
            buffer_append_char(out, *name++);
        }
    }
}

/* Gives each frame the `name` that it is compared by. Without a function, that is its place within its module. */
static void name_frames(cJSON *frames)
{
    buffer name = {0};
    cJSON *frame;
    cJSON_ArrayForEach (frame, frames) {
        const char *function = json_get_text(frame, "function", NULL);
        const char *module = json_get_text(frame, "module", NULL);
        buffer_clear(&name);
        if (function != NULL) {
            append_plain_name(&name, function);
        } else if (module != NULL) {
            buffer_printf(&name, "%s+%s", module, json_get_text(frame, "address", "?"));
        }
        json_add(frame, "name", json_text(buffer_text(&name)));
    }
    buffer_free(&name);
}

static const char *name_of(const cJSON *frame)
{
    return json_get_text(frame, "name", "");
}

static bool is_among(const cJSON *frame, const char *const *names)
{
    const char *name = name_of(frame);
    return text_index(names, strncmp(name, "__GI_", strlen("__GI_")) == 0 ? name + strlen("__GI_") : name) >= 0;
}

/* The standard library's templates and inline functions are compiled into the game's own module. */
static bool is_standard_library(const cJSON *frame)
{
    const char *file = json_get_text(frame, "file", "");
    bool is_in_system_header = strncmp(file, "/usr/include/", strlen("/usr/include/")) == 0;
    return strncmp(name_of(frame), "std::", strlen("std::")) == 0 || strstr(file, "/include/c++/") != NULL ||
           (is_in_system_header && cJSON_IsTrue(json_get(frame, "is_inlined")));
}

/* An address in no module has no name, as it differs from run to run. */
static bool is_games(const cJSON *frame)
{
    const char *module = json_get_text(frame, "module", "");
    for (const char *const *start = runtime_modules; *start != NULL; start++) {
        if (sqlite3_strnicmp(module, *start, (int)strlen(*start)) == 0) {
            return false;
        }
    }
    return *name_of(frame) != '\0' && !is_standard_library(frame) && !is_among(frame, ending_functions) &&
           !is_among(frame, starting_functions) && !is_among(frame, trampolines);
}

/* Returns the game's first frame outside any signal handler, or NULL. A stripped C library does not name its
 * trampoline. So in a stack that ends the process, the game's code counts as a handler where only nameless frames of
 * the system lie between it and more of the game's. A callback, as from qsort, has a named one there. */
static const cJSON *skip_handlers(const cJSON *frames)
{
    const cJSON *first = NULL;
    bool ends_process = false;
    bool has_gap = false;
    bool has_trampoline = false;
    bool has_caller = false;
    const cJSON *frame;
    cJSON_ArrayForEach (frame, frames) {
        if (is_games(frame)) {
            if (first == NULL || has_trampoline || (ends_process && has_gap && !has_caller)) {
                first = frame;
            }
            has_gap = has_trampoline = has_caller = false;
        } else if (is_among(frame, ending_functions)) {
            ends_process |= first == NULL;
        } else {
            has_gap |= json_get_text(frame, "module", NULL) != NULL;
            has_trampoline |= is_among(frame, trampolines);
            has_caller |= json_get_text(frame, "function", NULL) != NULL;
        }
    }
    return first;
}

static bool recurs(const cJSON *frame)
{
    for (const cJSON *later = frame->next; later != NULL; later = later->next) {
        if (strcmp(name_of(later), name_of(frame)) == 0) {
            return true;
        }
    }
    return json_get_int(frame, "repeats", 1) > 1;
}

/* ---- The signature ---- */

typedef struct frame_choice {
    const cJSON *frames[SIGNATURE_DEPTH];
    size_t count;
} frame_choice;

/* Takes each of the game's functions once, so that the depth of a recursion makes no difference. */
static frame_choice choose_frames(const cJSON *first, bool with_inlined, bool only_recurring)
{
    frame_choice chosen = {0};
    for (const cJSON *frame = first; frame != NULL && chosen.count < SIGNATURE_DEPTH; frame = frame->next) {
        bool is_wanted = is_games(frame) && (with_inlined || !cJSON_IsTrue(json_get(frame, "is_inlined"))) &&
                         (!only_recurring || recurs(frame));
        for (size_t i = 0; i < chosen.count && is_wanted; i++) {
            is_wanted = strcmp(name_of(chosen.frames[i]), name_of(frame)) != 0;
        }
        if (is_wanted) {
            chosen.frames[chosen.count++] = frame;
        }
    }
    return chosen;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(name_of(*(const cJSON *const *)a), name_of(*(const cJSON *const *)b));
}

/* A stack overflows at any point of a recursion, so there the functions of the cycle count, in no order. */
static frame_choice choose_for_cause(const cJSON *first, bool with_inlined, const char *cause)
{
    if (text_contains(cause, "stack overflow")) {
        frame_choice cycle = choose_frames(first, with_inlined, true);
        if (cycle.count > 0) {
            qsort((void *)cycle.frames, cycle.count, sizeof(const cJSON *), compare_names);
            return cycle;
        }
    }
    return choose_frames(first, with_inlined, false);
}

static cJSON *key_of(const frame_choice *chosen, const char *cause)
{
    buffer text = {0};
    for (size_t i = 0; i < chosen->count; i++) {
        buffer_append_string(&text, name_of(chosen->frames[i]));
    }
    if (chosen->count == 0) {
        const char *address = strstr(cause, " at 0x");
        buffer_append(&text, cause, address != NULL ? (size_t)(address - cause) : strlen(cause));
    }
    cJSON *key = signature_key(&text);
    buffer_free(&text);
    return key;
}

static cJSON *frames_json(const frame_choice *chosen)
{
    cJSON *frames = cJSON_CreateArray();
    for (size_t i = 0; i < chosen->count; i++) {
        const cJSON *given = chosen->frames[i];
        int64_t line = json_get_int(given, "line", 0);
        cJSON *frame = json_push(frames, cJSON_CreateObject());
        json_add(frame, "function", json_text(name_of(given)));
        json_add(frame, "file", json_text(json_get_text(given, "file", NULL)));
        json_add(frame, "line", json_int_if(line > 0, line));
        json_add(frame, "module", json_text(json_get_text(given, "module", NULL)));
    }
    return frames;
}

static bool names_a_function(const cJSON *frames)
{
    const cJSON *frame;
    cJSON_ArrayForEach (frame, frames) {
        if (json_get_text(frame, "function", NULL) != NULL) {
            return true;
        }
    }
    return false;
}

static cJSON *signature_of(const cJSON *frames, const char *cause)
{
    const cJSON *first = skip_handlers(frames);
    frame_choice all = choose_for_cause(first, true, cause);
    frame_choice not_inlined = choose_for_cause(first, false, cause);

    cJSON *signature = cJSON_CreateObject();
    json_add(signature, "key", key_of(&all, cause));
    json_add(signature, "likeness", key_of(&not_inlined, cause));
    json_add(signature, "is_exact", cJSON_CreateBool(json_get_int(first, "line", 0) > 0));
    json_add(signature, "function", json_text(all.count > 0 ? name_of(all.frames[0]) : NULL));
    json_add(signature, "frames", frames_json(&all));
    return signature;
}

cJSON *stack_signature(db *file, int64_t stack_id, const char *text, const char *cause)
{
    cJSON *frames = frames_of_stack(file, stack_id);
    /* The text has names even where the session ended before the stored stack was looked up. */
    if (frames == NULL || (!names_a_function(frames) && strstr(text, "\n#") != NULL)) {
        cJSON_Delete(frames);
        frames = frames_of_text(text);
    }
    name_frames(frames);
    cJSON *signature = signature_of(frames, cause);
    cJSON_Delete(frames);
    return signature;
}

/* ---- A busy loop ---- */

static int64_t samples_in(const map *totals, const cJSON *frame)
{
    int64_t count = 0;
    map_get(totals, name_of(frame), strlen(name_of(frame)), &count);
    return count;
}

/* Leaves one frame for each of the game's functions, the innermost, and adds `count` to its total. */
static void count_functions(db *file, map *totals, cJSON *frames, int64_t count)
{
    map seen = {0};
    for (cJSON *frame = cJSON_GetArrayItem(frames, 0), *next = NULL; frame != NULL; frame = next) {
        next = frame->next;
        const char *name = name_of(frame);
        if (!is_games(frame) || samples_in(&seen, frame) > 0) {
            cJSON_Delete(cJSON_DetachItemViaPointer(frames, frame));
        } else if (!map_put(&seen, name, strlen(name), 1) ||
                   !map_put(totals, name, strlen(name), samples_in(totals, frame) + count)) {
            fail_out_of_memory(&file->failure);
        }
    }
    map_free(&seen);
}

static void keep_common_frames(cJSON *frames, const map *totals, int64_t sample_count)
{
    for (cJSON *frame = cJSON_GetArrayItem(frames, 0), *next = NULL; frame != NULL; frame = next) {
        next = frame->next;
        if (samples_in(totals, frame) * 100 < sample_count * LOOP_PERCENT) {
            cJSON_Delete(cJSON_DetachItemViaPointer(frames, frame));
        }
    }
}

cJSON *loop_signature(db *file, const cJSON *samples)
{
    cJSON *stacks = cJSON_CreateArray();
    map totals = {0};
    int64_t sample_count = 0;
    const cJSON *sample;
    cJSON_ArrayForEach (sample, samples) {
        int64_t count = json_get_int(sample, "count", 0);
        cJSON *frames = json_push(stacks, frames_of_stack(file, json_get_int(sample, "stack_id", 0)));
        name_frames(frames);
        count_functions(file, &totals, frames, count);
        sample_count += count;
    }
    const cJSON *fullest = NULL;
    cJSON *frames;
    cJSON_ArrayForEach (frames, stacks) {
        keep_common_frames(frames, &totals, sample_count);
        if (cJSON_GetArraySize(frames) > cJSON_GetArraySize(fullest)) {
            fullest = frames;
        }
    }
    cJSON *signature = sample_count >= MIN_LOOP_SAMPLES && fullest != NULL ? signature_of(fullest, "") : NULL;
    map_free(&totals);
    cJSON_Delete(stacks);
    return signature;
}
