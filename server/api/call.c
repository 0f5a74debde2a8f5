/* The helpers that routes call: waiting for the game, and reading what it has written since. */
#include "server/api/route.h"
#include "server/core/worlds.h"
#include "server/core/writer.h"

#define WAIT_STEP_NS (10 * NS_PER_MS)
#define FLUSH_LIMIT_NS (2 * NS_PER_S)
#define JOB_RUN_LIMIT_NS (20 * NS_PER_S)

void call_refresh(api_call *call)
{
    db_end(call->file);
    DB_RUN(call->file, "BEGIN");
}

ph_world call_running_world(api_call *call, int64_t world_id)
{
    ph_world world = world_with_id(world_id);
    if (world == PH_NO_WORLD) {
        fail_with(call->why, FAILURE_CONFLICT, "world %lld has ended", (long long)world_id);
    }
    return world;
}

job_outcome call_wait(const api_call *call, job *posted, int64_t until_ns)
{
    for (;;) {
        int64_t step_ns = os_monotonic_ns() + WAIT_STEP_NS;
        bool is_last_step = step_ns >= until_ns;
        job_outcome outcome = job_wait(posted, is_last_step ? until_ns : step_ns);
        if (outcome != JOB_WAITING || is_last_step || atomic_load(&call->api->is_interrupted)) {
            return outcome;
        }
    }
}

bool call_await_job(api_call *call, job *posted)
{
    db_end(call->file);
    call_wait(call, posted, os_monotonic_ns() + JOB_START_LIMIT_NS);
    return call_settle_job(call, posted, "the request was cancelled");
}

bool call_settle_job(api_call *call, job *posted, const char *consequence)
{
    if (atomic_load(&posted->outcome) == JOB_WAITING && job_cancel(posted)) {
        const char *obstacle = atomic_load(&posted->obstacle);
        if (obstacle != NULL) {
            fail_with(call->why, FAILURE_BUSY, "%s, so %s", obstacle, consequence);
        } else {
            fail_with(call->why, FAILURE_NOT_TICKING,
                      "the game has not called ph_tick or ph_poll for this world in time, so %s", consequence);
        }
    } else if (call_wait(call, posted, os_monotonic_ns() + JOB_RUN_LIMIT_NS) == JOB_WAITING) {
        fail_with(call->why, FAILURE_BUSY, "the game has started on this and has not finished%s",
                  atomic_load(&call->api->is_interrupted) ? ", and Porthole is stopping" : "");
    }
    source_set_time_limit(call->file, JOB_RUN_LIMIT_NS);
    return !has_failed(call->why);
}

cJSON *call_done(api_call *call)
{
    writer_flush(FLUSH_LIMIT_NS);
    call_refresh(call);
    return ok_reply();
}

cJSON *ok_reply(void)
{
    cJSON *answer = cJSON_CreateObject();
    json_add(answer, "ok", cJSON_CreateTrue());
    return answer;
}

/* The callback of a call_progress. Returning false cancels the job. */
static bool is_still_serving(progress *self, double fraction)
{
    (void)fraction;
    const api_call *call = ((call_progress *)self)->call;
    const api_request *request = call->request;
    bool has_client_left =
        request != NULL && request->has_client_left != NULL && request->has_client_left(request->client);
    return !has_client_left && !atomic_load(&call->api->is_interrupted);
}

call_progress call_progress_of(const api_call *call)
{
    return (call_progress){{is_still_serving}, call};
}
