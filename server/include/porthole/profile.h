/* Zones, which say where a frame's time goes. This is part of porthole.h.
 *
 * A zone is a named scope on one thread. Zones nest, and are cheap enough to have a hundred thousand in a frame:
 *
 *   void update(Monster *monster)
 *   {
 *       PH_ZONE("update");
 *       PH_ZONE_OBJECT(ph_obj(PH_DEFAULT_WORLD, monster->id));
 *       ...
 *   }
 *
 * Zones have a part of the journal to themselves, so they never push out other records. When that part is full they are
 * dropped and counted, even under PH_WAIT. For something that ends on another thread or out of order, use a span. */
#ifndef PORTHOLE_PROFILE_H
#define PORTHOLE_PROFILE_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Macros -------------------------------------------------------------------------------------------------- */

/* Each of these records a zone until the end of the enclosing scope. They need C++, or C with GCC or Clang. */

/* `name` must be a string literal. */
#define PH_ZONE(name) PH_ZONE_AT_(PH_JOIN_(ph_zone_site_, __COUNTER__), "" name, 0)
/* `color` is a constant ph_color, for every zone of this call site. */
#define PH_ZONE_COLORED(name, color) PH_ZONE_AT_(PH_JOIN_(ph_zone_site_, __COUNTER__), "" name, color)
/* The zone is named after the enclosing function. */
#define PH_ZONE_FUNCTION() PH_ZONE_AT_(PH_JOIN_(ph_zone_site_, __COUNTER__), NULL, 0)
/* The zone has a name that is known only at run time, as a ph_zone_id. */
#define PH_ZONE_ID(id) PH_SCOPED_(zone, PH_ON_(PH_SWITCH_PROFILE) ? ph_zone_begin_inline_(id) : 0)

/* This pair works in any C. PH_ZONE_END ends the thread's innermost zone. `name` must be a string literal. */
#define PH_ZONE_BEGIN(name)                                                     \
    do {                                                                        \
        if (PH_ON_(PH_RUNNING_)) {                                              \
            static ph_zone_site ph_zone_site_ = PH_ZONE_SITE_INIT_("" name, 0); \
            ph_zone_push_inline_(ph_zone_id_inline_(&ph_zone_site_));           \
        }                                                                       \
    } while (0)
#define PH_ZONE_END() (PH_ON_(PH_RUNNING_) ? ph_zone_pop_inline_() : (void)0)

/* These give the thread's innermost zone a printf text, a number, an object from ph_obj, or a ph_color. A second
 * text is added to the first, and a second of any other kind replaces the first. */
#define PH_ZONE_TEXT(...) PH_IF_ZONES_(ph_zone_printf(PH_ZONE_INNERMOST, __VA_ARGS__))
#define PH_ZONE_NUMBER(...) PH_IF_ZONES_(ph_zone_number(PH_ZONE_INNERMOST, (double)(__VA_ARGS__)))
#define PH_ZONE_OBJECT(...) PH_IF_ZONES_(ph_zone_object(PH_ZONE_INNERMOST, __VA_ARGS__))
#define PH_ZONE_COLOR(...) PH_IF_ZONES_(ph_zone_color(PH_ZONE_INNERMOST, __VA_ARGS__))

/* Names the calling thread. It may come before ph_start, and lasts through ph_stop. A name is cut at 63 bytes. */
PH_API void ph_thread_name(const char *name);

/* ---- Names --------------------------------------------------------------------------------------------------- */

/* Stands for a zone's name and call site. It lasts as long as the process: it may be made before ph_start, and stays
 * good after ph_stop, and after the code that made it is unloaded. It is below 65,536, and 0 records nothing. */
typedef uint32_t ph_zone_id;

/* A call site of zones. The macros make their own. */
typedef struct ph_zone_site {
    const char *name;     /* NULL names the zone after its function. */
    const char *function; /* This and `file` may be NULL. */
    const char *file;
    int32_t line;
    ph_color color;     /* 0 leaves the colour to the dashboard. */
    uint32_t cache_id_; /* Set it to 0. */
} ph_zone_site;

/* Each of these returns the same id for the same arguments, and copies the strings the first time. A name is cut at 255
 * bytes. A process has room for 32,000 names from the first two, and 60,000 in all. Further ones share one id, and
 * give a warning. So put what varies without end, such as an entity's number, in a zone's text. */
PH_API ph_zone_id ph_zone_intern(const char *name);
/* This takes the name with its length, and the other members of a ph_zone_site. */
PH_API ph_zone_id ph_zone_intern_text(const char *name, size_t length, const char *function, const char *file,
                                      int32_t line, ph_color color);
/* This reads the site once, and keeps the id in it. */
PH_API ph_zone_id ph_zone_intern_at(ph_zone_site *site);

