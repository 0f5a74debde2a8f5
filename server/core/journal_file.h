/* The file that holds the running session's journal. */
#ifndef CORE_JOURNAL_FILE_H
#define CORE_JOURNAL_FILE_H

#include "storage/base/buffer.h"

/* These give the two places where a session's journal can be. The first is false if the system has no memory folder. */
bool journal_file_path_in_memory(buffer *path, const char *session_id);
void journal_file_path_beside(buffer *path, const char *session_path);

/* Creates and maps a journal of `size` bytes and an annex in the first place that has room, and starts the pool on it.
 * If neither has room, it uses plain memory and reports that as a problem. */
bool journal_file_open(const char *session_id, const char *session_path, size_t size, size_t annex_bytes, failure *why);
/* Unmaps the journal and stops the pool. With `keep_file`, the file is left for recovery. */
void journal_file_close(bool keep_file);
/* Has journal_file_close leave the journal mapped, because a thread is stuck while writing to it. */
void journal_file_keep_mapped(void);

/* For the child of a fork. See server/core/fork.h. */
void journal_file_forget_parent(void);

#endif
