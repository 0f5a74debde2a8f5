/* query_tracked gives a page of the table of one layout's objects at the end of a frame, and query_positions where they
 * are. Both read each series from its last keyframe, so they cost the same however long the session is. */
#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/features/trace/object_filter.h"
#include "storage/features/trace/text_table.h"
#include "storage/features/trace/trace_names.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_PAGE_CELLS = 200000, MAX_POSITIONS = 100000 };

/* How a row sorts. A missing value or a NaN comes last in either order. */
typedef struct sort_key {
    bool is_missing;
    uint64_t lanes[VALUE_MAX_LANES]; /* They are mapped so that their order as unsigned numbers is the wanted one. */
} sort_key;

typedef struct object_row {
    uint64_t object;
    bool is_new;
    sort_key key;
} object_row;

typedef ARRAY_OF(object_row) row_list;

/* A world at one frame. */
typedef struct frame_view {
    trace_reader reader;
    trace_frame pass; /* It is zeroed for a world with no trace. */
} frame_view;

static bool open_view(frame_view *self, db *file, const cJSON *arguments)
{
    *self = (frame_view){.reader = {.file = file, .world_id = json_get_int(arguments, "world", 0)}};
    return DB_NUMBER(file, "SELECT 1 FROM trace_frames WHERE world_id = ?", db_int(self->reader.world_id)) &&
           find_pass(&self->reader, arguments, &self->pass);
}

/* Lists the objects that have the layout as the frame ends. Returns how many lost it in the frame. */
static size_t list_members(frame_view *self, const stored_layout *layout, row_list *rows)
{
    size_t ended_count = 0;
    uint32_t buckets = trace_buckets_of(&self->reader, layout->membership_id);
    for (int bucket = 0; bucket < TRACE_BUCKETS; bucket++) {
        if ((buckets >> bucket & 1) == 0) {
            continue;
        }
        series_scanner scanner = {&self->reader, layout->membership_id, .bucket = bucket};
        series_state born = {0};
        scanner_seek(&scanner, self->pass.pass_step - 1);
        for (trace_write write; scanner_next(&scanner, self->pass.last_step, &write);) {
            ended_count += write.new.format == 0;
            if (write.old.format == 0 && series_reserve(&born, born.count + 1, 1)) {
                series_add(&born, write.object);
            }
        }
        for (size_t slot = 0; slot < scanner.state.count; slot++) {
            uint64_t object = scanner.state.ids[slot];
            if ((scanner.state.formats[slot] & SLOT_FORMAT) != 0 &&
                !ARRAY_PUSH(rows, (object_row){object, .is_new = series_find(&born, object) != NO_SLOT})) {
                fail_out_of_memory(&self->reader.file->failure);
            }
        }
        series_free(&born);
        scanner_free(&scanner);
    }
    return ended_count;
}

/* Reads one field for some rows, and returns a cell for each, which the caller frees. Returns NULL on failure. */
static object_cell *read_cells(frame_view *self, int64_t field_id, const object_row *rows, size_t count)
{
    object_cell *cells = calloc(count + 1, sizeof *cells);
    if (cells == NULL) {
        fail_out_of_memory(&self->reader.file->failure);
        return NULL;
    }
    uint32_t buckets = 0;
    for (size_t i = 0; i < count; i++) {
        buckets |= UINT32_C(1) << trace_bucket_of(rows[i].object);
    }
    for (int bucket = 0; bucket < TRACE_BUCKETS; bucket++) {
        series_scanner scanner = {&self->reader, field_id, .bucket = bucket};
        for (int is_after = 0; is_after < 2 && (buckets >> bucket & 1); is_after++) {
            scanner_seek(&scanner, is_after ? self->pass.last_step : self->pass.pass_step - 1);
            for (size_t i = 0; i < count; i++) {
                if (trace_bucket_of(rows[i].object) == bucket) {
                    trace_value *value = is_after ? &cells[i].after : &cells[i].before;
                    *value = series_value(&scanner.state, series_find(&scanner.state, rows[i].object));
                }
            }
        }
        scanner_free(&scanner);
    }
    for (size_t i = 0; i < count; i++) {
        if (rows[i].is_new) {
            cells[i].before = (trace_value){0}; /* Any earlier value was another object's. */
        }
    }
    return cells;
}

/* ---- Choosing and ordering the rows ---- */

