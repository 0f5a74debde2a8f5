/* Stacks that are given as text or are corrupt, and what the size cap leaves of stacks. */
#include "server/features/stacks/stack_record.h"
#include "support/game.h"

static void log_with_script_stack(const char *function, uint32_t line)
{
    source_line frames[] = {{function, "/home/kim/quest.lua", line}, {"main chunk", NULL, 0}};
    buffer room = {0};
    ph_log(PH_CHANNEL_GAME, PH_ERROR, "In %s", function);
    stack_attach(stack_pack_text(&room, frames, COUNT_OF(frames)));
    buffer_free(&room);
}

static void a_scripts_frames_replace_the_native_ones_and_are_stored_once(void **state)
{
    (void)state;
    log_with_script_stack("on_talk", 7);
    log_with_script_stack("on_talk", 7);
    log_with_script_stack("on_talk", 8);
    assert_string_equal(sql("SELECT function, file, line FROM error_frames WHERE depth = 0 ORDER BY seq"),
                        "on_talk|~/quest.lua|7; on_talk|~/quest.lua|7; on_talk|~/quest.lua|8");
    assert_int_equal(sql_number("SELECT count(DISTINCT stack_id) FROM log_stacks"), 2);
    const cJSON *stack = ask("/stacks/%d", (int)sql_number("SELECT max(stack_id) FROM log_stacks"));
    assert_json(stack, "frames.*.function", "['on_talk','main chunk']");
    assert_json(stack, "frames.*.address", "[null,null]");
}

static void a_corrupt_stack_is_left_out(void **state)
{
    (void)state;
    static const stack_head heads[] = {{3, 0}, {3, STACK_IS_TEXT}, {UINT32_MAX, 0}};
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        ph_log(PH_CHANNEL_GAME, PH_WARNING, "Cut off");
        stack_attach((record_part){&(packed_stack){heads[i], {1}}, sizeof(stack_head) + sizeof(uint64_t), false});
    }
    assert_int_equal(sql_number("SELECT count(*) FROM log_lines"), 3);
    assert_int_equal(sql_number("SELECT count(*) FROM log_stacks"), 0);
}

static void the_size_cap_deletes_stacks_with_their_rows_and_keeps_the_rest_whole(void **state)
{
    (void)state;
    enum { ERRORS = 12000 };
    game_start((ph_config){.session_bytes = 8 << 20, .when_full = PH_WAIT});
    for (int i = 0; i < ERRORS; i++) {
        char function[600];
        snprintf(function, sizeof function, "%0500d", i);
        log_with_script_stack(function, 1);
    }
    game_stop();
    assert_in_range(sql_number("SELECT count(*) FROM stack_functions"), 1, ERRORS / 2);
    assert_in_range(sql_number("SELECT count(*) FROM log_lines"), 100, ERRORS / 2);
    assert_int_equal(sql_number("SELECT count(*) FROM error_frames f JOIN logs l USING (seq)"
                                " WHERE depth = 0 AND l.text = 'In ' || f.function"),
                     sql_number("SELECT count(*) FROM log_lines"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GAME_TEST(a_scripts_frames_replace_the_native_ones_and_are_stored_once),
        GAME_TEST(a_corrupt_stack_is_left_out),
        SCRATCH_TEST(the_size_cap_deletes_stacks_with_their_rows_and_keeps_the_rest_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
