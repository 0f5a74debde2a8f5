/* A game that tries to catch a write, and then hangs in a busy loop until its stdin closes. After its URL and its
 * session, it prints what ph_catch said. */
#include <porthole.h>

#include <poll.h>
#include <stdio.h>

static volatile int health = 100;
static volatile unsigned sink;

__attribute__((noinline)) static void hurt(void)
{
    PH_STAGE_SCOPE(PH_DEFAULT_WORLD, "fight");
    PH_ZONE("hurt");
    health -= 10;
}

__attribute__((noinline)) static void find_route(void)
{
    while (poll(&(struct pollfd){.fd = 0, .events = POLLIN}, 1, 0) == 0) {
        for (unsigned i = 0; i < 1000000; i++) {
            sink += i;
        }
    }
}

int main(void)
{
    if (ph_start(&(ph_config){.app = "linux"}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%s\n%s\n", ph_url(), ph_session_path());
    ph_track_global(PH_DEFAULT_WORLD, &(ph_field){.name = "health", .type = PH_I32}, (const void *)&health);
    ph_status status = ph_catch(ph_in(PH_DEFAULT_WORLD), "health");
    puts(status == PH_OK ? "catching" : ph_last_error());
    ph_tick(PH_DEFAULT_WORLD);
    hurt();
    ph_tick(PH_DEFAULT_WORLD);
    ph_tick(PH_DEFAULT_WORLD);
    find_route();
    ph_stop();
    return 0;
}
