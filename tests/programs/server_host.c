/* A game for tests of the web server. Usage: server_host [address A] [token T] [read_only yes]
 * It answers each line on stdin with one line:
 *   events SOURCE COUNT PADDING   records numbered events, each with so many bytes of padding, and flushes
 *   sigpipe                       says whether the SIGPIPE handler is still its own
 *   stop, start */
#include <porthole.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void on_sigpipe(int signal)
{
    (void)signal;
}

static long next_number(void)
{
    return strtol(strtok(NULL, " \n"), NULL, 10);
}

static void record_events(void)
{
    static long number;
    const char *source = strtok(NULL, " ");
    long count = next_number();
    int padding = (int)next_number();
    for (long i = 0; i < count; i++) {
        ph_event(ph_in(PH_DEFAULT_WORLD), source, "Test", PH_INFO, "%ld%*s", number++, padding, "");
    }
    ph_flush();
}

static const char *obey(const char *order, const ph_config *config)
{
    if (strcmp(order, "sigpipe") == 0) {
        struct sigaction action;
        sigaction(SIGPIPE, NULL, &action);
        return action.sa_handler == on_sigpipe ? "own" : "changed";
    }
    if (strcmp(order, "start") == 0) {
        return ph_start(config) == PH_OK ? ph_url() : ph_last_error();
    }
    if (strcmp(order, "stop") == 0) {
        ph_stop();
    } else {
        record_events();
    }
    return "done";
}

int main(int argc, char **argv)
{
    ph_config config = {.app = "host", .when_full = PH_WAIT};
    for (int i = 1; i + 1 < argc; i += 2) {
        config.address = strcmp(argv[i], "address") == 0 ? argv[i + 1] : config.address;
        config.token = strcmp(argv[i], "token") == 0 ? argv[i + 1] : config.token;
        config.read_only |= strcmp(argv[i], "read_only") == 0;
    }
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = on_sigpipe}, NULL);
    if (ph_start(&config) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);
    char line[256];
    while (fgets(line, sizeof line, stdin) != NULL) {
        puts(obey(strtok(line, " \n"), &config));
        fflush(stdout);
    }
    ph_stop();
    return 0;
}
