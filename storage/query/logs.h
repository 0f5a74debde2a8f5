/* Questions about the text log. */
#ifndef QUERY_LOGS_H
#define QUERY_LOGS_H

#include "query/query.h"

query_function query_logs, query_log_channels;

#endif
