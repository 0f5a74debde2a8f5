/* The Objects filter, as it is parsed and then applied to fields of each kind. */
#include "storage/features/trace/object_filter.h"
#include "support/fuzz.h"

static described_field fields[] = {
    {"health", 1, VALUE_I32, {0}},
    {"x", 2, VALUE_I64, {.scale = 1.0 / 65536, .unit = "m"}},
    {"state", 3, VALUE_U8, {.value_names = "idle,chase,dead=9"}},
    {"flags", 4, VALUE_U64, {.bit_names = "solid,,flying,top=63"}},
    {"target", 5, VALUE_U64, {.flags = FIELD_LINK}},
    {"velocity", 6, VALUE_F32 | 2 << 4, {0}}, /* It has three lanes. */
    {"max speed", 7, VALUE_F64, {.scale = 3.6}},
    {"alive", 8, VALUE_BOOL, {0}},
};

void fuzz_set_up(void)
{
    fuzz_seed_text("health < 20 and not (x > 0 or alive) || !(x == 1.5 m) && state != chase");
    fuzz_seed_text("flags has solid|flying or flying or flags & 0x10 or dead");
    fuzz_seed_text("target == null or target = untracked or target >= 18446744073709551615");
    fuzz_seed_text("abs(velocity.x) > 2 * velocity[1] - -3 / \"max speed\" + 1e308");
    fuzz_seed_text("changed(x) and changed(velocity.z) and health <= before(health) or raw(x) == nan or id == 7");
}

/* Returns a value with every lane made of this byte. */
static trace_value filled_value(value_format format, int byte)
{
    trace_value value = {.format = format};
    for (size_t lane = 0; lane < format_lanes(format); lane++) {
        memset(&value.lanes[lane], byte, format_width(format));
    }
    return value;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const int fills[] = {0, 1, 0x7F, 0x80, 0xFF};
    const stored_layout layout = {.name = "Bot", .fields = {.items = fields, .count = COUNT_OF(fields)}};
    failure why = {0};
    buffer text = {0};
    buffer_append(&text, data, size);
    object_filter *filter = filter_parse(buffer_text(&text), &layout, &why);
    fuzz_require((filter == NULL) == has_failed(&why), "a filter or a failure");
    for (size_t row = 0; row < COUNT_OF(fills) && filter != NULL; row++) {
        object_cell cells[COUNT_OF(fields)] = {0};
        object_cell *columns[COUNT_OF(fields)];
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            cells[i].after = filled_value(fields[i].format, fills[row]);
            if (row > 0) { /* The first object is new, and so had no values before. */
                cells[i].before = filled_value(fields[i].format, fills[row - 1]);
            }
            columns[i] = filter_reads_field(filter, i) ? &cells[i] : NULL;
        }
        filter_accepts(filter, columns, 0, row);
    }
    filter_free(filter);
    buffer_free(&text);
    return 0;
}
