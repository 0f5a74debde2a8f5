/* The words that a session and its answers use for the values of an enum. Each list is in the enum's order, and ends
 * with NULL. */
#ifndef SESSION_NAMES_H
#define SESSION_NAMES_H

enum { WORLD_ROLE_COUNT = 4 };

extern const char *const severity_names[];
extern const char *const timeline_kind_names[];
extern const char *const report_result_names[];
extern const char *const world_role_names[WORLD_ROLE_COUNT + 1];

#endif
