/* The quick way into the journal gives the same text as snprintf, wherever its strings and chunks begin and end. */
#include "support/game.h"

#include <stdlib.h>
#include <string.h>

static void strings_of_every_alignment_and_length_are_whole_across_chunks(void **state)
{
    (void)state;
    enum { OFFSETS = 16, SIZES = 70, EVERY = 7 };
    for (int round = 0; round < EVERY; round++) {
        for (int offset = 0; offset < OFFSETS; offset++) {
            for (int size = 0; size < SIZES; size++) {
                char *memory = calloc(1, (size_t)offset + (size_t)size + 1);
                char *s = memset(memory + offset, 'x', (size_t)size);
                PH_EVENT(ph_obj(0, (uint64_t)size), "A", "B", PH_INFO, "%s|%s|%s|%s|%s|%s|%s|%s", s, s, s, s, s, s, s,
                         s);
                for (int i = 0; i < round; i++) { /* moves where in a chunk the next one falls */
                    PH_EVENT(ph_in(0), "A", "Filler", PH_INFO, "-");
                }
                free(memory);
            }
        }
    }
    assert_int_equal(sql_number("SELECT count(*) FROM events WHERE category = 'B' AND text ="
                                " replace('s|s|s|s|s|s|s|s', 's', substr(printf('%%.99c', 'x'), 1, object + 0))"),
                     EVERY * OFFSETS * SIZES);
}

static void each_number_of_arguments_is_whole_on_later_calls(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++) {
        PH_EVENT(ph_in(0), "A", "B", PH_INFO, "0");
        PH_EVENT(ph_in(0), "A", "B", PH_INFO, "%d", -1);
        PH_EVENT(ph_in(0), "A", "B", PH_WARNING, "%d%s", 1, "2");
        PH_EVENT(ph_in(0), "A", "B", PH_ERROR, "%d%s%.0f", 1, "2", 3.0);
        PH_EVENT(ph_in(0), "A", "B", PH_INFO, "%d%d%d%s", 1, 2, 3, "4");
        PH_EVENT(ph_in(0), "A", "B", PH_INFO, "%d%d%d%d%s", 1, 2, 3, 4, "5");
        PH_EVENT(ph_in(0), "A", "B", PH_INFO, "%s%d%d%d%d%d", "1", 2, 3, 4, 5, 6);
        PH_EVENT(ph_in(0), "A", "B", PH_INFO, "%d%d%d%d%d%d%c", 1, 2, 3, 4, 5, 6, '7');
        PH_EVENT(ph_in(0), "A", "B", PH_INFO, "%d%d%d%d%d%d%d%s", 1, 2, 3, 4, 5, 6, 7, "8");
        PH_EVENT(ph_in(0), "A", "B", PH_INFO, "%d%d%d%d%d%d%d%d%s", 1, 2, 3, 4, 5, 6, 7, 8, "9");
        assert_string_equal(sql("SELECT group_concat(text || substr(severity, 1, 1), ' ') FROM"
                                " (SELECT * FROM (SELECT * FROM events ORDER BY seq DESC LIMIT 10) ORDER BY seq)"),
                            "0i -1i 12w 123e 1234i 12345i 123456i 1234567i 12345678i 123456789i");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GAME_TEST(strings_of_every_alignment_and_length_are_whole_across_chunks),
        GAME_TEST(each_number_of_arguments_is_whole_on_later_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
