/* Edits and presses of a running provider's controls. An input is a row's key, and then a value unless it is a press.
 */
#include "porthole.h"
#include "server/features/snapshots/controls.h"
#include "support/fuzz.h"

static ph_provider provider;
static int health = 40;
static float speed = 0.5F;
static double gold;
static bool is_flying;
static char title[8];

static void gather(ph_snapshot *snapshot, void *user)
{
    (void)user;
    ph_snap_section(snapshot, "Body");
    ph_snap_edit_int(snapshot, "Health", &health, 0, 100);
    ph_snap_edit_float(snapshot, "Speed", &speed, 0.25F, 0.75F);
    ph_snap_edit_double(snapshot, "Gold", &gold, 0, 0);
    ph_snap_edit_bool(snapshot, "Flying", &is_flying);
    ph_snap_edit_text(snapshot, "Title", title, sizeof title);
    ph_snap_push(snapshot);
    ph_snap_button(snapshot, title);
    ph_snap_button(snapshot, title);
    ph_snap_pop(snapshot);
}

void fuzz_set_up(void)
{
    static const char *const uses[][2] = {{"Health", "7"},    {"Speed", "0.7"}, {"Gold", "-1e300"},
                                          {"Flying", "true"}, {"Title", "Use"}, {"Title/Use #2", NULL}};
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        buffer seed = {0};
        buffer_printf(&seed, "Body/%s", uses[i][0]);
        if (uses[i][1] != NULL) {
            buffer_append_char(&seed, '\0');
            buffer_append_text(&seed, uses[i][1]);
        }
        fuzz_seed(seed.data, seed.size);
        buffer_free(&seed);
    }
    fuzz_start();
    atexit(ph_stop);
    provider = ph_provider_add(&(ph_provider_desc){.owner = ph_obj(PH_DEFAULT_WORLD, 1), .gather = gather});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bytes input = bytes_of(data, size);
    char *key = fuzz_take_text(&input);
    char *text = input.left > 0 ? fuzz_take_text(&input) : NULL;
    failure why = {0};
    control_use *use = control_use_post(PH_DEFAULT_WORLD, (uint32_t)provider, key, text, &why);
    fuzz_require(use != NULL, why.message);
    while (atomic_load(&use->job.outcome) != JOB_DONE) {
        ph_poll(PH_DEFAULT_WORLD);
    }
    control_use_succeeded(use, &why);
    fuzz_require(why.kind != FAILURE_CONFLICT, why.message);
    fuzz_require(health >= 0 && health <= 100 && speed >= 0.25F && speed <= 0.75F, "numbers within their ranges");
    fuzz_require(memchr(title, '\0', sizeof title) != NULL, "a terminated text");
    job_release(&use->job);
    free(key);
    free(text);
    return 0;
}
