/* Reads the journal by a k-way merge. Each thread's records are already in order, so its chunks form one stream, and a
 * min-heap picks the stream whose next record has the earliest stamp. Each read starts with a fresh scan of the chunk
 * table, so the only state that has to survive a crash is an offset for each chunk. */
#include "storage/journal/journal_reader.h"

#include "storage/base/array.h"
#include "storage/base/numbers.h"

/* How many counter ticks a deferred record is delayed by. That is some microseconds, and far more than two cores'
 * counters differ by. */
enum { RETRY_DELAY = 1 << 15 };

/* A chunk in use, as the latest scan saw it. */
typedef struct chunk_view {
    uint64_t serial;
    uint32_t index;
    uint32_t thread;
    uint32_t filled;
    bool is_sealed;
    bool is_shared;
} chunk_view;

/* How far a chunk has been read. The serial tells whether the chunk has been reused since. Session files store this
 * struct as it is. */
typedef struct chunk_position {
    uint64_t serial;
    uint32_t index;
    uint32_t offset;
} chunk_position;

/* One thread's chunks, oldest first. */
typedef struct stream {
    uint64_t stamp; /* The stamp of its next record, on the counter's present scale. */
    const chunk_view *chunk;
    const chunk_view *end;
    bool is_retry; /* Its next record has been deferred once. */
} stream;

struct journal_reader {
    journal source;
    chunk_position *positions; /* One for each chunk, by its index. */
    chunk_view *views;         /* The chunks in use, sorted by thread and then by serial. */
    size_t view_count;
    stream *heap; /* A min-heap by stamp. */
    size_t stream_count;
    buffer long_record;
    uint64_t damage;
};

journal_reader *journal_reader_open(const journal *source, bytes positions)
{
    journal_reader *reader = calloc(1, sizeof *reader);
    if (reader == NULL) {
        return NULL;
    }
    reader->source = *source;
    reader->positions = calloc(source->chunk_count, sizeof *reader->positions);
    reader->views = calloc(source->chunk_count, sizeof *reader->views);
    reader->heap = calloc(source->chunk_count, sizeof *reader->heap);
    if (reader->positions == NULL || reader->views == NULL || reader->heap == NULL) {
        journal_reader_close(reader);
        return NULL;
    }
    for (chunk_position saved; positions.left >= sizeof saved;) {
        bytes_read(&positions, &saved, sizeof saved);
        if (saved.index < source->chunk_count) {
            reader->positions[saved.index] = saved;
        }
    }
    return reader;
}

void journal_reader_close(journal_reader *reader)
{
    if (reader != NULL) {
        free(reader->positions);
        free(reader->views);
        free(reader->heap);
        buffer_free(&reader->long_record);
        free(reader);
    }
}

static int compare_views(const void *a, const void *b)
{
    const chunk_view *first = a;
    const chunk_view *second = b;
    if (first->thread != second->thread) {
        return first->thread < second->thread ? -1 : 1;
    }
    return (first->serial > second->serial) - (first->serial < second->serial);
}

/* Takes a snapshot of the chunks in use, and resets the position of each that has been reused. */
static void scan_chunks(journal_reader *reader)
{
    uint32_t used = atomic_load(&reader->source.header->chunks_used);
    reader->view_count = 0;
    for (uint32_t index = 0; index < used && index < reader->source.chunk_count; index++) {
        journal_chunk *chunk = &reader->source.chunks[index];
        uint32_t state = atomic_load_explicit(&chunk->state, memory_order_acquire);
        if (state != CHUNK_OWNED && state != CHUNK_SEALED) {
            continue;
        }
        reader->views[reader->view_count++] =
            (chunk_view){.serial = chunk->serial,
                         .index = index,
                         .thread = chunk->thread,
                         .filled = atomic_load_explicit(&chunk->filled, memory_order_acquire),
                         .is_sealed = state == CHUNK_SEALED,
                         .is_shared = chunk->is_shared != 0};
        if (reader->positions[index].serial != chunk->serial) {
            reader->positions[index] = (chunk_position){.serial = chunk->serial, .index = index};
        }
    }
    qsort(reader->views, reader->view_count, sizeof *reader->views, compare_views);
}

/* Copies a long record out of its chain of chunks. Returns NULL if the chain is broken or memory runs out. */
static const uint8_t *join_long_record(journal_reader *reader, uint32_t index, size_t size)
{
    buffer_clear(&reader->long_record);
    for (size_t left = size; left > 0; index = reader->source.chunks[index].next) {
        if (index >= reader->source.chunk_count) {
            return NULL;
        }
        size_t part = min_size(left, JOURNAL_CHUNK_BYTES);
        buffer_append(&reader->long_record, journal_chunk_data(&reader->source, index), part);
        left -= part;
    }
    return reader->long_record.failed ? NULL : (const uint8_t *)reader->long_record.data;
}

/* Reads a header in a chunk, and says whether the record lies within what is filled. */
static bool read_header(const journal_reader *reader, const chunk_view *chunk, size_t offset, record_header *header)
{
    if (offset + sizeof *header > JOURNAL_CHUNK_BYTES) {
        return false;
    }
    memcpy(header, journal_chunk_data(&reader->source, chunk->index) + offset, sizeof *header);
    /* Only a record that starts its chunk can go on in others. */
    size_t room = JOURNAL_CHUNK_BYTES - offset;
    if (offset == 0) {
        room = (size_t)reader->source.chunk_count * JOURNAL_CHUNK_BYTES;
    }
    return header->size >= sizeof *header && header->size <= chunk->filled - offset && header->size <= room;
}

/* Moves a stream to its next record and reads that record's header. Returns false if there is none for now. After a
 * corrupt header the rest of the chunk is skipped, since the next record cannot be found. */
