/* Tracked objects on several threads: nothing races, and no write is put down to a stage that did not make it. */
#include "server/os/os.h"
#include "support/game.h"

enum { WORKERS = 3, RUNS = 200 };

static const char *const outer_names[WORKERS] = {"ai", "physics", "sound"};
static const char *const inner_names[WORKERS] = {"path", "solve", "mix"};

typedef struct counter {
    int32_t outer, inner;
    int32_t untraced; /* It is written outside stages, while other threads compare its neighbours. */
    struct counter *child;
} counter;

typedef struct worker {
    uint64_t index;
    ph_world world;
    ph_stage shared;
    counter own;
    bool has_failed;
} worker;

static ph_layout counter_layout(void)
{
    const ph_field fields[] = {{PH_FIELD(counter, outer)}, {PH_FIELD(counter, inner)}, {PH_FIELD_LINK(counter, child)}};
    return PH_LAYOUT("Counter", fields);
}

/* Each run replaces the worker's child, so that addresses pass from one thread to another. */
static void run_freely(void *argument)
{
    worker *self = argument;
    ph_track_object(ph_obj(self->world, 1000000 + self->index), counter_layout(), &self->own);
    for (int run = 0; run < RUNS; run++) {
        ph_stage outer = ph_stage_begin(self->world, outer_names[self->index]);
        self->own.outer++;
        ph_stage inner = ph_stage_begin(self->world, inner_names[self->index]);
        self->own.inner++;
        ph_untrack_object(self->world, self->own.child);
        free(self->own.child);
        self->own.child = calloc(1, sizeof(counter));
        ph_ref child = ph_track_object(ph_in(self->world), counter_layout(), self->own.child);
        self->has_failed |= !child.has_object || ph_ref_of(self->world, self->own.child).object != child.object;
        ph_stage_end(inner);
        ph_stage_end(outer);
        self->own.untraced++;
        if (self->index == 0 && run % 10 == 0) {
            ph_tick(self->world);
        }
        os_sleep_ns(run % 3 == 0 ? 1000 : 0);
    }
}

static void assert_blamed(int index, const char *field, const char *stage)
{
    assert_string_equal(sql("SELECT sum(new - old), min(stage = '%s' OR stage LIKE 'one of:%% %s%%') FROM writes"
                            " WHERE object = %d AND field = '%s'",
                            stage, stage, 1000000 + index, field),
                        "200|1");
}

static void threads_that_nest_stages_and_spawn_at_will_are_never_blamed_wrongly(void **state)
{
    (void)state;
    ph_world world = ph_world_open("sim", PH_ROLE_STANDALONE);
    worker workers[WORKERS];
    os_thread threads[WORKERS];
    for (size_t i = 0; i < WORKERS; i++) {
        workers[i] = (worker){i, .world = world};
        assert_true(os_thread_start(&threads[i], "worker", run_freely, &workers[i], &(failure){0}));
    }
    for (size_t i = 0; i < WORKERS; i++) {
        os_thread_join(threads[i]);
    }
    ph_world_close(world);
    for (int i = 0; i < WORKERS; i++) {
        free(workers[i].own.child);
        assert_false(workers[i].has_failed);
        assert_blamed(i, "outer", outer_names[i]);
        assert_blamed(i, "inner", inner_names[i]);
    }
}

static void run_job(void *argument)
{
    worker *self = argument;
    ph_stage_enter(self->shared);
    self->own.outer++;
    ph_stage_leave(self->shared);
}

static void a_job_of_an_outer_stage_is_not_blamed_on_an_inner_one(void **state)
{
    (void)state;
    static worker job;
    ph_track_object(ph_obj(0, 1000000), counter_layout(), &job.own);
    for (int run = 0; run < RUNS; run++) {
        job.shared = ph_stage_begin(0, "jobs");
        os_thread thread;
        assert_true(os_thread_start(&thread, "job", run_job, &job, &(failure){0}));
        for (int i = 0; i < 5; i++) {
            ph_stage inner = ph_stage_begin(0, "meanwhile");
            os_sleep_ns(i == run % 8 ? 1000 : 0);
            ph_stage_end(inner);
        }
        os_thread_join(thread);
        ph_stage_end(job.shared);
    }
    assert_blamed(0, "outer", "jobs");
}

static void an_inner_stage_with_jobs_of_its_own_is_blamed_alone(void **state)
{
    (void)state;
    static worker job;
    ph_track_object(ph_in(0), counter_layout(), &job.own);
    ph_stage frame = ph_stage_begin(0, "frame");
    job.shared = ph_stage_begin(0, "jobs");
    os_thread thread;
    assert_true(os_thread_start(&thread, "job", run_job, &job, &(failure){0}));
    os_thread_join(thread);
    ph_stage_end(job.shared);
    ph_stage_end(frame);
    assert_string_equal(sql("SELECT stage FROM writes"), "jobs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GAME_TEST(threads_that_nest_stages_and_spawn_at_will_are_never_blamed_wrongly),
        GAME_TEST(a_job_of_an_outer_stage_is_not_blamed_on_an_inner_one),
        GAME_TEST(an_inner_stage_with_jobs_of_its_own_is_blamed_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