static const described_field *find_column(frame_view *self, const stored_layout *layout, const char *name)
{
    const described_field *field = layout_field(layout, name, false);
    if (field == NULL) {
        fail_as_not_in_layout(&self->reader.file->failure, layout, name, strlen(name));
    }
    return field;
}

static void keep_matching_rows(frame_view *self, const stored_layout *layout, const char *where, row_list *rows)
{
    db *file = self->reader.file;
    object_filter *filter = filter_parse(where, layout, &file->failure);
    object_cell **columns = calloc(layout->fields.count, sizeof *columns); /* NOLINT(*-sizeof-*) */
    if (columns == NULL) {
        fail_out_of_memory(&file->failure);
    }
    for (size_t i = 0; columns != NULL && i < layout->fields.count && db_ok(file); i++) {
        if (filter_reads_field(filter, i)) {
            columns[i] = read_cells(self, layout->fields.items[i].id, rows->items, rows->count);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < rows->count && db_ok(file); i++) {
        if (filter_accepts(filter, columns, i, rows->items[i].object)) {
            rows->items[kept++] = rows->items[i];
        }
    }
    rows->count = kept;
    for (size_t i = 0; columns != NULL && i < layout->fields.count; i++) {
        free(columns[i]);
    }
    free((void *)columns);
    filter_free(filter);
}

/* Rows that are known to have changed move to the front, so that each further field is read for fewer. */
static void keep_changed_rows(frame_view *self, const stored_layout *layout, row_list *rows)
{
    size_t kept = 0;
    for (size_t index = 0; index < layout->fields.count && kept < rows->count; index++) {
        size_t first = kept;
        object_cell *cells = read_cells(self, layout->fields.items[index].id, rows->items + first, rows->count - first);
        for (size_t i = first; cells != NULL && i < rows->count; i++) {
            if (!values_are_same(&cells[i - first].before, &cells[i - first].after)) {
                object_row changed = rows->items[i];
                rows->items[i] = rows->items[kept];
                rows->items[kept++] = changed;
            }
        }
        free(cells);
    }
    rows->count = kept;
}

static sort_key key_of(const value_style *style, const trace_value *value, bool is_descending)
{
    const uint64_t top_bit = UINT64_C(1) << 63;
    bool is_null_link = (style->flags & FIELD_LINK) && link_target(value->format, value->lanes[0]) == LINK_NULL;
    sort_key key = {.is_missing = value->format == 0 || !value_is_number(value) || is_null_link};
    for (size_t lane = 0; lane < format_lanes(value->format) && !key.is_missing; lane++) {
        uint64_t ordered;
        if (format_is_float(value->format)) {
            double number = lane_as_double(value->format, value->lanes[lane]);
            memcpy(&ordered, &number, sizeof ordered);
            ordered = ordered & top_bit ? ~ordered : ordered | top_bit;
        } else if (format_type(value->format) == VALUE_U64) {
            ordered = value->lanes[lane];
        } else {
            bool is_negative = lane_is_negative(value->format, value->lanes[lane], &ordered);
            ordered = is_negative ? top_bit - ordered : top_bit + ordered;
        }
        key.lanes[lane] = is_descending != (style->scale < 0) ? ~ordered : ordered;
    }
    return key;
}

static int compare_rows(const void *first, const void *second)
{
    const object_row *a = first;
    const object_row *b = second;
    if (a->key.is_missing != b->key.is_missing) {
        return a->key.is_missing - b->key.is_missing;
    }
    for (size_t lane = 0; lane < VALUE_MAX_LANES; lane++) {
        if (a->key.lanes[lane] != b->key.lanes[lane]) {
            return a->key.lanes[lane] < b->key.lanes[lane] ? -1 : 1;
        }
    }
    return (a->object > b->object) - (a->object < b->object);
}

static void sort_rows(frame_view *self, const stored_layout *layout, const cJSON *arguments, row_list *rows)
{
    bool is_descending = strcmp(json_get_text(arguments, "order", ""), "desc") == 0;
    const char *name = json_get_text(arguments, "sort", NULL);
    bool is_by_id = name == NULL || (strcmp(name, "id") == 0 && layout_field(layout, name, false) == NULL);
    const described_field *field = is_by_id ? NULL : find_column(self, layout, name);
    object_cell *cells = field != NULL ? read_cells(self, field->id, rows->items, rows->count) : NULL;
    for (size_t i = 0; i < rows->count; i++) {
        if (cells != NULL) {
            rows->items[i].key = key_of(&field->style, &cells[i].after, is_descending);
        } else if (is_descending) {
            rows->items[i].key.lanes[0] = ~rows->items[i].object;
        }
    }
    free(cells);
    if (rows->count > 1) {
        qsort(rows->items, rows->count, sizeof *rows->items, compare_rows);
    }
}

/* ---- The answer ---- */

static cJSON *names_json(const char *list)
{
    cJSON *names = cJSON_CreateArray();
    buffer name = {0};
    for (name_cursor it = {.rest = list}; names_next(&it);) {
        buffer_clear(&name);
        buffer_append(&name, it.name, it.size);
        json_push(names, json_text(buffer_text(&name)));
    }
    buffer_free(&name);
    return names;
}

static cJSON *field_json(const described_field *field)
{
    const value_style *style = &field->style;
    cJSON *json = cJSON_CreateObject();
    json_add(json, "field", json_text(field->name));
    json_add(json, "components", json_int((int64_t)format_lanes(field->format)));
    json_add(json, "scale", style_is_scaled(style) ? json_double(style->scale) : cJSON_CreateNull());
    json_add(json, "unit", json_text(*style->unit != '\0' ? style->unit : NULL));
    json_add(json, "value_names", names_json(style->value_names));
    json_add(json, "bit_names", names_json(style->bit_names));
    json_add(json, "is_link", cJSON_CreateBool((style->flags & FIELD_LINK) != 0));
    json_add(json, "is_editable", cJSON_CreateBool((style->flags & FIELD_EDITABLE) != 0));
    return json;
}

static void describe_cell(frame_view *self, const described_field *field, uint64_t object, const object_cell *cell,
                          cJSON *json)
{
    value_source source = {&self->reader, field->name, object, self->pass.last_step, &field->style};
    reading_add(json, "value", source, &cell->after);
    if (!values_are_same(&cell->before, &cell->after)) {
        reading_add(json, "before", source, &cell->before);
        readings_tell_apart(json, (const char *const[]){"before", "value"}, &cell->before, &cell->after);
    }
}

static void add_globals(frame_view *self, const stored_layout *layout, cJSON *globals)
{
    for (size_t i = 0; i < layout->fields.count; i++) {
        const described_field *field = &layout->fields.items[i];
        if (field->style.flags & FIELD_GLOBAL) {
            object_cell *cell = read_cells(self, field->id, &(object_row){.object = TRACE_GLOBAL_OBJECT}, 1);
            if (cell != NULL && cell->after.format != 0) {
                describe_cell(self, field, TRACE_GLOBAL_OBJECT, cell, json_push(globals, field_json(field)));
            }
            free(cell);
        }
    }
}

static void add_column(frame_view *self, const described_field *field, const object_row *rows, size_t count,
                       cJSON *answer)
{
    json_push(json_get(answer, "columns"), json_text(field->name));
    object_cell *cells = read_cells(self, field->id, rows, count);
    const cJSON *object = cJSON_GetArrayItem(json_get(answer, "objects"), 0);
    for (size_t i = 0; i < count && cells != NULL && object != NULL; i++, object = object->next) {
        describe_cell(self, field, rows[i].object, &cells[i],
                      json_push(json_get(object, "cells"), cJSON_CreateObject()));
    }
    free(cells);
}

static void add_page(frame_view *self, const stored_layout *layout, const cJSON *names, const object_row *rows,
                     size_t count, cJSON *answer)
{
    size_t column_count = names != NULL ? (size_t)cJSON_GetArraySize(names) : layout->fields.count;
    if (count * column_count > MAX_PAGE_CELLS) {
        fail_with(&self->reader.file->failure, FAILURE_TOO_LARGE,
                  "a page may have %d cells; ask for fewer objects or fields", MAX_PAGE_CELLS);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        cJSON *place = place_json(&self->reader, rows[i].object, self->pass.end_ns);
        cJSON *object = json_push(json_get(answer, "objects"), cJSON_CreateObject());
        json_add(object, "object", json_object_id(rows[i].object));
        json_add(object, "object_name", json_text(json_get_text(place, "object_name", NULL)));
        json_add(object, "is_new", cJSON_CreateBool(rows[i].is_new));
        json_add(object, "cells", cJSON_CreateArray());
        cJSON_Delete(place);
    }
    for (size_t i = 0; names == NULL && i < layout->fields.count; i++) {
        add_column(self, &layout->fields.items[i], rows, count, answer);
    }
    const cJSON *name;
    cJSON_ArrayForEach (name, names) {
        const described_field *field = find_column(self, layout, name->valuestring);
        if (field != NULL) {
            add_column(self, field, rows, count, answer);
        }
    }
}

/* Fills in the table. `wanted` is the object whose page is asked for, or NULL. */
static void add_table(frame_view *self, const stored_layout *layout, const cJSON *arguments, const uint64_t *wanted,
                      row_list *rows, cJSON *answer)
{
    json_set(answer, "layout", json_text(layout->name));
    for (size_t i = 0; i < layout->fields.count; i++) {
        json_push(json_get(answer, "fields"), field_json(&layout->fields.items[i]));
    }
    int64_t new_count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        new_count += rows->items[i].is_new;
    }
    const char *where = json_get_text(arguments, "where", "");
    if (where[strspn(where, " ")] != '\0') {
        keep_matching_rows(self, layout, where, rows);
    }
    if (argument_flag(arguments, "changed")) {
        keep_changed_rows(self, layout, rows);
    }
    sort_rows(self, layout, arguments, rows);
    size_t limit = (size_t)json_get_int(arguments, "limit", PAGE_DEFAULT_LIMIT);
    size_t offset = min_size((size_t)json_get_int(arguments, "offset", 0), rows->count);
    for (size_t i = 0; wanted != NULL && i < rows->count; i++) {
        if (rows->items[i].object == *wanted) {
            offset = i - i % limit;
        }
    }
    json_set(answer, "offset", json_int((int64_t)offset));
    json_set(answer, "match_count", json_int((int64_t)rows->count));
    json_set(answer, "new_count", json_int(new_count));
    const object_row *page_rows = rows->count > 0 ? rows->items + offset : NULL;
    add_page(self, layout, json_get(arguments, "field"), page_rows, min_size(limit, rows->count - offset), answer);
}

