/* Values as people read them: how they print, and that the text leads back to the same bits. */
#include "storage/features/trace/series.h"
#include "storage/features/trace/value_style.h"
#include "support/game.h"

static const value_style plain = {0};
static const value_style fixed = {.scale = 1.0 / 65536, .unit = "m"};
static const value_style states = {.value_names = "idle, chase,,dead=9,gone,lost=-1,idle,7"};
static const value_style flags = {.bit_names = "solid,,flying,top=31"};
static const value_style link_to = {.flags = FIELD_LINK};

static const char *printed(const value_style *style, trace_value value)
{
    static char text[512];
    buffer out = {0};
    style_append_value(&out, style, &value);
    snprintf(text, sizeof text, "%s", buffer_text(&out));
    buffer_free(&out);
    return text;
}

static void worked_examples_print_as_written(void **state)
{
    (void)state;
    assert_string_equal(printed(&fixed, (trace_value){VALUE_I32, {(uint32_t)-69861376}}), "-1066 m");
    assert_string_equal(printed(&fixed, (trace_value){VALUE_I32, {1000 * 65536 + 1}}), "1000.00002 m");
    assert_string_equal(printed(&fixed, (trace_value){format_of(VALUE_I32, 2), {98304, 0}}), "(1.5, 0) m");
    assert_string_equal(printed(&(value_style){.scale = 360.0 / 256}, (trace_value){VALUE_U8, {1}}), "1.40625");
    const char *const names[] = {[1] = "chase", [2] = "2", [9] = "dead", [10] = "gone", [255] = "lost"};
    for (uint64_t bits = 0; bits < COUNT_OF(names); bits++) {
        if (names[bits] != NULL) {
            assert_string_equal(printed(&states, (trace_value){VALUE_I8, {bits}}), names[bits]);
        }
    }
    assert_string_equal(printed(&flags, (trace_value){VALUE_I32, {0x80000107}}), "solid|flying|top|0x102");
    assert_string_equal(printed(&flags, (trace_value){VALUE_I32, {0}}), "0");
    assert_string_equal(printed(&link_to, (trace_value){VALUE_U64, {LINK_UNTRACKED}}), "untracked");
    assert_string_equal(printed(&link_to, (trace_value){VALUE_I16, {0xFFFF}}), "null");
    assert_string_equal(printed(&link_to, (trace_value){VALUE_I16, {0}}), "object 0");
}

/* A text that leads back to its value cannot be another value's too. Where none does, the raw value is part of it. */
static void two_values_that_differ_never_print_alike(void **state)
{
    (void)state;
    const value_style styles[] = {fixed, states, flags, link_to, {.scale = -57.29577951308232}, {.unit = "s"}};
    uint64_t seed = 16;
    for (int round = 0; round < 30000; round++) {
        const value_style *style = &styles[random_below(&seed, COUNT_OF(styles))];
        trace_value value = {.format = format_of(VALUE_I8 + (unsigned)random_below(&seed, 10), 1)};
        value.lanes[0] = random_next(&seed) >> random_below(&seed, 64) & mask_of_width(format_width(value.format));
        const char *text = printed(style, value);
        char raw[JSON_NUMBER_SIZE];
        lane_spell(raw, value.format, value.lanes[0]);
        if (strstr(text, "[raw ") != NULL) {
            assert_non_null(strstr(strstr(text, "[raw "), raw));
        } else if (!value_has_nan(&value)) {
            trace_value parsed;
            failure why = {0};
            if (!style_parse_value(style, value.format, "x", text, &parsed, &why) ||
                !values_are_same(&parsed, &value)) {
                fail_msg("%s was printed as %s, which does not lead back to it. %s", raw, text, why.message);
            }
        }
    }
}

static void a_text_that_a_field_cannot_take_is_refused_with_what_it_takes(void **state)
{
    (void)state;
    const struct {
        value_style style;
        value_format format;
        const char *text;
        const char *takes;
    } cases[] = {
        {plain, VALUE_U8, "256", "a whole number from 0 to 255"},
        {plain, VALUE_U64, "-1", "a whole number from 0 to 18446744073709551615"},
        {plain, VALUE_I8, "1.5", "a whole number from -128 to 127"},
        {plain, VALUE_I8, "", "a whole number"},
        {plain, VALUE_BOOL, "2", "true or false"},
        {plain, VALUE_F32, "1e39", "a number that a float can hold"},
        {plain, format_of(VALUE_F64, 2), "(1, 2, 3)", "2 values separated by commas"},
        {fixed, VALUE_I32, "32768 m", "a number from -32768 to 32767.99998"},
        {fixed, VALUE_I32, "nan", "a number from"},
        {states, VALUE_U8, "lost", "a name (idle"},
        {flags, VALUE_U8, "solid|top", "names of bits"},
        {link_to, VALUE_U8, "null", "an object's id"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        failure why = {0};
        assert_false(style_parse_value(&cases[i].style, cases[i].format, "x", cases[i].text, &(trace_value){0}, &why));
        if (strstr(why.message, cases[i].takes) == NULL) {
            fail_msg("%s", why.message);
        }
    }
}

static void a_diff_tells_two_nans_apart_by_their_bits(void **state)
{
    (void)state;
    for (uint32_t side = 0; side < 2; side++) {
        ph_world world = ph_world_open(side == 0 ? "a" : "b", PH_ROLE_STANDALONE);
        ph_wrote(ph_obj(world, 1), "x", PH_F32, &(uint32_t){0x7FC00000 + side}, 1);
        ph_tick(world);
    }
    const cJSON *diff = ask("/diff?a=a&b=b");
    assert_json(diff, "first.a_text", "'NaN (bits 0x7fc00000)'");
    assert_json(diff, "first.b_text", "'NaN (bits 0x7fc00001)'");
}

/* The extra draw takes the value that the other run's next draw has, so only its call site gives it away. */
static void a_diff_names_the_extra_draw_among_those_of_a_stage(void **state)
{
    (void)state;
    int extra_line = 0;
    for (int side = 0; side < 2; side++) {
        ph_world world = ph_world_open(side == 0 ? "a" : "b", PH_ROLE_STANDALONE);
        ph_stage stage = ph_stage_begin(world, "think");
        int draws = 0;
        for (int i = 0; i < 4; i++) {
            PH_WROTE(ph_obj(world, 1), "early", i);
            PH_WROTE(ph_obj(world, 9), "draws", ++draws);
            if (side == 1 && i == 1) {
                extra_line = __LINE__ + 1;
                PH_WROTE(ph_obj(world, 9), "draws", ++draws);
            }
        }
        if (side == 0) {
            PH_WROTE(ph_obj(world, 1), "early", 3);
        }
        ph_stage_end(stage);
        ph_tick(world);
    }
    const cJSON *diff = ask("/diff?a=a&b=b");
    assert_json(diff, "extra_write.run", "'b'");
    assert_json(diff, "extra_write.new", "3");
    assert_int_equal(json_get_int(json_get(diff, "extra_write"), "line", 0), extra_line);
    assert_json(diff, "differences.*.field", "['draws']");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(worked_examples_print_as_written),
        cmocka_unit_test(two_values_that_differ_never_print_alike),
        cmocka_unit_test(a_text_that_a_field_cannot_take_is_refused_with_what_it_takes),
        GAME_TEST(a_diff_tells_two_nans_apart_by_their_bits),
        GAME_TEST(a_diff_names_the_extra_draw_among_those_of_a_stage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
