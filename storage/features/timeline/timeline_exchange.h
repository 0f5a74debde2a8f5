/* The timeline's kinds of row, for the readers that make them, and the file formats that it contributes. */
#ifndef TIMELINE_TIMELINE_EXCHANGE_H
#define TIMELINE_TIMELINE_EXCHANGE_H

#include "storage/exchange/exchange.h"

/* A span with no `end_ns` is still running. */
extern const row_kind event_rows, marker_rows, span_rows;
/* A begin and an end with the same `number` make a span. An end closes the innermost open span that has its text, or
 * else the innermost one. A strict end that has a text closes only a span with that text. */
extern const row_kind span_begin_rows, span_end_rows, strict_span_end_rows;
/* Begins a span that is not a call on its thread, and so need not nest. */
extern const row_kind async_span_begin_rows;

/* Once the timeline's writer has closed, this selects an import's other spans, in the order of their beginnings. */
#define SQL_IMPORTED_CALLS                                                                                       \
    "SELECT p.begin_ns, p.end_ns, t.text, (SELECT payload FROM timeline_payloads WHERE seq = p.seq), t.site_id," \
    " l.world_id, l.source, t.thread FROM timeline_spans p CROSS JOIN timeline t ON t.seq = p.seq"               \
    " CROSS JOIN lanes l ON l.id = t.lane_id WHERE p.seq NOT IN temp.async_spans ORDER BY p.seq"

extern const import_format chrome_import;
extern const export_format chrome_export;

#endif
