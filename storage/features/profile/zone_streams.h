/* Reads each thread's words out of the journal's annex, each once, while the threads go on adding to it.
 * The annex may be corrupt: nothing in it is trusted. */
#ifndef PROFILE_ZONE_STREAMS_H
#define PROFILE_ZONE_STREAMS_H

#include "storage/base/array.h"
#include "storage/features/profile/profile_records.h"
#include "storage/journal/replay_feature.h"

/* Where a stream's reading stands. Session files store this struct as it is, until they end. */
typedef struct stream_position {
    uint64_t sequence;   /* The chunk that is being read. */
    uint64_t stamp;      /* The whole stamp of the last word. */
    uint32_t offset;     /* The next word in that chunk. */
    uint32_t thread;     /* The system's number for the thread. */
    int64_t gap_ns;      /* When the gap began that the thread is in, or 0. */
    int64_t too_deep_ns; /* When its zones last came to nest too deeply to be stored. */
    uint64_t has_ended;  /* Its last chunk has been read. */
} stream_position;

/* A chunk in use, as the latest scan saw it. */
typedef struct zone_chunk_view {
    uint64_t stream;
    uint64_t sequence;
    uint32_t index;
    zone_chunk_state state;
} zone_chunk_view;

typedef struct zone_text_mark {
    uint32_t start; /* Where the text starts in the buffer. */
    uint32_t depth; /* How many zones are open while its zone is the innermost. */
} zone_text_mark;

typedef struct zone_stream {
    uint64_t id;
    stream_position at;
    ARRAY_OF(uint16_t) open_ids; /* The ids of its open zones, outermost first. */
    buffer texts;     /* The texts of open zones, which later ones are added to. A zone_text_mark follows each. */
    size_t next_view; /* Its chunks that are left to read, as a range of the views. */
    size_t views_end;
    bool has_changed; /* It differs from its row. */
    bool is_released; /* It has ended and its chunks are free, so its row can go. */
} zone_stream;

typedef struct zone_streams {
    zone_annex annex;
    ARRAY_OF(zone_stream) all;       /* By id, which is the order in which the threads began. */
    ARRAY_OF(zone_chunk_view) views; /* By stream and then by sequence. */
} zone_streams;

/* Returns the mark of the innermost open zone that has a text, or zeros. */
static inline zone_text_mark zone_stream_last_text(const zone_stream *self)
{
    zone_text_mark mark = {0};
    if (self->texts.size >= sizeof mark) {
        memcpy(&mark, self->texts.data + self->texts.size - sizeof mark, sizeof mark);
    }
    return mark.start + sizeof mark <= self->texts.size ? mark : (zone_text_mark){0};
}

/* Loads the positions of the last commit into a zeroed `self`. */
void zone_streams_open(zone_streams *self, replay *replaying);
void zone_streams_close(zone_streams *self);
/* Looks at which chunks are in use, and adds the streams that are new. */
void zone_streams_scan(zone_streams *self, replay *replaying);
/* Returns the view of the chunk that the stream is to read next, or NULL if there is none for now. */
const zone_chunk_view *zone_stream_chunk(zone_streams *self, zone_stream *stream, replay *replaying);
/* Moves on from a sealed chunk that has been read to its end. */
void zone_stream_finish_chunk(zone_stream *stream, const zone_chunk_view *chunk);
/* Puts the positions that have changed into the transaction. */
void zone_streams_save(zone_streams *self, db *file);
/* Frees the chunks that have been read. Call this only once the saved positions are committed. */
void zone_streams_release(zone_streams *self);

#endif
