/* Adds up sessions' summaries into what a playtest found: its builds, crashes, hangs and errors. The answer does not
 * depend on the order of the summaries, and memory grows with the findings and builds but not with the sessions. */
#ifndef PLAYTESTS_PLAYTEST_H
#define PLAYTESTS_PLAYTEST_H

#include "storage/base/json.h"

/* Each list of the answer has at most this many groups, and says how many more there were. */
enum { PLAYTEST_MAX_GROUPS = 1000 };

typedef struct playtest playtest;

/* Returns NULL if memory runs out. The other functions then do nothing, and playtest_finish fails. */
playtest *playtest_create(void);
/* Counts one session, by its summary (session_summary.h), which it only borrows. Give it each session once. */
void playtest_add(playtest *self, const cJSON *summary);
/* Frees `self`, and returns the answer as server/features/playtests/playtests_routes.c declares it, or NULL. */
cJSON *playtest_finish(playtest *self, failure *why);

/* Appends that answer as text, with at most `max_groups` of each kind. */
void playtest_append_text(buffer *out, const cJSON *answer, int max_groups);
/* Appends a listed session as one line, without a newline. It takes a summary too. */
void playtest_append_session(buffer *out, const cJSON *session);

#endif
