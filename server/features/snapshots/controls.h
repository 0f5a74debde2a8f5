/* A control is a provider's button or editable row.
 *
 * Porthole keeps no pointer into the game for one. To use a control, a job calls its provider once more, and the row
 * with the wanted key takes the value. So a row that has gone meanwhile is simply not found. */
#ifndef SNAPSHOTS_CONTROLS_H
#define SNAPSHOTS_CONTROLS_H

#include "server/core/jobs.h"
#include "storage/base/buffer.h"

/* One edit or press. */
typedef struct control_use {
    job job;
    uint32_t provider;
    buffer key;
    buffer text;
    bool has_text;
    /* The game's thread sets these. */
    bool is_found;
    failure why;
} control_use;

/* `text` is the new value, or NULL for a press. Returns NULL on failure. Otherwise end with job_release. */
control_use *control_use_post(ph_world world, uint32_t provider, const char *key, const char *text, failure *why);
/* For a job that has ended: whether the game took it, and if not, why. */
bool control_use_succeeded(const control_use *use, failure *why);

#endif