static void fail_as_unknown_layout(frame_view *self, const char *name, const cJSON *known)
{
    buffer names = {0};
    const cJSON *layout;
    cJSON_ArrayForEach (layout, known) {
        buffer_printf(&names, "%s\"%s\"", names.size > 0 ? ", " : "", json_get_text(layout, "layout", ""));
    }
    fail_with(&self->reader.file->failure, FAILURE_NOT_FOUND, "the world has no layout \"%.80s\"; it has %.600s", name,
              names.size > 0 ? buffer_text(&names) : "none");
    buffer_free(&names);
}

static void add_layouts(frame_view *self, const cJSON *arguments, cJSON *answer)
{
    const char *name = json_get_text(arguments, "layout", NULL);
    const char *object_text = json_get_text(arguments, "object", NULL);
    uint64_t object = 0;
    bool has_object = object_text != NULL && find_object(&self->reader, object_text, &object);
    if (name == NULL && has_object) {
        const stored_layout *own = layout_of_object(&self->reader, object, self->pass.last_step, NULL);
        name = own != NULL ? own->name : NULL;
    }
    const layout_list *layouts = layouts_of(&self->reader);
    bool has_table = false;
    for (size_t i = 0; i < layouts->count; i++) {
        const stored_layout *layout = &layouts->items[i];
        if (layout->name[0] == '\0') {
            add_globals(self, layout, json_get(answer, "globals"));
            continue;
        }
        row_list rows = {0};
        size_t ended_count = list_members(self, layout, &rows);
        cJSON *entry = json_push(json_get(answer, "layouts"), cJSON_CreateObject());
        json_add(entry, "layout", json_text(layout->name));
        json_add(entry, "count", json_int((int64_t)rows.count));
        if (!has_table && (name == NULL || strcmp(name, layout->name) == 0)) {
            has_table = true;
            json_set(answer, "ended_count", json_int((int64_t)ended_count));
            add_table(self, layout, arguments, has_object ? &object : NULL, &rows, answer);
        }
        ARRAY_FREE(&rows);
    }
    if (!has_table && name != NULL) {
        fail_as_unknown_layout(self, name, json_get(answer, "layouts"));
    }
}

