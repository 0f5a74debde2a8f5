/* Starting and ending catches, and keeping the watchpoints on their fields as those appear, move and go.
 *
 * The trace calls `field_moved` with a world's gate held, and that takes the lock. So no call into the trace is made
 * with the lock held. */
#include "server/features/catches/catches.h"

#include "server/core/problems.h"
#include "storage/base/text.h"

#include <inttypes.h>

/* A game that rolls back may come to a frame again, so a catch of one frame lasts this many more. */
enum { ROLLBACK_FRAMES = 30 };

static os_mutex lock = OS_MUTEX_INIT;
static field_catch *armed[OS_WATCHPOINTS];
static uint32_t last_id;
static bool has_ordered_begun;
static atomic_int catch_count; /* It spares ticks the lock, and orders no other memory. */

static bool has_ended(const field_catch *it)
{
    return atomic_load(&it->target.has_ended);
}

/* ---- The watchpoints. The caller holds the lock. ---- */

/* Returns how many the armed catches need. */
static size_t list_watchpoints(os_watchpoint points[OS_WATCHPOINTS])
{
    size_t count = 0;
    for (size_t i = 0; i < OS_WATCHPOINTS; i++) {
        if (armed[i] != NULL && !has_ended(armed[i])) {
            const catch_target *target = &armed[i]->target;
            count += os_watch_cover(target->address, target->size, points + count, OS_WATCHPOINTS - count);
        }
    }
    return count;
}

/* Returns true if it was armed. */
static bool take_off_list(field_catch *it)
{
    bool was_armed = it->is_armed;
    for (size_t i = 0; i < OS_WATCHPOINTS; i++) {
        if (armed[i] == it) {
            armed[i] = NULL;
            targets_remove(&it->target);
        }
    }
    it->is_armed = false;
    return was_armed;
}

static void fail_all(const failure *why)
{
    for (size_t i = 0; i < OS_WATCHPOINTS; i++) {
        field_catch *it = armed[i];
        if (it != NULL) {
            take_off_list(it);
            it->why = *why;
            target_end(&it->target, CATCH_FAILED, why->message);
        }
    }
}

static void set_watchpoints(void)
{
    os_watchpoint points[OS_WATCHPOINTS] = {0};
    list_watchpoints(points);
    failure why = {0};
    if (!os_watch_set(points, catch_handle_hit, &why)) {
        fail_all(&why);
    }
}

static void fail_for_lack_of_watchpoints(failure *why, size_t needed, size_t used)
{
    buffer others = {0};
    for (size_t i = 0; i < OS_WATCHPOINTS; i++) {
        if (armed[i] != NULL && !has_ended(armed[i])) {
            buffer_printf(&others, "%s%.40s", others.size > 0 ? ", " : " for ", armed[i]->wish.field);
        }
    }
    fail_with(why, FAILURE_CONFLICT,
              "the processor has %d watchpoints of up to 8 aligned bytes, this field needs %zu, and %zu are in use%s",
              OS_WATCHPOINTS, needed, used, buffer_text(&others));
    buffer_free(&others);
}

static bool put_on_list(field_catch *it)
{
    os_watchpoint points[OS_WATCHPOINTS];
    size_t used = list_watchpoints(points);
    it->target.address = (uintptr_t)it->place.address;
    it->target.size = it->place.size;
    size_t needed = os_watch_cover(it->target.address, it->target.size, points, 0);
    if (used + needed > OS_WATCHPOINTS) {
        fail_for_lack_of_watchpoints(&it->why, needed, used);
        return false;
    }
    size_t free_at = 0;
    while (armed[free_at] != NULL && !has_ended(armed[free_at])) {
        free_at++;
    }
    if (armed[free_at] != NULL) {
        take_off_list(armed[free_at]);
    }
    it->is_armed = targets_add(&it->target) || fail_out_of_memory(&it->why);
    armed[free_at] = it->is_armed ? it : NULL;
    return it->is_armed;
}

/* ---- One catch. The caller holds the lock. ---- */

static void end(field_catch *it, catch_ending ending)
{
    if (take_off_list(it)) {
        set_watchpoints();
    }
    target_end(&it->target, ending, it->why.message);
}