static bool seek_record(journal_reader *reader, stream *it, record_header *header)
{
    for (; it->chunk < it->end; it->chunk++) {
        chunk_position *position = &reader->positions[it->chunk->index];
        if (position->offset < it->chunk->filled) {
            if (read_header(reader, it->chunk, position->offset, header)) {
                return true;
            }
            reader->damage++;
            position->offset = it->chunk->filled;
        }
    }
    return false;
}

static void sift_down(journal_reader *reader, size_t at)
{
    stream *heap = reader->heap;
    for (size_t child; (child = 2 * at + 1) < reader->stream_count; at = child) {
        if (child + 1 < reader->stream_count && heap[child + 1].stamp < heap[child].stamp) {
            child++;
        }
        if (heap[at].stamp <= heap[child].stamp) {
            break;
        }
        stream parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

/* Builds the heap, with a stream for each thread. In a live journal a stream ends at its first unsealed chunk: the
 * thread may have added to that since the scan, so its later chunks have to wait. */
static void find_streams(journal_reader *reader, bool is_live)
{
    reader->stream_count = 0;
    const chunk_view *end = reader->views + reader->view_count;
    for (const chunk_view *first = reader->views; first < end;) {
        stream it = {.chunk = first, .end = first + 1};
        while (it.end < end && it.end->thread == first->thread && (it.end[-1].is_sealed || !is_live)) {
            it.end++;
        }
        for (uint32_t thread = first->thread; first < end && first->thread == thread;) {
            first++;
        }
        record_header header;
        if (seek_record(reader, &it, &header)) {
            it.stamp = journal_stamp_after_jump(reader->source.header, header.stamp);
            reader->heap[reader->stream_count++] = it;
        }
    }
    for (size_t i = reader->stream_count / 2; i-- > 0;) {
        sift_down(reader, i);
    }
}

/* Gives the stream's next record to the visitor. Returns the record's size, or 0 if the visitor deferred it. */
static size_t deliver(journal_reader *reader, stream *it, journal_visitor *visit, void *user)
{
    journal_record record = {.thread = it->chunk->thread, .is_last_try = it->is_retry};
    chunk_position *position = &reader->positions[it->chunk->index];
    const uint8_t *start = journal_chunk_data(&reader->source, it->chunk->index) + position->offset;
    memcpy(&record.header, start, sizeof record.header);
    size_t size = record.header.size;
    if (size > JOURNAL_CHUNK_BYTES) {
        start = join_long_record(reader, it->chunk->index, size);
    }
    if (start == NULL) {
        reader->damage++;
    } else {
        record.body = bytes_of(start + sizeof record.header, size - sizeof record.header);
        if (it->chunk->is_shared) {
            record.thread = (uint32_t)bytes_u64(&record.body);
        }
        if (!visit(&record, user) && !it->is_retry) {
            return 0;
        }
    }
    if (size > JOURNAL_CHUNK_BYTES) {
        position->offset = it->chunk->filled;
    } else {
        position->offset += (uint32_t)record_padded(size);
    }
    return size;
}

size_t journal_read(journal_reader *reader, const journal_window *window, journal_visitor *visit, void *user)
{
    scan_chunks(reader);
    bool is_live = window->counter != NULL;
    const journal_header *header = reader->source.header;
    uint64_t until = journal_stamp_after_jump(header, window->until);
    uint64_t present =
        is_live ? journal_stamp_after_jump(header, window->counter()) + (uint64_t)RETRY_DELAY * 2 : until;
    find_streams(reader, is_live);
    size_t total = 0;
    while (reader->stream_count > 0 && (!is_live || total < window->max_bytes)) {
        stream *it = &reader->heap[0];
        bool has_more = !journal_is_for_later(it->stamp, until, present);
        if (has_more) {
            size_t size = deliver(reader, it, visit, user);
            record_header next;
            total += size;
            it->is_retry = size == 0;
            has_more = seek_record(reader, it, &next);
            if (has_more) {
                it->stamp = journal_stamp_after_jump(header, next.stamp) + (it->is_retry ? RETRY_DELAY : 0);
            }
        }
        if (!has_more) {
            *it = reader->heap[--reader->stream_count];
        }
        sift_down(reader, 0);
    }
    return total;
}

bool journal_has_only(journal_reader *reader, const bool kinds[RECORD_KIND_COUNT])
{
    scan_chunks(reader);
    for (const chunk_view *chunk = reader->views; chunk < reader->views + reader->view_count; chunk++) {
        record_header header;
        for (size_t at = reader->positions[chunk->index].offset; at < chunk->filled; at += record_padded(header.size)) {
            if (!read_header(reader, chunk, at, &header) || !kinds[header.kind % RECORD_KIND_COUNT]) {
                return false;
            }
        }
    }
    return true;
}

uint64_t journal_reader_take_damage(journal_reader *reader)
{
    uint64_t damage = reader->damage;
    reader->damage = 0;
    return damage;
}

void journal_reader_save(const journal_reader *reader, buffer *positions)
{
    for (size_t i = 0; i < reader->view_count; i++) {
        const chunk_position *position = &reader->positions[reader->views[i].index];
        if (position->offset > 0) {
            buffer_append(positions, position, sizeof *position);
        }
    }
}

void journal_reader_release(journal_reader *reader, void (*release)(uint32_t chunk))
{
    size_t kept = 0;
    for (size_t i = 0; i < reader->view_count; i++) {
        chunk_view view = reader->views[i];
        if (!view.is_sealed || reader->positions[view.index].offset < view.filled) {
            reader->views[kept++] = view;
            continue;
        }
        for (uint32_t index = view.index, next; index < reader->source.chunk_count; index = next) {
            next = reader->source.chunks[index].next;
            release(index);
        }
    }
    reader->view_count = kept;
}
