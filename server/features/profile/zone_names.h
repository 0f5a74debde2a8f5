/* The table of zones' names and call sites, which lasts as long as the process. */
#ifndef PROFILE_ZONE_NAMES_H
#define PROFILE_ZONE_NAMES_H

#include "porthole.h"

/* Returns the id of `like` under another name, or 0 if the table is full. `like` may be 0. */
ph_zone_id zone_names_rename(ph_zone_id like, const char *name, size_t length);
/* Returns the id of a stage's name, or 0 if there are too many. */
ph_zone_id zone_names_of_stage(const char *name);
/* Notes that no name is in the journal. Call it for each session, before any thread can record. Names may take
 * `file_bytes` of the session file, and further ones share one. */
void zone_names_reset(uint64_t file_bytes);
/* Records the names that are not in the journal yet, as far as there is room. */
void zone_names_record_owed(void);

#endif
