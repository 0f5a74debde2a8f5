/* A field's value as someone types it, under any style. An input is a style_head, and then four strings: the unit, the
 * names of values, the names of bits, and what was typed. */
#include "storage/base/bytes.h"
#include "storage/features/trace/value_style.h"
#include "support/fuzz.h"

typedef struct style_head {
    double scale;
    uint32_t format;
    uint32_t flags;
} style_head;

static void add_seed(value_format format, value_style style, const char *typed)
{
    const char *const texts[] = {style.unit, style.value_names, style.bit_names, typed};
    buffer seed = {0};
    buffer_append(&seed, &(style_head){style.scale, format, style.flags}, sizeof(style_head));
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        buffer_append_text(&seed, texts[i] != NULL ? texts[i] : "");
        buffer_append_char(&seed, '\0');
    }
    fuzz_seed(seed.data, seed.size);
    buffer_free(&seed);
}

void fuzz_set_up(void)
{
    add_seed(VALUE_I32, (value_style){.scale = 1.0 / 65536, .unit = "m"}, " -1.5 m");
    add_seed(VALUE_I8, (value_style){.value_names = "idle,chase,dead=-9"}, "dead");
    add_seed(VALUE_U64, (value_style){.bit_names = "solid,,flying,top=63"}, "solid|top|0x2");
    add_seed(VALUE_U64, (value_style){.flags = FIELD_LINK}, "null");
    add_seed(VALUE_I64, (value_style){0}, "-9223372036854775808");
    add_seed(VALUE_BOOL, (value_style){0}, "true");
    add_seed(format_of(VALUE_F32, 3), (value_style){.scale = 3.6}, "(1e38, nan, -inf)");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bytes input = bytes_of(data, size);
    style_head head;
    bytes_read(&input, &head, sizeof head);
    char *texts[4];
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        texts[i] = fuzz_take_text(&input);
    }
    const value_style style = {head.scale, texts[0], texts[1], texts[2], head.flags};
    failure why = {0};
    trace_value value;
    bool is_value = style_parse_value(&style, (value_format)head.format, "field", texts[3], &value, &why);
    fuzz_require(is_value != has_failed(&why), "a value or a failure");
    if (is_value) {
        size_t width = format_width(value.format);
        for (size_t lane = 0; lane < format_lanes(value.format); lane++) {
            fuzz_require(width == 8 || value.lanes[lane] >> (8 * width) == 0, "a value that fits its field");
        }
        buffer shown = {0};
        style_append_value(&shown, &style, &value);
        buffer_free(&shown);
    }
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        free(texts[i]);
    }
    return 0;
}