/* Says why the values may not be those that were asked for, if there is a reason. */
static void append_doubt(buffer *out, frame_view *self, const cJSON *arguments)
{
    const trace_frame *pass = &self->pass;
    db *file = self->reader.file;
    db_value world = db_int(self->reader.world_id);
    cJSON *asked = NULL;
    if (json_get(arguments, "frame") == NULL) {
        asked =
            DB_OBJECT(file, "SELECT tick, frame FROM frames WHERE world_id = ? AND end_ns >= ? ORDER BY end_ns LIMIT 1",
                      world, argument_int(arguments, "at"));
    }
    if (json_get(arguments, "frame") == NULL && asked == NULL) {
        /* The end of the latest frame may reach the file a commit before the end of its trace. */
        asked = DB_OBJECT(
            file, "SELECT tick, frame FROM frames WHERE world_id = ? AND tick > ? + 1 ORDER BY tick DESC LIMIT 1",
            world, db_int(pass->tick));
    }
    cJSON *gaps = gaps_between(&self->reader, pass->tick, pass->tick);
    if (json_get_int(asked, "tick", pass->tick) != pass->tick) {
        buffer_printf(out, "Frame %" PRId64 " has no trace, so these are the values of frame %" PRId64 ".",
                      json_get_int(asked, "frame", 0), pass->frame);
    } else if (cJSON_GetArraySize(gaps) > 0) {
        buffer_append_text(out, "These values may be out of date, because ");
        gaps_append_text(out, gaps);
        buffer_append_char(out, '.');
    } else if (pass->open_stages > 0) {
        buffer_append_text(out, "These values may be out of date, because a stage was still open.");
    }
    cJSON_Delete(gaps);
    cJSON_Delete(asked);
}