/* ---- The functions behind the macros ------------------------------------------------------------------------- */

/* A zone that has begun. It is 0 where the zone is not recorded, and the calls below ignore 0. */
typedef uint32_t ph_zone;
#define PH_ZONE_INNERMOST 0xFFFF0000u /* For all but ph_zone_end, this stands for the thread's innermost zone. */

/* End a zone on the thread that began it. Zones inside it that are still open, as after a longjmp, end with it and give
 * a warning. On another thread, as when a fiber has moved, ph_zone_end only gives a warning. */
PH_API ph_zone ph_zone_begin(ph_zone_id id);
PH_API void ph_zone_end(ph_zone zone);
/* This pair needs no handle, and so cannot tell which zone's end is missing. */
PH_API void ph_zone_push(ph_zone_id id);
PH_API void ph_zone_pop(void);

/* Each of these adds to a zone, which must be the calling thread's innermost. A zone's text is cut at 512 bytes. */
PH_API void ph_zone_printf(ph_zone zone, const char *format, ...) PH_PRINTF_(2);
PH_API void ph_zone_text(ph_zone zone, const char *text, size_t length);
PH_API void ph_zone_number(ph_zone zone, double number);
PH_API void ph_zone_object(ph_zone zone, ph_ref object);
PH_API void ph_zone_color(ph_zone zone, ph_color color);
/* Gives this one zone another name, which is interned. If there is no room for it, it becomes the zone's text. */
PH_API void ph_zone_rename(ph_zone zone, const char *name, size_t length);

/* ---- Tracks with given times --------------------------------------------------------------------------------- */

/* Returns the session's clock, which is the nanoseconds since ph_start, or 0 while Porthole is stopped. */
PH_API int64_t ph_now_ns(void);
/* Adds a zone whose times the game has learnt afterwards, as from a GPU's timer queries. `track` is the interned name
 * of its track, such as "GPU", and the times are on the clock of ph_now_ns. A zone that lies within another of its
 * track is nested in it. They may come in any order, up to ten seconds late. */
PH_API void ph_zone_given(ph_zone_id track, ph_zone_id id, int64_t begin_ns, int64_t end_ns);

/* ---- The rest is not for games to use ------------------------------------------------------------------------ */

#define PH_IF_ZONES_(call) (PH_ON_(PH_SWITCH_PROFILE) ? (call) : (void)0)
#define PH_ZONE_SITE_INIT_(name, color)              \
    {                                                \
        name, __func__, __FILE__, __LINE__, color, 0 \
    }

#ifdef PORTHOLE_DISABLE

#define PH_ZONE_AT_(site, name, color) (void)sizeof(name), (void)sizeof(color)
#define ph_zone_id_inline_(site) ((void)(site), 0u)
#define ph_zone_begin_inline_(id) ((void)(id), 0u)
#define ph_zone_end_inline_(zone) ((void)(zone))
#define ph_zone_push_inline_(id) ((void)(id))
#define ph_zone_pop_inline_() ((void)0)

#else

#define PH_ZONE_AT_(site, name, color)                          \
    static ph_zone_site site = PH_ZONE_SITE_INIT_(name, color); \
    PH_ZONE_ID(ph_zone_id_inline_(&(site)))

/* A begin or an end is one word: the cycle counter's low 47 bits, a bit that is set for an end, and a 16-bit id. */
#define PH_ZONE_END_BIT_ 0x10000u
#define PH_ZONE_STAMP_SHIFT_ 17

/* Where a thread's next word goes. Games have this layout and that of a word compiled in. A later library that wants
 * others can leave `limit` at 0, and then gets a call for every word. */
typedef struct ph_zone_cursor_ {
    uint64_t *next;
    uintptr_t limit; /* Any thread may clear it. The library then fences all threads, and looks at `busy`. */
    uint32_t key;    /* The high half of this thread's ph_zone handles, which is new in each session. */
    uint32_t busy;   /* It is set while a word is written, which also keeps a signal handler's zones out. */
} ph_zone_cursor_;

/* How far from the thread pointer each thread has the address of its cursor. It is set before PH_RUNNING_. */
PH_API extern intptr_t ph_zone_cursor_offset_;

/* Words are written inline only where the library's thread-local variables lie at a fixed offset. Elsewhere, and with
 * PORTHOLE_NO_INLINE defined, each is a call. */
#if defined(__GLIBC__) && defined(__GNUC__) && defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__))
#define PH_ZONE_CAN_INLINE_
#endif

#if defined(PH_ZONE_CAN_INLINE_) && !defined(PORTHOLE_NO_INLINE)

#define PH_ZONE_INLINE_ static inline __attribute__((always_inline, unused))

