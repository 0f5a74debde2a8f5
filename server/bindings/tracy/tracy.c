/* Turns Tracy's zones, frames, plots and messages into Porthole's. */
#define PH_TRACY_DEFINES_IGNORED_
#include <porthole/implicit.h>
#include <tracy/TracyC.h>

#include <stdatomic.h>
#include <string.h>

_Static_assert(PH_TRACY_ZONES_ == PH_SWITCH_PROFILE, "the headers test the right switch");

enum { ID_COUNT = 1 << 16, KEPT_BYTES = 256, RGB_MASK = 0xFFFFFF };

void ___tracy_set_thread_name(const char *name)
{
    ph_thread_name(name);
}

/* ---- Zones ---- */

/* Gives a text its terminator. `room` holds a byte more than Porthole keeps, so that it can cut between characters. */
static const char *terminate(char room[KEPT_BYTES + 1], const char *text, size_t size)
{
    if (text == NULL) {
        return NULL;
    }
    size = size < KEPT_BYTES ? size : KEPT_BYTES;
    memcpy(room, text, size);
    room[size] = '\0';
    return room;
}

uint64_t ___tracy_alloc_srcloc_name(uint32_t line, const char *file, size_t file_size, const char *function,
                                    size_t function_size, const char *name, size_t name_size, uint32_t color)
{
    char file_room[KEPT_BYTES + 1];
    char function_room[KEPT_BYTES + 1];
    if (file != NULL && file_size > KEPT_BYTES) {
        file += file_size - KEPT_BYTES; /* A path's end says most. */
    }
    return ph_zone_intern_text(name, name_size, terminate(function_room, function, function_size),
                               terminate(file_room, file, file_size), (int32_t)line, color & RGB_MASK);
}

uint64_t ___tracy_alloc_srcloc(uint32_t line, const char *file, size_t file_size, const char *function,
                               size_t function_size, uint32_t color)
{
    return ___tracy_alloc_srcloc_name(line, file, file_size, function, function_size, NULL, 0, color);
}

static bool is_recording_zones(void)
{
    return PH_ON_(PH_SWITCH_PROFILE) || (___tracy_connected() && PH_ON_(PH_SWITCH_PROFILE));
}

static TracyCZoneCtx begin(ph_zone_id id)
{
    ph_zone zone = ph_zone_begin_inline_(id);
    return (TracyCZoneCtx){zone, zone != 0};
}

TracyCZoneCtx ___tracy_emit_zone_begin_alloc(uint64_t location, int32_t active)
{
    return active && is_recording_zones() ? begin((ph_zone_id)location) : ph_tracy_no_zone_();
}

/* The location is looked up by what it says. Its address is no key, as an unloaded plugin's may be used again. */
TracyCZoneCtx ___tracy_emit_zone_begin(ph_tracy_location_ location, int32_t active)
{
    if (!active || location == NULL || !is_recording_zones()) {
        return ph_tracy_no_zone_();
    }
    size_t name_size = location->name != NULL ? strlen(location->name) : 0;
    return begin(ph_zone_intern_text(location->name, name_size, location->function, location->file,
                                     (int32_t)location->line, location->color & RGB_MASK));
}

TracyCZoneCtx ___tracy_emit_zone_begin_callstack(ph_tracy_location_ location, int32_t depth, int32_t active)
{
    (void)depth;
    return ___tracy_emit_zone_begin(location, active);
}

TracyCZoneCtx ___tracy_emit_zone_begin_alloc_callstack(uint64_t location, int32_t depth, int32_t active)
{
    (void)depth;
    return ___tracy_emit_zone_begin_alloc(location, active);
}

void ___tracy_emit_zone_end(TracyCZoneCtx zone)
{
    ph_zone_end_inline_(zone.id);
}

void ___tracy_emit_zone_text(TracyCZoneCtx zone, const char *text, size_t size)
{
    ph_zone_text(zone.id, text, size);
}

void ___tracy_emit_zone_name(TracyCZoneCtx zone, const char *text, size_t size)
{
    ph_zone_rename(zone.id, text, size);
}

void ___tracy_emit_zone_color(TracyCZoneCtx zone, uint32_t color)
{
    ph_zone_color(zone.id, color & RGB_MASK);
}

