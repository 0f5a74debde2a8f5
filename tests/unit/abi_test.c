/* What a game built with an older header relies on. None of these figures may change, but for a struct that grows: its
 * size here stays, and its new fields start at or past that size, since older games leave the padding unset. */
#include "support/game.h"

/* clang-format off */
#define FIXED(type, size) {#type, sizeof(type), size}
#define LAST_FIELD(type, field, offset) {#type, offsetof(type, field), offset}
#define LAST_NUMBER(name, number) {#name, name, number}
/* clang-format on */

static void layouts_and_numbers_are_those_of_the_first_release(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        size_t actual, expected;
    } figures[] = {
        FIXED(ph_ref, 16),
        FIXED(ph_site, 48),
        FIXED(ph_vec3, 12),
        FIXED(ph_transform, 40),
        FIXED(ph_shape, 64),
        FIXED(ph_modifier, 24),
        FIXED(ph_text_room, 512),
        FIXED(ph_draw_line, 36),
        FIXED(ph_draw_triangle, 44),
        FIXED(ph_draw_text, 48),
        LAST_FIELD(ph_config, no_crash_hook, 106),
        LAST_FIELD(ph_message_desc, payload, 56),
        LAST_FIELD(ph_attachment_desc, text, 64),
        LAST_FIELD(ph_provider_desc, user, 40),
        LAST_FIELD(ph_summary, active, 28),
        LAST_FIELD(ph_report_entry_desc, payload, 32),
        LAST_FIELD(ph_command_desc, server_only, 44),
        LAST_FIELD(ph_forwarding, timeout_ms, 16),
        LAST_FIELD(ph_variable, string, 64),
        LAST_FIELD(ph_actions, user, 16),
        LAST_FIELD(ph_time_control, user, 24),
        LAST_FIELD(ph_page_desc, path, 40),
        LAST_FIELD(ph_view, forward, 20),
        LAST_FIELD(ph_column_desc, first_id, 80),
        LAST_FIELD(ph_log_channel_desc, icon, 16),
        LAST_FIELD(ph_log_output_desc, user, 32),
        LAST_FIELD(ph_log_entry, dropped, 88),
        LAST_FIELD(ph_draw_list, left_out, 48),
        LAST_FIELD(ph_answer, ok, 16),
        LAST_FIELD(ph_completion, help, 16),
        LAST_FIELD(ph_event_info, line, 88),
        LAST_FIELD(ph_report_info, errors, 80),
        LAST_FIELD(ph_provider_info, name, 32),
        LAST_FIELD(ph_row_info, severity, 52),
        LAST_NUMBER(PH_ERROR_SYSTEM, 4),
        LAST_NUMBER(PH_REPORTS_ALWAYS, 3),
        LAST_NUMBER(PH_ROLE_CLIENT, 3),
        LAST_NUMBER(PH_STATE_ERROR, 4),
        LAST_NUMBER(PH_VARIABLE_STRING, 3),
        LAST_NUMBER(PH_SHAPE_CUSTOM, 16),
        LAST_NUMBER(PH_MODIFIER_MATRIX, 15),
        LAST_NUMBER(PH_F64, 11),
    };
    if (sizeof(void *) != 8) {
        skip();
    }
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (figures[i].actual != figures[i].expected) {
            fail_msg("%s has %zu, and was released with %zu", figures[i].name, figures[i].actual, figures[i].expected);
        }
    }
}

static void fields_past_the_given_size_are_not_read(void **state)
{
    (void)state;
    ph_attachment_desc older = {.name = "a.sav", .data = "x", .size = 1, .text = "unknown to an older game"};
    assert_int_equal(ph_attach_sized(&older, offsetof(ph_attachment_desc, text)), PH_OK);
    struct {
        ph_attachment_desc known;
        double unknown_to_this_library;
    } newer = {{.name = "b.sav", .data = "x", .size = 1}, 1};
    assert_int_equal(ph_attach_sized(&newer.known, sizeof newer), PH_OK);
    assert_string_equal(sql("SELECT text FROM events ORDER BY seq"), "a.sav; b.sav");
}

static void spans_and_entries_have_forms_without_macros(void **state)
{
    (void)state;
    ph_span_end(ph_span_begin(ph_in(0), "Net", "Call", "get %d", 7), PH_WARNING, "took %d", 2);
    ph_site site = {.source = "Lua", .category = "Run"};
    ph_span_end_text(NULL, ph_span_begin_text(&site, ph_in(0), "100%s and more", 5), PH_INFO, NULL, 9);
    assert_string_equal(sql("SELECT source, category, severity, text, end_text FROM spans ORDER BY begin_ns"),
                        "Net|Call|warning|get 7|took 2; Lua|Run|info|100%s|");
    ph_report report = ph_report_begin(ph_in(0), "S", "T", "Title");
    ph_report_entry_with(report, &(ph_report_entry_desc){.severity = PH_WARNING, .category = "C"}, "%d", 1);
    ph_report_finish(report, PH_RESULT_SUCCESS);
    assert_string_equal(sql("SELECT result FROM reports"), "warning");
}

static const char *counted(int *count)
{
    ++*count;
    return "text";
}

static void arguments_are_evaluated_only_while_their_switch_is_on(void **state)
{
    (void)state;
    ph_ref bot = ph_obj(0, 1);
    for (int is_on = 0; is_on <= 1; is_on++) {
        for (unsigned which = PH_SWITCH_TIMELINE; which <= PH_SWITCH_TRACE; which *= 2) {
            ph_set_switch((ph_switch)which, is_on);
        }
        int count = 0;
        ph_marker(counted(&count));
        ph_message(&(ph_message_desc){.channel = counted(&count)});
        ph_attach(&(ph_attachment_desc){.name = counted(&count)});
        ph_report report = ph_report_begin(bot, "S", "T", counted(&count));
        ph_report_entry(report, PH_INFO, "%s", counted(&count));
        ph_report_entry_with(report, NULL, "%s", counted(&count));
        ph_report_meta(report, "key", "%s", counted(&count));
        ph_report_batch(bot, "S", "T", PH_INFO, "%s", counted(&count));
        ph_anchor_set(bot, (ph_transform){.position = {(float)*counted(&count), 0, 0}});
        PH_DRAW(bot, ph_screen_message(counted(&count)));
        PH_WROTE(bot, "field", *counted(&count));
        assert_int_equal(count, is_on ? 11 : 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layouts_and_numbers_are_those_of_the_first_release),
        GAME_TEST(fields_past_the_given_size_are_not_read),
        GAME_TEST(arguments_are_evaluated_only_while_their_switch_is_on),
        GAME_TEST(spans_and_entries_have_forms_without_macros),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
