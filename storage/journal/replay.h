/* Replay turns a journal's records into a session's rows. The live writer and crash recovery both run it.
 *
 * Each commit also stores how far the journal has been read, so no record is lost or repeated. After a failure, close
 * the replay and open another, which carries on from the last commit. It needs the C locale. */
#ifndef JOURNAL_REPLAY_H
#define JOURNAL_REPLAY_H

#include "storage/journal/journal_reader.h"
#include "storage/session/db.h"

typedef struct replay replay;

/* Both arguments must outlive the replay. Returns NULL on failure, with the cause in `file->failure`. */
replay *replay_open(db *file, const journal *source);
void replay_close(replay *self);

/* Replays the window's records into a transaction, which stays open. `clock` converts their stamps to times. Returns
 * the number of bytes read, as journal_read does. */
size_t replay_read(replay *self, const journal_window *window, const journal_clock *clock);
/* Returns how many bytes of the annex were read since the last call. */
size_t replay_take_annex_bytes(replay *self);
/* Whether nothing is left to read but the kinds of record that can wait, and a little of the annex. */
bool replay_can_wait(replay *self);
/* Commits what was read, together with the reader's positions. Then calls `release`, unless it is NULL, for each chunk
 * that can be reused. Returns false on failure. */
bool replay_commit(replay *self, void (*release)(uint32_t chunk));
/* Call this after old rows have been deleted from the file. */
void replay_note_cut(replay *self);
/* Commits for the last time and marks the session as ended. `how` goes to session_mark_ended. */
bool replay_finish(replay *self, const char *how);

/* How many commits have changed the file. */
uint64_t replay_commits(const replay *self);

#endif
