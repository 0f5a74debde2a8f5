/* Queries on events, markers and spans, and on the names that have been seen. */
#ifndef TIMELINE_TIMELINE_QUERIES_H
#define TIMELINE_TIMELINE_QUERIES_H

#include "storage/session/query.h"

query_function query_events, query_spans, query_longest_spans, query_event, query_sources, query_track, query_seen;
/* Like query_events, and adds each row's payload if the argument `payloads` is set. */
query_function query_events_with_payloads;

struct problem_list;
void timeline_offer_problems(struct problem_list *list);

/* These are in the order of timeline_kind and of ph_seen_kind, and end with NULL. */
extern const char *const timeline_kind_names[];
extern const char *const seen_kind_names[];

#endif
