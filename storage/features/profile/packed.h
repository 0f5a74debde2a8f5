/* Packed data: planes of bytes that are compressed one by one, and kept either in a row or in `zone_bytes`. */
#ifndef PROFILE_PACKED_H
#define PROFILE_PACKED_H

#include "storage/session/cut.h"

/* Set `file` and zero the rest. */
typedef struct packer {
    db *file;
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
    buffer scratch;
} packer;

void packer_free(packer *self);

typedef enum packing {
    PACK_RAW,
    PACK_REPEATS, /* For data in which runs of bytes come again. */
    PACK_NOISE,   /* For measured times, in which some bytes are commoner but searching for repeats is wasted. */
} packing;

void packed_append_plane(packer *self, buffer *out, const void *data, size_t size, packing how);
/* Does the same for a whole buffer, and frees it. */
void packed_move_plane(packer *self, buffer *out, buffer *plane, packing how);
/* Appends the next plane to `out`, and returns its size. Corrupt input fails `in`. */
size_t packed_take_plane(packer *self, bytes *in, buffer *out);

/* Returns the value for a column: the data if it is small, and otherwise its key in `zone_bytes`. The bytes count
 * towards `part`, unless that is NULL. */
db_value packed_store(db *file, const buffer *data, const cut_part *part);
/* Replaces `out` by the data in the first column of a query's first row. Returns false if that is a null or missing. */
bool packed_load(db *file, sqlite3_stmt *query, buffer *out);
/* Deletes a table's rows along with the data in their packed `columns`. The values to bind follow `where`. */
#define PACKED_DELETE(file, table, columns, where, ...)                                                   \
    (packed_release(file, DB_QUERY(file, "SELECT " columns " FROM " table " WHERE " where, __VA_ARGS__)), \
     DB_RUN(file, "DELETE FROM " table " WHERE " where, __VA_ARGS__))
void packed_release(db *file, sqlite3_stmt *keys);

/* Fails the connection, and returns false. */
bool packed_fail_corrupt(db *file);

/* Reads a time, a count or a sum. One that is too large to add to another fails `in`. */
static inline int64_t packed_number(bytes *in)
{
    uint64_t value = bytes_varint(in);
    if (value >> 62 != 0) {
        in->failed = true;
        return 0;
    }
    return (int64_t)value;
}

static inline void packed_append_number(buffer *out, int64_t value)
{
    buffer_append_varint(out, (uint64_t)value);
}

/* Sums of stored numbers wrap around, because a corrupt file can make them overflow. */
static inline void add_wrapping(int64_t *sum, int64_t value)
{
    *sum = (int64_t)((uint64_t)*sum + (uint64_t)value);
}

#endif
