/* Unpacks a snapshot into JSON. Each row is printed as soon as it is complete, so a huge snapshot never exists as cJSON
 * items. Only the rows of node trees are kept, and are spliced into the text at the end. */
#include "storage/features/snapshots/snapshot_rows.h"

#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/features/drawing/shape.h"
#include "storage/features/snapshots/snapshot_trees.h"
#include "storage/journal/format.h"
#include "storage/session/db.h"

#include <math.h>

typedef struct unpacker {
    bytes packed;
    snapshot_json *out;
    buffer section;
    int64_t depth;
    cJSON *row;          /* The latest row, which later calls may add to. */
    bool is_row_in_tree; /* A tree has taken the row, and now owns it. */
    forest trees;
    int severity;
    buffer text; /* The row's value as plain text. */
    buffer scratch;
} unpacker;

/* These are in the order of ph_state. */
static const char *const state_names[] = {"off", "ok", "busy", "warning", "error"};
enum { STATE_BUSY = 2 };

const char *const control_type_names[] = {"button", "bool", "int", "float", "string", NULL};

static cJSON *read_string(unpacker *self)
{
    const char *text = bytes_string(&self->packed);
    buffer_clear(&self->scratch);
    text_append_clean(&self->scratch, text, strlen(text));
    return json_text(buffer_text(&self->scratch));
}

/* Reads a state into `into`, and returns the severity that it implies. */
static int read_state(unpacker *self, cJSON *into)
{
    size_t state = bytes_u8(&self->packed) % COUNT_OF(state_names);
    json_add(into, "state", json_text(state_names[state]));
    return (int)max_size(state, STATE_BUSY) - STATE_BUSY;
}

/* Finishes the latest row, which is printed unless a tree owns it. */
static void end_row(unpacker *self)
{
    if (self->row == NULL) {
        return;
    }
    json_add(self->row, "severity", json_text(severity_names[self->severity]));
    json_add(self->row, self->is_row_in_tree ? "description" : "text", json_text(buffer_text(&self->text)));
    self->out->warnings += self->severity == 1;
    self->out->errors += self->severity == 2;
    if (!self->is_row_in_tree) {
        json_print(&self->out->rows, self->row);
        buffer_append_char(&self->out->rows, ',');
        cJSON_Delete(self->row);
    }
    self->row = NULL;
    self->is_row_in_tree = false;
}

static void begin_row(unpacker *self, const char *kind)
{
    end_row(self);
    self->row = cJSON_CreateObject();
    self->severity = 0;
    buffer_clear(&self->text);
    json_add(self->row, "section", json_text(buffer_text(&self->section)));
    json_add(self->row, "depth", json_int(self->depth));
    json_add(self->row, "kind", json_text(kind));
    json_add(self->row, "name", read_string(self));
}

static void read_section(unpacker *self)
{
    const char *name = bytes_string(&self->packed);
    buffer_clear(&self->section);
    /* It is kept short, because every row repeats it. */
    text_append_clean(&self->section, name, strnlen(name, 1024));
    self->depth = 0;
}

static void read_push(unpacker *self)
{
    self->depth++;
}

static void read_pop(unpacker *self)
{
    self->depth = max_i64(self->depth - 1, 0);
}

static void read_severity(unpacker *self)
{
    self->severity = bytes_u8(&self->packed) % 3;
}

static void read_badge(unpacker *self)
{
    cJSON *badges = json_get(self->row, "badges");
    if (badges == NULL) {
        badges = json_add(self->row, "badges", cJSON_CreateArray());
    }
    cJSON *badge = json_push(badges, cJSON_CreateObject());
    read_state(self, badge);
    json_add(badge, "text", read_string(self));
}

static void read_summary(unpacker *self)
{
    cJSON *summary = cJSON_CreateObject();
    json_add(summary, "name", read_string(self));
    json_add(summary, "headline", read_string(self));
    json_add(summary, "detail", read_string(self));
    read_state(self, summary);
    json_add(summary, "active", cJSON_CreateBool(bytes_u8(&self->packed) != 0));
    buffer_clear(&self->out->summary);
    json_print(&self->out->summary, summary);
    cJSON_Delete(summary);
}

static void read_text(unpacker *self)
{
    const char *format = bytes_string(&self->packed);
    format_render(&self->text, format, &self->packed);
}

static void read_number(unpacker *self)
{
    double value = bytes_double(&self->packed);
    char text[JSON_NUMBER_SIZE];
    json_format_double(text, value);
    json_add(self->row, "value", json_double(value));
    buffer_append_text(&self->text, text);
}