/* This is assembly because a compiler keeps a thread-local's address across calls, in which a fiber can move to another
 * thread. The result is NULL before the thread's first zone. */
PH_ZONE_INLINE_ ph_zone_cursor_ *ph_zone_own_cursor_(void)
{
    ph_zone_cursor_ *cursor;
#ifdef __x86_64__
    __asm__ volatile("mov {%%fs:(%1), %0|%0, fs:[%1]}" : "=r"(cursor) : "r"(ph_zone_cursor_offset_));
#else
    __asm__ volatile("mrs %0, tpidr_el0\n\tldr %0, [%0, %1]" : "=&r"(cursor) : "r"(ph_zone_cursor_offset_));
#endif
    return cursor;
}

PH_ZONE_INLINE_ uint64_t ph_zone_counter_(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    uint64_t counter;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(counter));
    return counter;
#endif
}

/* The writer's core had these cache lines last, and a store that waits for one holds up all later stores. */
PH_ZONE_INLINE_ void ph_zone_prefetch_(const uint64_t *next)
{
#ifdef __x86_64__
    __asm__ volatile("prefetchw {256(%0)|[%0 + 256]}" : : "r"(next));
#else
    __asm__ volatile("prfm pstl1keep, [%0, 256]" : : "r"(next));
#endif
}

/* Returns false, having written nothing, if the library has to be called. */
PH_ZONE_INLINE_ bool ph_zone_put_(ph_zone_cursor_ *cursor, uint32_t code)
{
    if (__builtin_expect(PH_LOAD_(cursor->busy) != 0, 0)) {
        return false;
    }
    __atomic_store_n(&cursor->busy, 1, __ATOMIC_RELAXED);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    uint64_t *next = cursor->next;
    bool has_room = (uintptr_t)next < PH_LOAD_(cursor->limit);
    if (__builtin_expect(has_room, 1)) {
        cursor->next = next + 1;
        ph_zone_prefetch_(next);
        __atomic_store_n(next, ph_zone_counter_() << PH_ZONE_STAMP_SHIFT_ | code, __ATOMIC_RELEASE);
    }
    __atomic_store_n(&cursor->busy, 0, __ATOMIC_RELEASE);
    return has_room;
}

PH_ZONE_INLINE_ ph_zone ph_zone_begin_inline_(ph_zone_id id)
{
    ph_zone_cursor_ *cursor = ph_zone_own_cursor_();
    if (__builtin_expect(cursor && id - 1 < 0xFF00u && ph_zone_put_(cursor, id), 1)) {
        return cursor->key | id;
    }
    return ph_zone_begin(id);
}

PH_ZONE_INLINE_ void ph_zone_end_inline_(ph_zone zone)
{
    if (zone != 0) {
        ph_zone_cursor_ *cursor = ph_zone_own_cursor_();
        uint32_t id = cursor ? zone ^ cursor->key : zone; /* Another thread's key leaves high bits set. */
        if (__builtin_expect(id > 0xFFFFu || !cursor || !ph_zone_put_(cursor, id | PH_ZONE_END_BIT_), 0)) {
            ph_zone_end(zone);
        }
    }
}

/* While zones are switched off, these two still call the library, which keeps them in balance. */
PH_ZONE_INLINE_ void ph_zone_push_inline_(ph_zone_id id)
{
    ph_zone_cursor_ *cursor = ph_zone_own_cursor_();
    if (__builtin_expect(!PH_ON_(PH_SWITCH_PROFILE) || !cursor || !ph_zone_put_(cursor, id), 0)) {
        ph_zone_push(id);
    }
}

PH_ZONE_INLINE_ void ph_zone_pop_inline_(void)
{
    ph_zone_cursor_ *cursor = ph_zone_own_cursor_();
    if (__builtin_expect(!cursor || !ph_zone_put_(cursor, PH_ZONE_END_BIT_), 0)) {
        ph_zone_pop();
    }
}

#else

#define PH_ZONE_INLINE_ static inline
#define ph_zone_begin_inline_ ph_zone_begin
#define ph_zone_push_inline_ ph_zone_push
#define ph_zone_pop_inline_ ph_zone_pop

PH_ZONE_INLINE_ void ph_zone_end_inline_(ph_zone zone)
{
    if (zone != 0) {
        ph_zone_end(zone);
    }
}

#endif

PH_ZONE_INLINE_ ph_zone_id ph_zone_id_inline_(ph_zone_site *site)
{
#ifdef __GNUC__
    ph_zone_id id = __atomic_load_n(&site->cache_id_, __ATOMIC_ACQUIRE);
#else
    ph_zone_id id = *(volatile uint32_t *)&site->cache_id_;
#endif
    return id != 0 ? id : ph_zone_intern_at(site);
}

#endif

#ifdef __cplusplus
}
#endif

#endif
