/* Finishing sessions: those whose game was killed, and the last step for all, which leaves one file.
 * These need the C locale, and take absolute paths. */
#ifndef RECORD_RECOVER_H
#define RECORD_RECOVER_H

#include "session/session.h"

typedef enum recovery_outcome {
    RECOVERY_NOT_NEEDED,
    RECOVERY_DONE,
    RECOVERY_STILL_RUNNING,
    RECOVERY_NOT_POSSIBLE, /* it can be read as it is */
} recovery_outcome;

typedef struct recovery {
    recovery_outcome outcome;
    bool is_immutable; /* it opens only with session_open_immutable */
    failure caveat;    /* what may be missing from it, and why */
} recovery;

/* Replays what is left in a session's journal, and ends it. False only where the file cannot be read as a session. */
bool recover_session(const char *path, recovery *result, failure *why);
/* Does that for each session in a folder, and removes the journals of sessions that are gone. */
void recover_folder(const char *folder);

/* Takes an ended session out of WAL mode, also while another program has it open. */
bool session_make_single_file(const char *path, failure *why);
void new_session_id(char id[SESSION_ID_DIGITS + 1]);

#endif
