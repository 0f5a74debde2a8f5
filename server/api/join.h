/* From two files' answers to one. Both functions move what they need out of `other`. */
#ifndef API_JOIN_H
#define API_JOIN_H

#include "query/query.h"

/* For lists whose rows have cursors. */
void join_pages(cJSON *into, cJSON *other, const page *paging);
/* Appends each array to that of the same key. */
void join_answers(cJSON *into, cJSON *other);

#endif
