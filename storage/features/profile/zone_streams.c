/* Finds each thread's chunks in the annex, and keeps how far they have been read in the session file. Each read starts
 * with a fresh scan of the chunk table, so only a position for each stream has to survive a crash. */
#include "storage/features/profile/zone_streams.h"

static void free_stream(zone_stream *self)
{
    ARRAY_FREE(&self->open_ids);
    buffer_free(&self->texts);
}

void zone_streams_open(zone_streams *self, replay *replaying)
{
    db *file = replaying->file;
    self->annex = zone_annex_of(replay_journal(replaying));
    sqlite3_stmt *row = DB_QUERY(file, "SELECT id, position, open_ids, texts FROM journal_zone_streams ORDER BY id");
    while (db_next(file, row)) {
        zone_stream stream = {.id = (uint64_t)sqlite3_column_int64(row, 0)};
        bytes position = db_column_bytes(row, 1);
        bytes_read(&position, &stream.at, sizeof stream.at);
        bytes ids = db_column_bytes(row, 2);
        for (uint16_t id; ids.left >= sizeof id;) {
            bytes_read(&ids, &id, sizeof id);
            if (!ARRAY_PUSH(&stream.open_ids, id)) {
                fail_out_of_memory(&file->failure);
            }
        }
        bytes texts = db_column_bytes(row, 3);
        buffer_append(&stream.texts, texts.at, texts.left);
        if (!ARRAY_PUSH(&self->all, stream)) {
            free_stream(&stream);
            fail_out_of_memory(&file->failure);
        }
    }
}

void zone_streams_close(zone_streams *self)
{
    for (size_t i = 0; i < self->all.count; i++) {
        free_stream(&self->all.items[i]);
    }
    ARRAY_FREE(&self->all);
    ARRAY_FREE(&self->views);
}

static int compare_views(const void *a, const void *b)
{
    const zone_chunk_view *first = a;
    const zone_chunk_view *second = b;
    if (first->stream != second->stream) {
        return first->stream < second->stream ? -1 : 1;
    }
    return (first->sequence > second->sequence) - (first->sequence < second->sequence);
}

/* Returns false when memory runs out. */
static bool collect_views(zone_streams *self, const journal *source)
{
    const uint8_t *used_end = source->annex + source->annex_bytes;
    uint32_t used_bytes = atomic_load(&source->header->annex_used);
    if (used_bytes < source->annex_bytes) {
        used_end = source->annex + used_bytes;
    }
    self->views.count = 0;
    for (uint32_t index = 0;
         index < self->annex.chunk_count && (const uint8_t *)zone_chunk_words(&self->annex, index) < used_end;
         index++) {
        const zone_chunk *chunk = &self->annex.chunks[index];
        uint32_t state = atomic_load_explicit(&self->annex.chunks[index].state, memory_order_acquire);
        bool is_in_use = state != ZONE_CHUNK_FREE && state <= ZONE_CHUNK_LAST && chunk->stream <= INT64_MAX;
        if (is_in_use && !ARRAY_PUSH(&self->views, (zone_chunk_view){chunk->stream, chunk->sequence, index, state})) {
            return false;
        }
    }
    if (self->views.count > 0) {
        qsort(self->views.items, self->views.count, sizeof *self->views.items, compare_views);
    }
    return true;
}

/* Returns false when memory runs out. */
static bool insert_stream(zone_streams *self, size_t at, const zone_chunk_view *view)
{
    if (!ARRAY_RESERVE(&self->all, self->all.count + 1)) {
        return false;
    }
    zone_stream *stream = &self->all.items[at];
    memmove(stream + 1, stream, (self->all.count++ - at) * sizeof *stream);
    *stream = (zone_stream){.id = view->stream, .at.thread = self->annex.chunks[view->index].thread};
    return true;
}

void zone_streams_scan(zone_streams *self, replay *replaying)
{
    for (size_t i = 0; i < self->all.count; i++) {
        self->all.items[i].next_view = self->all.items[i].views_end = 0;
    }
    bool has_memory = collect_views(self, replay_journal(replaying));
    /* Both lists are in the order of the streams' ids, so they are walked together. */
    size_t at = 0;
    for (size_t i = 0; has_memory && i < self->views.count; i++) {
        const zone_chunk_view *view = &self->views.items[i];
        while (at < self->all.count && self->all.items[at].id < view->stream) {
            at++;
        }
        if (at == self->all.count || self->all.items[at].id != view->stream) {
            has_memory = insert_stream(self, at, view);
        }
        if (has_memory) {
            zone_stream *stream = &self->all.items[at];
            if (stream->views_end == 0) {
                stream->next_view = i;
            }
            stream->views_end = i + 1;
        }
    }
    if (!has_memory) {
        fail_out_of_memory(&replaying->file->failure);
    }
}

const zone_chunk_view *zone_stream_chunk(zone_streams *self, zone_stream *stream, replay *replaying)
{
    for (; stream->next_view < stream->views_end && !stream->at.has_ended; stream->next_view++) {
        const zone_chunk_view *view = &self->views.items[stream->next_view];
        if (view->sequence > stream->at.sequence) {
            /* A live scan can miss a chunk that is taken meanwhile, and see a later one. The next scan has both. */
            if (replaying->window->counter != NULL) {
                return NULL;
            }
            replay_count_damage(replaying);
            stream->at.sequence = view->sequence;
            stream->at.offset = 0;
        }
        if (view->sequence == stream->at.sequence) {
            return view;
        }
    }
    return NULL;
}

void zone_stream_finish_chunk(zone_stream *stream, const zone_chunk_view *chunk)
{
    stream->at.sequence++;
    stream->at.offset = 0;
    stream->at.has_ended = chunk->state == ZONE_CHUNK_LAST;
    stream->next_view++;
    stream->has_changed = true;
}

void zone_streams_save(zone_streams *self, db *file)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->all.count; i++) {
        zone_stream *it = &self->all.items[i];
        if (it->is_released) {
            DB_RUN(file, "DELETE FROM journal_zone_streams WHERE id = ?", db_int((int64_t)it->id));
            free_stream(it);
            continue;
        }
        if (it->has_changed) {
            DB_RUN(file, "INSERT OR REPLACE INTO journal_zone_streams VALUES (?, ?, ?, ?)", db_int((int64_t)it->id),
                   db_blob(&it->at, sizeof it->at), db_blob(it->open_ids.items, it->open_ids.count * sizeof(uint16_t)),
                   db_blob(it->texts.data, it->texts.size));
            it->has_changed = false;
        }
        self->all.items[kept++] = *it;
    }
    self->all.count = kept;
}

void zone_streams_release(zone_streams *self)
{
    size_t at = 0;
    for (size_t i = 0; i < self->views.count; i++) {
        const zone_chunk_view *view = &self->views.items[i];
        while (at < self->all.count && self->all.items[at].id < view->stream) {
            at++;
        }
        if (at < self->all.count && view->sequence < self->all.items[at].at.sequence) {
            memset(zone_chunk_words(&self->annex, view->index), 0, ZONE_CHUNK_BYTES);
            zone_chunk_free(&self->annex, view->index);
        }
    }
    self->views.count = 0;
    for (size_t i = 0; i < self->all.count; i++) {
        zone_stream *it = &self->all.items[i];
        it->is_released = it->at.has_ended;
        it->next_view = it->views_end = 0;
    }
}