static void read_bool(unpacker *self)
{
    bool value = bytes_u8(&self->packed) != 0;
    json_add(self->row, "value", cJSON_CreateBool(value));
    buffer_append_text(&self->text, value ? "true" : "false");
}

static void read_status(unpacker *self)
{
    self->severity = read_state(self, self->row);
    read_text(self);
}

static void read_ratio(unpacker *self)
{
    double value = bytes_double(&self->packed);
    bool has_text = bytes_u8(&self->packed) != 0;
    const char *text = bytes_string(&self->packed);
    const cJSON *stored = json_add(self->row, "value", json_double(value));
    if (has_text) {
        text_append_clean(&self->text, text, strlen(text));
    } else if (isfinite(value)) {
        buffer_printf(&self->text, "%.0f%%", value * 100);
    } else {
        buffer_append_text(&self->text, text_or(cJSON_GetStringValue(stored), ""));
    }
}

static void read_person(unpacker *self)
{
    json_add(self->row, "person_id", read_string(self));
    buffer_append_text(&self->text, buffer_text(&self->scratch));
    self->severity = read_state(self, self->row);
    const cJSON *roles = json_add(self->row, "roles", json_split(bytes_string(&self->packed)));
    const cJSON *role;
    cJSON_ArrayForEach (role, roles) {
        buffer_printf(&self->text, "%s%s", self->text.size > 0 ? ", " : "", role->valuestring);
    }
}

static void read_asset(unpacker *self)
{
    json_add(self->row, "path", read_string(self));
    buffer_append_text(&self->text, buffer_text(&self->scratch));
}

static void read_shapes(unpacker *self)
{
    json_add(self->row, "shapes", cJSON_CreateArray());
}

/* The row's text describes its first shape, or one that is invalid. */
static void read_shape(unpacker *self)
{
    shape it;
    shape_unpack(&self->packed, &it, &self->scratch);
    const char *tail = buffer_text(&self->scratch);
    const char *fault = it.head.kind < SHAPE_ANCHOR ? shape_fault(&it, tail) : "it is damaged";
    if (fault != NULL) {
        self->severity = 1;
        buffer_clear(&self->text);
        buffer_printf(&self->text, "Invalid %s: %s", shape_kinds[it.head.kind].name, fault);
        return;
    }
    json_add(json_push(json_get(self->row, "shapes"), shape_to_json(&it, tail)), "channel_number",
             json_int(it.head.channel));
    if (self->text.size == 0) {
        space local = shape_space(&it, tail);
        vec3 at = space_point(&local, shape_first_point(&it, tail));
        buffer_printf(&self->text, "%s at %g, %g, %g", shape_kinds[it.head.kind].name, (double)at.x, (double)at.y,
                      (double)at.z);
    }
}

static void note_handed_to_tree(unpacker *self, bool was_taken)
{
    self->is_row_in_tree = was_taken;
    if (!was_taken) {
        self->row = NULL; /* The forest has freed it. */
    }
}

static void read_tree(unpacker *self)
{
    note_handed_to_tree(self, forest_add_tree(&self->trees, self->row, self->out->rows.size));
}

static void read_branch(unpacker *self)
{
    uint32_t parent = bytes_u32(&self->packed);
    forest_add_branch(&self->trees, parent, bytes_double(&self->packed));
}

/* Adding to a branch that has already forked is the game's mistake, so the row says so, as an error. */
static void add_to_branch(unpacker *self, uint32_t branch, uint32_t shared_branch)
{
    if (forest_has_branched(&self->trees, branch)) {
        self->severity = 2;
        buffer_clear(&self->text);
        buffer_append_text(&self->text, "added to a parent that has already branched");
    }
    note_handed_to_tree(self, forest_add_node(&self->trees, self->row, branch, shared_branch));
}

static void read_node(unpacker *self)
{
    uint32_t branch = bytes_u32(&self->packed);
    uint64_t id = bytes_u64(&self->packed);
    json_add(self->row, "node", id != 0 ? json_object_id(id) : cJSON_CreateNull());
    read_text(self);
    add_to_branch(self, branch, 0);
}

static void read_shared(unpacker *self)
{
    buffer_append_text(&self->text, "shared");
    note_handed_to_tree(self, forest_add_shared(&self->trees, self->row, bytes_u32(&self->packed)));
}

