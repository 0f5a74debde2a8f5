/* Keeps a running session within its size cap, and a folder within its number of sessions. For the writer. */
#ifndef RECORD_FLIGHT_RECORDER_H
#define RECORD_FLIGHT_RECORDER_H

#include "session/db.h"

/* A small cap needs small pages, or the tables' first pages and each commit's would be too much of it. */
int flight_recorder_page_bytes(uint64_t cap_bytes);
/* From now on it counts what the connection inserts, and checkpoints its WAL. */
void flight_recorder_start(db *file, uint64_t cap_bytes);
void flight_recorder_stop(void);

/* Call it after each commit. Cuts old time if the file is near the cap, and returns whether it did. */
bool flight_recorder_make_room(db *file);
/* Fails while a reader keeps the WAL from being emptied and that has grown as large as the cap. */
bool flight_recorder_check_wal(db *file);

/* Removes an app's oldest sessions, but for pinned and annotated ones, until `keep` are left. */
void sessions_remove_old(const char *folder, const char *app, int keep);

#endif