cJSON *query_tracked(db *file, const cJSON *arguments)
{
    frame_view self;
    bool is_traced = open_view(&self, file, arguments);
    cJSON *answer = DB_OBJECT(file,
                              "SELECT ? AS world_id, ? AS frame, ? AS time_ns, NULL AS layout, 0 AS offset,"
                              " 0 AS match_count, 0 AS new_count, 0 AS ended_count",
                              db_int(self.reader.world_id), db_int_if(is_traced, self.pass.frame),
                              db_int_if(is_traced, self.pass.end_ns));
    const char *const lists[] = {"layouts", "globals", "fields", "columns", "objects"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        json_add(answer, lists[i], cJSON_CreateArray());
    }
    buffer doubt = {0};
    if (is_traced) {
        append_doubt(&doubt, &self, arguments);
    }
    json_add(answer, "doubt", json_text(doubt.size > 0 ? buffer_text(&doubt) : NULL));
    buffer_free(&doubt);
    if (is_traced) {
        add_layouts(&self, arguments, answer);
    }
    trace_reader_free(&self.reader);
    return answer;
}

/* ---- Positions ---- */

/* Copies a position field into `positions`, which has three numbers for each row. A vector fills several axes. */
static void read_axis(frame_view *self, const described_field *field, size_t axis, const row_list *rows,
                      double *positions)
{
    object_cell *cells = read_cells(self, field->id, rows->items, rows->count);
    for (size_t i = 0; cells != NULL && i < rows->count; i++) {
        const trace_value *value = &cells[i].after;
        for (size_t lane = 0; lane < format_lanes(value->format) && axis + lane < 3; lane++) {
            double number = value->format != 0 ? style_number(&field->style, value->format, value->lanes[lane]) : NAN;
            positions[3 * i + axis + lane] = number;
        }
    }
    free(cells);
}

static bool has_position(const stored_layout *layout)
{
    unsigned flags = 0;
    for (size_t i = 0; i < layout->fields.count; i++) {
        flags |= layout->fields.items[i].style.flags;
    }
    return layout->membership_id != 0 && (flags & (FIELD_POSITION_X | FIELD_POSITION_Y | FIELD_POSITION_Z)) != 0;
}