static void read_link(unpacker *self)
{
    uint32_t branch = bytes_u32(&self->packed);
    buffer_append_text(&self->text, "uses the shared subtree");
    add_to_branch(self, branch, bytes_u32(&self->packed));
}

static void read_button(unpacker *self)
{
    (void)self;
}

static void read_control(unpacker *self)
{
    cJSON *control = cJSON_CreateObject();
    json_add(control, "type", json_text(control_type_names[bytes_u8(&self->packed) % (CONTROL_STRING + 1)]));
    double min = bytes_double(&self->packed);
    double max = bytes_double(&self->packed);
    json_add(control, "min", min < max ? json_double(min) : cJSON_CreateNull());
    json_add(control, "max", min < max ? json_double(max) : cJSON_CreateNull());
    json_add(control, "key", read_string(self));
    json_set(self->row, "control", control);
}

/* How to read each op. Those with a `row_kind` start a new row. */
static const struct {
    void (*read)(unpacker *self);
    const char *row_kind;
} operations[SNAPSHOT_OP_COUNT] = {
    [SNAPSHOT_SECTION] = {read_section, NULL},   [SNAPSHOT_PUSH] = {read_push, NULL},
    [SNAPSHOT_POP] = {read_pop, NULL},           [SNAPSHOT_SEVERITY] = {read_severity, NULL},
    [SNAPSHOT_BADGE] = {read_badge, NULL},       [SNAPSHOT_SUMMARY] = {read_summary, NULL},
    [SNAPSHOT_TEXT] = {read_text, "text"},       [SNAPSHOT_NUMBER] = {read_number, "number"},
    [SNAPSHOT_BOOL] = {read_bool, "bool"},       [SNAPSHOT_STATUS] = {read_status, "status"},
    [SNAPSHOT_RATIO] = {read_ratio, "ratio"},    [SNAPSHOT_PERSON] = {read_person, "person"},
    [SNAPSHOT_ASSET] = {read_asset, "asset"},    [SNAPSHOT_SHAPE] = {read_shape, NULL},
    [SNAPSHOT_BRANCH] = {read_branch, NULL},     [SNAPSHOT_SHAPES] = {read_shapes, "shape"},
    [SNAPSHOT_TREE] = {read_tree, "tree"},       [SNAPSHOT_NODE] = {read_node, "node"},
    [SNAPSHOT_SHARED] = {read_shared, "shared"}, [SNAPSHOT_LINK] = {read_link, "link"},
    [SNAPSHOT_BUTTON] = {read_button, "button"}, [SNAPSHOT_CONTROL] = {read_control, NULL},
};

/* The state for merging tree rows into the printed text of the other rows. */
typedef struct splice {
    buffer others;
    size_t copied;
    buffer *rows;
} splice;

static void add_tree_row(cJSON *row, size_t position, void *user)
{
    splice *self = user;
    buffer_append(self->rows, self->others.data + self->copied, position - self->copied);
    self->copied = position;
    json_print(self->rows, row);
    buffer_append_char(self->rows, ',');
}

/* Puts each tree's rows where the tree was begun. */
static void splice_in_trees(unpacker *self)
{
    splice state = {.others = self->out->rows, .rows = &self->out->rows};
    *state.rows = (buffer){.failed = state.others.failed};
    forest_finish(&self->trees, add_tree_row, &state);
    buffer_append(state.rows, state.others.data + state.copied, state.others.size - state.copied);
    buffer_free(&state.others);
}

void snapshot_to_json(bytes packed, snapshot_json *out)
{
    unpacker self = {.packed = packed, .out = out};
    buffer_clear(&out->rows);
    buffer_clear(&out->summary);
    out->warnings = out->errors = 0;
    buffer_append_char(&out->rows, '[');
    for (uint8_t op; self.packed.left > 0 && (op = bytes_u8(&self.packed)) < SNAPSHOT_OP_COUNT;) {
        if (operations[op].row_kind != NULL) {
            begin_row(&self, operations[op].row_kind);
        }
        operations[op].read(&self);
    }
    end_row(&self);
    if (self.trees.nodes.capacity > 0) {
        splice_in_trees(&self);
    }
    if (out->rows.size > 1) {
        out->rows.size--; /* This drops the last comma. */
    }
    buffer_append_char(&out->rows, ']');
    buffer_free(&self.section);
    buffer_free(&self.text);
    buffer_free(&self.scratch);
}

void snapshot_json_free(snapshot_json *json)
{
    buffer_free(&json->rows);
    buffer_free(&json->summary);
}
