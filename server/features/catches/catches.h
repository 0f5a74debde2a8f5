/* What the files of the catch feature share. A catch has the processor's watchpoints on one tracked field.
 *
 * catches.c keeps the watchpoints where the fields are, on the game's threads and under one lock. catch_hits.c records
 * each write while the writing thread waits, and takes no lock at all. */
#ifndef CATCHES_CATCHES_H
#define CATCHES_CATCHES_H

#include "server/features/trace/field_places.h"
#include "server/os/watchpoints.h"
#include "storage/features/catches/catch_records.h"

/* What is to be caught. */
typedef struct catch_wish {
    uint64_t object; /* TRACE_GLOBAL_OBJECT for a global. */
    char field[TRACE_MAX_NAME_BYTES + 1];
    bool has_frame;
    int64_t frame;
    /* `porthole catch` has asked, which waits for the field to be tracked, and for which frames may be slow. */
    bool is_ordered;
} catch_wish;

/* The part of a catch that its hits use. It changes only while it is out of the list of targets. */
typedef struct catch_target {
    ph_ref where;
    uint32_t id;
    uintptr_t address;
    size_t size;
    bool is_ordered;
    /* These belong to the handler while it is in the list. */
    uint8_t value[CATCH_VALUE_BYTES];
    uint32_t writes;
    int64_t frame; /* That of the latest write. */
    uint32_t writes_in_frame;
    int64_t budget_ns;     /* When the writes so far would have been made, at the rate that is allowed. */
    atomic_bool has_ended; /* Whoever sets it records the end. */
} catch_target;

typedef struct field_catch {
    field_follower follower;
    catch_wish wish;
    field_place place; /* A copy of the follower's, which only the trace's gate guards. */
    value_format format;
    catch_target target;
    enum { CATCH_FREE, CATCH_STARTING, CATCH_FOLLOWING, CATCH_RELEASING } use;
    bool is_armed;
    failure why; /* Why it could not be armed. */
} field_catch;

/* One more than can be armed, so that the refusal can say what is in the way. */
enum { WORLD_CATCHES = OS_WATCHPOINTS + 1 };

typedef struct catch_world {
    _Alignas(8) field_catch catches[WORLD_CATCHES];
} catch_world;

DECLARE_WORLD_STATE(catch_world)

/* ---- catches.c. These wait for the world's gate, so they are for the game's threads. ---- */

/* Returns the catch's id, which is that of an equal one if there is one. Returns 0 on failure, and for an ordered catch
 * whose field is not tracked yet. */
uint32_t catch_start(ph_world world, const catch_wish *wish, failure *why);
/* Ends the world's catch with this id, and returns false if it has none. */
bool catch_stop(ph_world world, uint32_t id);
/* Arms and ends the world's catches as its present frame demands. */
void catches_follow_frame(ph_world world);
void catches_end_all(ph_world world);
/* Forgets the last session's catches. In the child of a fork it must be the first call. */
void catches_reset(void);

/* ---- catch_hits.c. Only one thread at a time may change the list. ---- */

os_watch_handler catch_handle_hit;

/* Returns false if memory runs out. */
bool targets_add(catch_target *target);
/* Returns once no hit is using it. */
void targets_remove(const catch_target *target);
/* Records a catch's end, unless it has ended already. */
void target_end(catch_target *target, catch_ending ending, const char *note);
/* A library may have been unloaded, so the next hit walks its stack afresh. */
void targets_forget_code(void);
void targets_reset(void);

#endif
