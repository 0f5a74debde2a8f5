/* A plane is its size, its compressed size or 0, and its bytes. */
#include "storage/features/profile/packed.h"

#include "storage/base/numbers.h"

#include <zstd.h>

enum {
    MIN_COMPRESSED_BYTES = 48,
    MAX_PLANE_BYTES = 64 << 20,
    MAX_INLINE_BYTES = 400,
    /* Blobs of 10 KiB would leave a third of each page empty. Rows of this size fill pages of 4 KiB and of 16 KiB. */
    ROW_BYTES = 2000,
    ROW_BITS = 16,
    ROW_OVERHEAD_BYTES = 40,
};

void packer_free(packer *self)
{
    ZSTD_freeCCtx(self->compressor);
    ZSTD_freeDCtx(self->decompressor);
    buffer_free(&self->scratch);
    *self = (packer){.file = self->file};
}

bool packed_fail_corrupt(db *file)
{
    return fail_with(&file->failure, FAILURE_BAD_FILE, "the session's profile is corrupt");
}

/* Compresses into `scratch`, and returns the size, or 0 if the data is better left as it is. */
static size_t compress(packer *self, const void *data, size_t size, packing how)
{
    if (how == PACK_RAW || size < MIN_COMPRESSED_BYTES) {
        return 0;
    }
    if (self->compressor == NULL) {
        self->compressor = ZSTD_createCCtx();
    }
    size_t room = ZSTD_compressBound(size);
    buffer_clear(&self->scratch);
    if (self->compressor == NULL || buffer_room(&self->scratch, room) == NULL) {
        return 0;
    }
    ZSTD_CCtx_setParameter(self->compressor, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(self->compressor, ZSTD_c_hashLog, how == PACK_NOISE ? 6 : 0);
    ZSTD_CCtx_setParameter(self->compressor, ZSTD_c_minMatch, how == PACK_NOISE ? 7 : 0);
    size_t compressed = ZSTD_compress2(self->compressor, self->scratch.data, room, data, size);
    return ZSTD_isError(compressed) || compressed >= size ? 0 : compressed;
}

void packed_append_plane(packer *self, buffer *out, const void *data, size_t size, packing how)
{
    size_t compressed = compress(self, data, size, how);
    buffer_append_varint(out, size);
    buffer_append_varint(out, compressed);
    if (compressed > 0) {
        buffer_append(out, self->scratch.data, compressed);
    } else {
        buffer_append(out, data, size);
    }
}

void packed_move_plane(packer *self, buffer *out, buffer *plane, packing how)
{
    packed_append_plane(self, out, plane->data, plane->size, how);
    out->failed |= plane->failed;
    buffer_free(plane);
}

size_t packed_take_plane(packer *self, bytes *in, buffer *out)
{
    uint64_t size = bytes_varint(in);
    uint64_t compressed = bytes_varint(in);
    in->failed |= size > MAX_PLANE_BYTES || compressed > size;
    const void *stored = bytes_take(in, (size_t)(compressed > 0 ? compressed : size));
    if (in->failed) {
        return 0;
    }
    if (compressed > 0 && self->decompressor == NULL) {
        self->decompressor = ZSTD_createDCtx();
    }
    char *room = buffer_room(out, (size_t)size);
    if (room == NULL || (compressed > 0 && self->decompressor == NULL)) {
        fail_out_of_memory(&self->file->failure);
        in->failed = true;
    } else if (compressed > 0) {
        in->failed = ZSTD_decompressDCtx(self->decompressor, room, (size_t)size, stored, (size_t)compressed) != size;
    } else if (size > 0) {
        memcpy(room, stored, (size_t)size);
    }
    if (in->failed) {
        return 0;
    }
    out->size += (size_t)size;
    return (size_t)size;
}

db_value packed_store(db *file, const buffer *data, const cut_part *part)
{
    if (data->failed) {
        fail_out_of_memory(&file->failure);
        return db_null();
    }
    if (part != NULL) {
        cut_count(file, part, (int64_t)(data->size + data->size / 16) + ROW_OVERHEAD_BYTES);
    }
    if (data->size <= MAX_INLINE_BYTES) {
        return db_blob(data->data, data->size);
    }
    int64_t key = DB_NUMBER(file, "SELECT (max(id) >> 16) & 0xFFFFFFFFFFF FROM zone_bytes") + 1;
    int64_t id = key << ROW_BITS;
    for (size_t at = 0; at < data->size; at += ROW_BYTES) {
        /* DB_RUN would report each row to the size cap, which has been told of them all. */
        db_next(file, DB_QUERY(file, "INSERT INTO zone_bytes VALUES (?, ?)", db_int(id++),
                               db_blob(data->data + at, min_size(ROW_BYTES, data->size - at))));
    }
    return db_int(key);
}

#define ROWS_OF_KEY "FROM zone_bytes WHERE id BETWEEN ?1 << 16 AND (?1 << 16) + 65535"

bool packed_load(db *file, sqlite3_stmt *query, buffer *out)
{
    buffer_clear(out);
    int type = db_next(file, query) ? sqlite3_column_type(query, 0) : SQLITE_NULL;
    if (type == SQLITE_INTEGER) {
        sqlite3_stmt *row =
            DB_QUERY(file, "SELECT data " ROWS_OF_KEY " ORDER BY id", db_int(sqlite3_column_int64(query, 0)));
        while (db_next(file, row)) {
            bytes data = db_column_bytes(row, 0);
            buffer_append(out, data.at, data.left);
        }
    } else if (type != SQLITE_NULL) {
        bytes data = db_column_bytes(query, 0);
        buffer_append(out, data.at, data.left);
    }
    sqlite3_reset(query);
    if (out->failed) {
        fail_out_of_memory(&file->failure);
    }
    return type != SQLITE_NULL && db_ok(file);
}

void packed_release(db *file, sqlite3_stmt *keys)
{
    while (db_next(file, keys)) {
        for (int i = 0; i < sqlite3_column_count(keys); i++) {
            if (sqlite3_column_type(keys, i) == SQLITE_INTEGER) {
                DB_RUN(file, "DELETE " ROWS_OF_KEY, db_int(sqlite3_column_int64(keys, i)));
            }
        }
    }
}
