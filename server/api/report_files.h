/* The reports that any run has written as JSON files, beside the call's session. */
#ifndef API_REPORT_FILES_H
#define API_REPORT_FILES_H

#include "api/route.h"

cJSON *report_files_list(api_call *call);
cJSON *report_file_content(api_call *call);
/* Takes the nodes and metadata out of a report, and returns it. */
cJSON *report_without_tree(cJSON *report);

#endif