/* A zone's number is a double, which would round a large id or hash. */
void ___tracy_emit_zone_value(TracyCZoneCtx zone, uint64_t value)
{
    if (value <= UINT64_C(1) << 53) {
        ph_zone_number(zone.id, (double)value);
    } else {
        ph_zone_printf(zone.id, "%llu", (unsigned long long)value);
    }
}

/* ---- Frames ---- */

/* A name's place in these is its ph_zone_id, and 0 is that of the unnamed frames. Only pages in use take memory. */
static atomic_bool is_ticking[ID_COUNT]; /* Clearing it hands the world to the next thread that sets it. */
static _Atomic ph_span open_frames[ID_COUNT];

/* Any thread may mark a frame, but only one at a time may tick a world. Marks that overlap count as one. */
void ___tracy_emit_frame_mark(const char *name)
{
    if (!___tracy_connected()) {
        return;
    }
    atomic_bool *turn = &is_ticking[name != NULL ? ph_zone_intern(name) : 0];
    if (!atomic_exchange(turn, true)) {
        ph_tick(name != NULL ? ph_world_named_(name) : PH_DEFAULT_WORLD);
        atomic_store(turn, false);
    }
}

/* A discontinuous frame is a span, because it may end on another thread. */
void ___tracy_emit_frame_mark_start(const char *name)
{
    if (name != NULL && ___tracy_connected()) {
        ph_site site = {.source = "Frames", .category = name};
        ph_span span = ph_span_begin_text(&site, ph_in(PH_DEFAULT_WORLD), name, strlen(name));
        ph_span unended = atomic_exchange(&open_frames[ph_zone_intern(name)], span);
        if (unended != 0) {
            ph_span_end(unended, PH_WARNING, "This frame was started again before it had ended");
        }
    }
}

void ___tracy_emit_frame_mark_end(const char *name)
{
    if (name != NULL) {
        ph_span_close(atomic_exchange(&open_frames[ph_zone_intern(name)], 0));
    }
}

/* ---- Plots ---- */

void ___tracy_emit_plot(const char *name, double value)
{
    if (___tracy_connected()) {
        ph_plot(PH_DEFAULT_WORLD, name, value);
    }
}

void ___tracy_emit_plot_float(const char *name, float value)
{
    ___tracy_emit_plot(name, value);
}

void ___tracy_emit_plot_int(const char *name, int64_t value)
{
    ___tracy_emit_plot(name, (double)value);
}

/* ---- Messages, which lose their colour and their depth of stack ---- */

static ph_severity severity_of(int8_t severity)
{
    if (severity >= TracyMessageSeverityError) {
        return PH_ERROR;
    }
    return severity == TracyMessageSeverityWarning ? PH_WARNING : PH_INFO;
}

void ___tracy_emit_logString(int8_t severity, int32_t color, int32_t depth, size_t size, const char *text)
{
    (void)color;
    (void)depth;
    if (text != NULL && ___tracy_connected()) {
        ph_log_text(NULL, ph_in(PH_DEFAULT_WORLD), PH_CHANNEL_GAME, severity_of(severity), text, size);
    }
}

void ___tracy_emit_logStringL(int8_t severity, int32_t color, int32_t depth, const char *text)
{
    ___tracy_emit_logString(severity, color, depth, text != NULL ? strlen(text) : 0, text);
}

void ___tracy_emit_messageC(const char *text, size_t size, uint32_t color, int32_t depth)
{
    ___tracy_emit_logString(TracyMessageSeverityInfo, (int32_t)color, depth, size, text);
}

void ___tracy_emit_messageLC(const char *text, uint32_t color, int32_t depth)
{
    ___tracy_emit_logStringL(TracyMessageSeverityInfo, (int32_t)color, depth, text);
}

void ___tracy_emit_message(const char *text, size_t size, int32_t depth)
{
    ___tracy_emit_messageC(text, size, 0, depth);
}

void ___tracy_emit_messageL(const char *text, int32_t depth)
{
    ___tracy_emit_messageLC(text, 0, depth);
}

void ___tracy_emit_message_appinfo(const char *text, size_t size)
{
    if (text != NULL && ___tracy_connected()) {
        ph_log_channel channel = ph_log_channel_add(&(ph_log_channel_desc){.name = "App info", .short_id = "APP"});
        ph_log_text(NULL, ph_in(PH_DEFAULT_WORLD), channel, PH_INFO, text, size);
    }
}
