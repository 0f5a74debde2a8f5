/* The interface between replay and a feature: the callbacks that a feature supplies, and the helpers it may call.
 *
 * A feature's state can be lost after any commit, and must then be rebuilt from the file. So `flush` must put
 * everything that the feature has read into the transaction. Records come in time order, and may be corrupt. */
#ifndef JOURNAL_REPLAY_FEATURE_H
#define JOURNAL_REPLAY_FEATURE_H

#include "storage/journal/replay.h"
#include "storage/session/batch.h"

/* A call site, with its strings cleaned. */
typedef struct replay_site {
    uint32_t id;
    const char *source;
    const char *category;
    const char *format; /* The printf format. Unlike the other two strings, it is cleaned only once it is rendered. */
    db_value site_id;   /* The row in `sites` for its file and line, or a null. */
    buffer strings;     /* The storage of the three strings, for a site that is cached. */
    /* The site's feature may cache here the id of a row that it looked up for a world, such as a lane's. The entries
     * are zeroed when the site is loaded, and it is loaded again after each cut. */
    struct {
        int64_t world_id;
        int64_t id;
    } cached_rows[4];
} replay_site;

enum { REPLAY_CACHED_SITES = 2048, REPLAY_STRINGS = 8 };

struct replay {
    db *file;
    /* The time of the record being handled, which never falls. In `flush`, the time up to which all has been read. */
    int64_t time_ns;
    const journal_window *window; /* What is being read. It is valid in the handlers and in `read_annex`. */
    db_batch names;               /* Flush this before reading `object_names`. */
    db_interner site_ids;         /* The interner to pass to db_intern_site. */
    buffer text;                  /* What replay_text last rendered. */
    struct replay_private *own;
    /* The rest belongs to replay_strings.c and replay_worlds.c. */
    replay_site *sites[REPLAY_CACHED_SITES];
    replay_site spelled_site;
    buffer strings[REPLAY_STRINGS];
    size_t next_string;
    bool has_default_world;
    int64_t world_in_slot[WORLD_SLOTS]; /* The id of the world that was last opened in each slot. */
    int64_t newest_world;
};

/* Handles one record. Returning false defers it, as with journal_visitor. When `record->is_last_try` is set, the
 * handler has to make do with what it has. */
typedef bool replay_handler(replay *self, void *state, journal_record *record);

/* Every member may be left out. Features are opened in the order of their list and flushed in reverse, so that each
 * can add rows through one that it builds on. */
typedef struct replay_feature {
    /* Giving a handler claims that kind of record. */
    replay_handler *handlers[RECORD_KIND_COUNT];
    /* The kinds that come steadily and that nobody waits for. While there are no others, commits are a second apart. */
    bool can_wait[RECORD_KIND_COUNT];
    size_t state_size; /* The state starts zeroed. */
    /* Rebuilds the state from the file. */
    void (*open)(replay *self, void *state);
    /* For the owner of the journal's annex: reads what is stamped before `until`, up to which all records have been
     * handled. That is on the counter's present scale. It must store how far it has read in `flush`. Returns the number
     * of bytes. */
    size_t (*read_annex)(replay *self, void *state, uint64_t until);
    /* Whether the annex is so empty that it may wait a second to be read. */
    bool (*annex_can_wait)(void *state);
    /* What was read is committed, and the journal is live, so its room in the annex can be reused. */
    void (*release_annex)(void *state);
    /* Writes all pending rows before a commit. `is_last` is set when the session is ending. */
    void (*flush)(replay *self, void *state, bool is_last);
    /* The record has ended a frame whose length is known. */
    void (*frame_timed)(replay *self, void *state, const journal_record *record, int64_t duration_ns);
    /* The game has asked to hide what the world has recorded so far. */
    void (*clear_world)(replay *self, void *state, int64_t world_id);
    /* The world has closed, so what is kept for it can go. A late record may still name it. */
    void (*end_world)(replay *self, void *state, int64_t world_id);
    /* The size cap has deleted rows, so ids that were remembered may be gone. This follows a commit. */
    void (*after_cut)(replay *self, void *state);
    /* Frees what the state points to. Replay frees the state itself. */
    void (*close)(void *state);
} replay_feature;

/* Returns the state of another feature, which must come earlier in the list, or NULL if it is not open. */
void *replay_state_of(const replay *self, const replay_feature *feature);

/* Converts a stamp of the journal to the session's clock. Returns 0 for a stamp that makes no sense. */
int64_t replay_time_of(const replay *self, uint64_t stamp);
/* Makes a stamp into an `until` for reading the annex: on the counter's present scale, and within a live window. */
uint64_t replay_until(const replay *self, uint64_t stamp);
/* The rate at which replay_time_of converts, during this read. */
double replay_ns_per_tick(const replay *self);
const journal_header *replay_journal_header(const replay *self);
const journal *replay_journal(const replay *self);
/* Counts a corrupt stretch of the annex among the unreadable records. */
void replay_count_damage(replay *self);

/* Returns the id of the record's world. The default world, 0, gets its row here, so that it is listed only if used. */
int64_t replay_world(replay *self, const journal_record *record);

/* Returns the record's object id, or a null if it has none. */
static inline db_value replay_object(const journal_record *record)
{
    return db_int_if(record->header.flags & RECORD_HAS_OBJECT, (int64_t)record->header.object);
}

/* Returns 0, 1 or 2. The fourth value that the bits can hold occurs only in a corrupt record. */
static inline int replay_severity(const journal_record *record)
{
    int severity = record->header.flags & RECORD_SEVERITY_MASK;
    return severity > 2 ? 2 : severity;
}

/* Reads the next string and cleans it. The result lasts until REPLAY_STRINGS more have been read. */
const char *replay_string(replay *self, bytes *body);
/* Returns the site that the record's header names, which lasts until the next record. Returns NULL if the site is not
 * defined yet and this is not the last try. */
replay_site *replay_site_of(replay *self, const journal_record *record);
/* Renders a record's TEXT into self->text, and returns its site as replay_site_of does. */
replay_site *replay_text(replay *self, journal_record *record);

/* ---- For the core's own files ---- */

extern const replay_feature replay_worlds, replay_names;

/* Returns the whole id of the world that has these low bits. */
int64_t replay_find_world(const replay *self, uint16_t short_id);
/* Each of these calls the function of that name in every feature. */
void replay_frame_timed(replay *self, const journal_record *record, int64_t duration_ns);
void replay_clear_world(replay *self, int64_t world_id);
void replay_end_world(replay *self, int64_t world_id);

/* The handler of RECORD_SITE. */
bool replay_define_site(replay *self, void *state, journal_record *record);
/* Empties the cache of sites, whose cached rows may have been deleted. */
void replay_forget_sites(replay *self);
void replay_free_strings(replay *self);

#endif
