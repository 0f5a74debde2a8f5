/* A command's output in the log and on the screen. */
#include "live/control/call.h"

void call_show(ph_call *call)
{
    if (call->output.size > 0) {
        ph_log(PH_CHANNEL_CORE, PH_INFO, "%s", buffer_text(&call->output));
    }
    if (has_failed(&call->why)) {
        ph_log(PH_CHANNEL_CORE, PH_WARNING, "%s: %s", buffer_text(&call->line), call->why.message);
    }
}