/* An ordered catch waits in every world that may be meant, and the first that has the field gets it. */
static void begin(field_catch *it)
{
    catch_begin facts = {.id = last_id + 1,
                         .format = it->place.format,
                         .is_pointer = it->place.is_pointer,
                         .is_ordered = it->wish.is_ordered,
                         .has_frame = it->wish.has_frame,
                         .frame = it->wish.frame};
    record_head head = {.kind = RECORD_CATCH_BEGIN, .priority = PRIORITY_VITAL, .where = it->target.where};
    if (it->wish.is_ordered && has_ordered_begun) {
        end(it, CATCH_STOPPED);
    } else if (!RECORD(&head, RECORD_VALUE(facts), record_string(it->wish.field))) {
        fail_with(&it->why, FAILURE_BUSY, "the journal is full");
        end(it, CATCH_FAILED);
    } else {
        it->target.id = ++last_id;
        it->format = it->place.format;
        has_ordered_begun |= it->wish.is_ordered;
    }
}

static int64_t frame_of(const field_catch *it)
{
    return atomic_load_explicit(&world_slot_at(it->target.where.world)->frame, memory_order_relaxed);
}

/* Makes the watchpoints agree with where the field is and which frame it is. */
static void update(field_catch *it)
{
    if (!has_ended(it) && it->target.id == 0 && it->place.address != NULL) {
        begin(it);
    }
    bool is_in_frame = !it->wish.has_frame || frame_of(it) == it->wish.frame;
    bool should_be_armed = !has_ended(it) && it->place.address != NULL && it->place.format == it->format && is_in_frame;
    if (should_be_armed == it->is_armed && (!it->is_armed || it->target.address == (uintptr_t)it->place.address)) {
        return;
    }
    bool has_changed = take_off_list(it);
    if (should_be_armed && put_on_list(it)) {
        has_changed = true;
    } else if (should_be_armed) {
        end(it, CATCH_FAILED);
    }
    if (has_changed) {
        set_watchpoints();
    }
}

/* A field that has gone may be back before the frame ends, as when its object changes chunks. */
static void field_moved(field_follower *follower)
{
    field_catch *it = (field_catch *)follower;
    os_lock(&lock);
    it->place = follower->place;
    if (it->target.id != 0 && it->place.address != NULL && !has_ended(it)) {
        record_head head = {.kind = RECORD_CATCH_MOVED, .priority = PRIORITY_NORMAL, .where = it->target.where};
        RECORD(&head, RECORD_VALUE(it->target.id));
    }
    update(it);
    os_unlock(&lock);
}

static bool is_gone(const field_catch *it)
{
    return it->target.id != 0 && (it->place.address == NULL || it->place.format != it->format);
}

static bool is_live(const field_catch *it)
{
    return it->use == CATCH_FOLLOWING && !has_ended(it);
}

/* ---- A world's catches ---- */

/* Frees the slots of those that have ended. */
static void release_ended(ph_world world)
{
    field_catch *catches = catch_world_of(world)->catches;
    os_lock(&lock);
    for (field_catch *it = catches; it < catches + WORLD_CATCHES; it++) {
        if (it->use != CATCH_FOLLOWING || !has_ended(it)) {
            continue;
        }
        update(it);
        it->use = CATCH_RELEASING;
        os_unlock(&lock);
        field_unfollow(world, &it->follower);
        os_lock(&lock);
        it->use = CATCH_FREE;
        atomic_fetch_sub(&catch_count, 1);
    }
    os_unlock(&lock);
}

/* The caller holds the lock. */
static field_catch *find_live(ph_world world, uint64_t object, const char *field)
{
    field_catch *catches = catch_world_of(world)->catches;
    for (field_catch *it = catches; it < catches + WORLD_CATCHES; it++) {
        if (is_live(it) && it->wish.object == object && strcmp(it->wish.field, field) == 0) {
            return it;
        }
    }
    return NULL;
}

/* The caller holds the lock. Until the catch is followed, no other thread may end it. */
static field_catch *take_slot(ph_world world, const catch_wish *wish)
{
    field_catch *catches = catch_world_of(world)->catches;
    for (field_catch *it = catches; it < catches + WORLD_CATCHES; it++) {
        if (it->use == CATCH_FREE) {
            ph_ref where = wish->object == TRACE_GLOBAL_OBJECT ? ph_in(world) : ph_obj(world, wish->object);
            *it = (field_catch){.follower = {.object = wish->object, .field = it->wish.field, .moved = field_moved},
                                .wish = *wish,
                                .target = {.where = where, .is_ordered = wish->is_ordered},
                                .use = CATCH_STARTING};
            atomic_fetch_add(&catch_count, 1);
            return it;
        }
    }
    return NULL;
}

static void fail_as_untracked(failure *why, const catch_wish *wish)
{
    if (wish->object == TRACE_GLOBAL_OBJECT) {
        fail_with(why, FAILURE_NOT_FOUND, "this world tracks no global \"%s\"", wish->field);
    } else {
        fail_with(why, FAILURE_NOT_FOUND,
                  "no layout or column tracks \"%s\" of object %" PRIu64 " now, so its address is unknown", wish->field,
                  wish->object);
    }
}