/* An object whose position is not finite is counted, but not listed. */
static cJSON *placed_layout_json(frame_view *self, const stored_layout *layout)
{
    row_list rows = {0};
    list_members(self, layout, &rows);
    cJSON *json = cJSON_CreateObject();
    json_add(json, "layout", json_text(layout->name));
    json_add(json, "count", json_int((int64_t)rows.count));
    cJSON *objects = json_add(json, "objects", cJSON_CreateArray());
    cJSON *numbers = json_add(json, "positions", cJSON_CreateArray());
    rows.count = min_size(rows.count, MAX_POSITIONS);
    double *positions = calloc(3 * rows.count + 1, sizeof *positions);
    if (positions == NULL) {
        fail_out_of_memory(&self->reader.file->failure);
    }
    for (size_t i = 0; positions != NULL && i < layout->fields.count; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            if (layout->fields.items[i].style.flags & (unsigned)FIELD_POSITION_X << axis) {
                read_axis(self, &layout->fields.items[i], axis, &rows, positions);
            }
        }
    }
    for (size_t i = 0; positions != NULL && i < rows.count; i++) {
        const double *at = positions + 3 * i;
        if (isfinite(at[0]) && isfinite(at[1]) && isfinite(at[2])) {
            json_push(objects, json_object_id(rows.items[i].object));
            for (size_t axis = 0; axis < 3; axis++) {
                json_push(numbers, json_double(at[axis]));
            }
        }
    }
    free(positions);
    ARRAY_FREE(&rows);
    return json;
}

cJSON *query_positions(db *file, const cJSON *arguments)
{
    frame_view self;
    bool is_traced = open_view(&self, file, arguments);
    cJSON *answer = DB_OBJECT(file, "SELECT ? AS world_id, ? AS frame", db_int(self.reader.world_id),
                              db_int_if(is_traced, self.pass.frame));
    cJSON *placed = json_add(answer, "layouts", cJSON_CreateArray());
    const layout_list *layouts = layouts_of(&self.reader);
    for (size_t i = 0; is_traced && i < layouts->count; i++) {
        if (has_position(&layouts->items[i])) {
            json_push(placed, placed_layout_json(&self, &layouts->items[i]));
        }
    }
    trace_reader_free(&self.reader);
    return answer;
}

/* ---- Text ---- */

static void append_cell(buffer *out, const cJSON *cell)
{
    const cJSON *before = json_get(cell, "before");
    if (before != NULL && !cJSON_IsNull(before)) {
        reading_append_added(out, cell, "before");
        buffer_append_text(out, " -> ");
    }
    reading_append_with_raw(out, cell, "value");
}

static void append_table(buffer *out, const cJSON *answer)
{
    const cJSON *objects = json_get(answer, "objects");
    const cJSON *columns = json_get(answer, "columns");
    int64_t offset = json_get_int(answer, "offset", 0);
    int64_t end = offset + cJSON_GetArraySize(objects);
    int64_t match_count = json_get_int(answer, "match_count", 0);
    buffer_printf(out, "\n%s: %" PRId64 " matching. A value that changed in this frame shows as old -> new.\n",
                  json_get_text(answer, "layout", ""), match_count);
    text_table table = {.columns = 1 + (size_t)cJSON_GetArraySize(columns)};
    buffer_append_text(table_next_cell(&table), "object");
    const cJSON *it;
    cJSON_ArrayForEach (it, columns) {
        buffer_append_text(table_next_cell(&table), it->valuestring);
    }
    const cJSON *object;
    cJSON_ArrayForEach (object, objects) {
        table_add_object(&table, object);
        cJSON_ArrayForEach (it, json_get(object, "cells")) {
            append_cell(table_next_cell(&table), it);
        }
    }
    table_finish(&table, out);
    if (end < match_count) {
        buffer_printf(out, "More: call again with offset %" PRId64 "\n", end);
    }
}

void tracked_append_text(buffer *out, const cJSON *answer)
{
    const cJSON *layouts = json_get(answer, "layouts");
    const cJSON *globals = json_get(answer, "globals");
    if (cJSON_GetArraySize(layouts) + cJSON_GetArraySize(globals) == 0) {
        buffer_append_text(out, "The world tracks no objects; ph_layout_add and ph_track_object describe them\n");
        return;
    }
    buffer_printf(out, "At the end of frame %" PRId64 "\n", json_get_int(answer, "frame", 0));
    if (json_get_text(answer, "doubt", NULL) != NULL) {
        buffer_printf(out, "%s\n", json_get_text(answer, "doubt", ""));
    }
    const cJSON *it;
    cJSON_ArrayForEach (it, layouts) {
        buffer_printf(out, "Layout %s: %" PRId64 "\n", json_get_text(it, "layout", ""), json_get_int(it, "count", 0));
    }
    cJSON_ArrayForEach (it, globals) {
        buffer_printf(out, "Global %s: ", json_get_text(it, "field", ""));
        append_cell(out, it);
        buffer_append_char(out, '\n');
    }
    if (cJSON_GetArraySize(layouts) > 0) {
        append_table(out, answer);
    }
}
