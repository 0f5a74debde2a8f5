/* Running another program on POSIX. */
#include "server/os/child.h"

#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): not every system's headers have it */

bool os_child_start(os_child *self, char *const *arguments, const char *variable, const char *value, failure *why)
{
    if (setenv(variable, value, true) != 0) {
        return fail_out_of_memory(why);
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t process = 0;
    int error = posix_spawnp(&process, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    *self = (os_child){.handle = process};
    return error == 0 || fail_with(why, FAILURE_SYSTEM, "cannot run %s: %s", arguments[0], strerror(error));
}

bool os_child_has_ended(os_child *self)
{
    int status = 0;
    if (!self->has_ended && waitpid((pid_t)self->handle, &status, WNOHANG) != 0) {
        self->has_ended = true;
        if (WIFSIGNALED(status)) {
            snprintf(self->ending, sizeof self->ending, "was ended by signal %d", WTERMSIG(status));
        } else {
            snprintf(self->ending, sizeof self->ending, "exited with %d", WEXITSTATUS(status));
        }
    }
    return self->has_ended;
}

void os_child_end(os_child *self, bool by_force)
{
    if (!self->has_ended) {
        kill((pid_t)self->handle, by_force ? SIGKILL : SIGTERM);
    }
}
