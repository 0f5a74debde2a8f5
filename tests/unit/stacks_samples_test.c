/* Samples by the hundred thousand: under the size cap, and added up over a range too long to read whole. */
#include "support/capped.h"

#include "server/core/clock.h"
#include "server/features/stacks/stack_record.h"

static void record_sample(int64_t time_ns, uint32_t lost_before, const char *function, uint32_t line)
{
    static buffer room;
    source_line frames[] = {{function, "game.c", line}, {"main", "game.c", 1}};
    sample_head head = {time_ns, .thread = 7, .world_id = SAMPLE_NO_WORLD, .cpu_us = 10, .lost_before = lost_before};
    assert_true(RECORD(&(record_head){.kind = RECORD_SAMPLE}, RECORD_VALUE(head), stack_pack_text(&room, frames, 2)));
}

static void a_function_has_its_hottest_line_and_losses_are_told(void **state)
{
    (void)state;
    game_start((ph_config){.app = "test", .sample_hz = PH_NEVER});
    record_sample(1, 0, "think", 20);
    record_sample(2, 0, "think", 21);
    record_sample(3, 0, "think", 21);
    record_sample(4, 5, "draw", 40);
    const cJSON *answer = ask("/samples/functions");
    assert_json(answer, "functions.*.name", "['think','draw','main']");
    assert_json(answer, "functions.*.line", "[21,40,1]");
    assert_json(answer, "functions.*.self_ns", "[30000,10000,0]");
    assert_json(answer, "functions.*.total_samples", "[3,1,4]");
    assert_json(answer, "sampling.notes.1", "'5 samples were lost, as Porthole fell behind'");
    assert_json(ask("/samples/functions?from=2&to=4&limit=1"), "functions.*.self_samples", "[2]");
}

static void a_long_range_is_estimated_and_says_so(void **state)
{
    (void)state;
    enum { COUNT = 300000 };
    game_start((ph_config){.app = "test", .sample_hz = PH_NEVER, .when_full = PH_WAIT});
    /* The first third of the time has two thirds of the samples. */
    for (int i = 0; i < COUNT; i++) {
        bool is_early = i < COUNT / 3 * 2;
        record_sample(is_early ? i : 4 * i - 2 * COUNT, 0, is_early ? "load" : "play", 1);
    }
    const cJSON *answer = ask("/samples/functions");
    assert_json(answer, "functions.*.name", "['load','play','main']");
    assert_in_range(strtol(json_at(answer, "functions.0.self_samples"), NULL, 10), 199000, 201000);
    assert_in_range(strtol(json_at(answer, "functions.1.self_samples"), NULL, 10), 99000, 101000);
    assert_non_null(strstr(json_at(answer, "sampling.notes"), "scaled up"));
}

static void the_size_cap_cuts_old_samples_and_their_stacks(void **state)
{
    (void)state;
    game_start((ph_config){.app = "test", .sample_hz = PH_NEVER, .when_full = PH_WAIT, .session_bytes = CAP_BYTES});
    for (int i = 0; i < 30000; i++) {
        char name[256];
        snprintf(name, sizeof name, "f%d_%s", i, filler(200));
        record_sample(clock_now_ns(), 0, name, 1);
        if (i % 500 == 0) {
            ph_flush();
        }
    }
    record_sample(clock_now_ns(), 0, "last", 1);
    assert_non_null(strstr(json_at(ask("/samples/functions?limit=1"), "sampling.notes"), "size cap"));
    assert_within_cap();
    assert_int_equal(sql_number("SELECT count(*) FROM stack_functions WHERE name GLOB 'f0_*'"), 0);
    assert_int_equal(sql_number("SELECT count(*) FROM samples WHERE function IS NULL"), 0);
    assert_int_equal(sql_number("SELECT count(*) FROM samples WHERE function = 'last'"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_function_has_its_hottest_line_and_losses_are_told),
        SCRATCH_TEST(a_long_range_is_estimated_and_says_so),
        SCRATCH_TEST(the_size_cap_cuts_old_samples_and_their_stacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