uint32_t catch_start(ph_world world, const catch_wish *wish, failure *why)
{
    release_ended(world);
    os_lock(&lock);
    const field_catch *equal = find_live(world, wish->object, wish->field);
    uint32_t id = equal != NULL ? equal->target.id : 0;
    field_catch *it = id == 0 ? take_slot(world, wish) : NULL;
    if (id == 0 && it == NULL) {
        fail_for_lack_of_watchpoints(why, 1, OS_WATCHPOINTS);
    }
    os_unlock(&lock);
    if (it == NULL) {
        return id;
    }
    bool is_open = field_follow(world, &it->follower);
    os_lock(&lock);
    it->use = CATCH_FOLLOWING;
    if (!is_open) {
        fail_with(why, FAILURE_CONFLICT, "the world is not open");
    } else if (has_failed(&it->why)) {
        fail_as(why, &it->why);
    } else if (it->target.id == 0 && !wish->is_ordered) {
        fail_as_untracked(why, wish);
    }
    if (has_failed(why)) {
        end(it, CATCH_FAILED);
    } else {
        id = it->target.id;
    }
    os_unlock(&lock);
    release_ended(world);
    return id;
}

bool catch_stop(ph_world world, uint32_t id)
{
    bool is_found = false;
    field_catch *catches = catch_world_of(world)->catches;
    os_lock(&lock);
    for (field_catch *it = catches; it < catches + WORLD_CATCHES; it++) {
        if (is_live(it) && it->target.id == id && id != 0) {
            end(it, CATCH_STOPPED);
            is_found = true;
        }
    }
    os_unlock(&lock);
    release_ended(world);
    return is_found;
}

void catches_follow_frame(ph_world world)
{
    if (atomic_load_explicit(&catch_count, memory_order_relaxed) == 0) {
        return;
    }
    field_catch *catches = catch_world_of(world)->catches;
    os_lock(&lock);
    bool is_any_armed = false;
    for (field_catch *it = catches; it < catches + WORLD_CATCHES; it++) {
        if (!is_live(it)) {
            continue;
        }
        if (it->wish.has_frame && frame_of(it) > it->wish.frame + ROLLBACK_FRAMES) {
            end(it, CATCH_FRAME_PASSED);
        } else if (is_gone(it) && (!it->wish.has_frame || frame_of(it) > it->wish.frame)) {
            end(it, CATCH_UNTRACKED);
        } else {
            update(it);
        }
        is_any_armed |= it->is_armed;
    }
    failure why = {0};
    if (is_any_armed && !os_watch_maintain(&why)) {
        fail_all(&why);
    }
    os_unlock(&lock);
    targets_forget_code();
    release_ended(world);
}

void catches_end_all(ph_world world)
{
    field_catch *catches = catch_world_of(world)->catches;
    os_lock(&lock);
    for (field_catch *it = catches; it < catches + WORLD_CATCHES; it++) {
        if (is_live(it)) {
            end(it, is_gone(it) ? CATCH_UNTRACKED : CATCH_WORLD_ENDED);
        }
    }
    os_unlock(&lock);
    release_ended(world);
}

void catches_reset(void)
{
    os_mutex_init(&lock);
    memset((void *)armed, 0, sizeof armed);
    last_id = 0;
    has_ordered_begun = false;
    atomic_store(&catch_count, 0);
    targets_reset();
}

/* ---- The public calls ---- */

static uint64_t traced_id(ph_ref object)
{
    return object.has_object ? object.object : TRACE_GLOBAL_OBJECT;
}

ph_status ph_catch(ph_ref object, const char *field)
{
    if (!record_is_running()) {
        return status_not_started(__func__);
    }
    catch_wish wish = {.object = traced_id(object)};
    snprintf(wish.field, sizeof wish.field, "%s", text_or(field, ""));
    failure why = {0};
    if (world_slot_of(object.world) == NULL) {
        return status_with(FAILURE_INVALID, "ph_catch: the world is not open");
    }
    catch_start(object.world, &wish, &why);
    return has_failed(&why) ? status_with(why.kind, "ph_catch: %s", why.message) : PH_OK;
}

void ph_uncatch(ph_ref object, const char *field)
{
    if (world_slot_or_warn(object.world, __func__) == NULL) {
        return;
    }
    os_lock(&lock);
    const field_catch *found = find_live(object.world, traced_id(object), text_or(field, ""));
    uint32_t id = found != NULL ? found->target.id : 0;
    os_unlock(&lock);
    catch_stop(object.world, id);
}
