/* Prints, as JSON, the nanoseconds that a zone costs through PH_ZONE and through each of Tracy's ways. */
#include <porthole.h>
#include <tracy/Tracy.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>
#include <vector>

enum { CALLS_PER_FRAME = 1000, FRAMES = 700 };

/* The compiler must assume that this does anything, as the code in a real zone may. */
#define ANYTHING() __asm__ volatile("" : : : "memory")

#define FRAME_OF(name, ...)                         \
    static void name()                              \
    {                                               \
        for (int i = 0; i < CALLS_PER_FRAME; i++) { \
            __VA_ARGS__;                            \
        }                                           \
    }

static const tracy::SourceLocationData location = {"called", "update", __FILE__, __LINE__, 0};

FRAME_OF(own_frame, PH_ZONE("own"); ANYTHING())
FRAME_OF(scoped_frame, ZoneScopedN("scoped"); ANYTHING())
FRAME_OF(context_frame, TracyCZoneN(zone, "context", 1); ANYTHING(); TracyCZoneEnd(zone))
FRAME_OF(called_frame, ___tracy_emit_zone_end(___tracy_emit_zone_begin(&location, 1)))

/* The forms take turns, so that a change in the machine's speed touches all alike. */
int main()
{
    struct {
        const char *name;
        void (*frame)();
        std::vector<double> costs_ns;
    } forms[] = {{"own", own_frame, {}},
                 {"scoped", scoped_frame, {}},
                 {"context", context_frame, {}},
                 {"called", called_frame, {}}};
    if (!TracyIsStarted) {
        return 2;
    }
    for (int frame = 0; frame < FRAMES; frame++) {
        for (auto &form : forms) {
            std::this_thread::sleep_for(std::chrono::microseconds(300));
            auto start = std::chrono::steady_clock::now();
            form.frame();
            std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
            form.costs_ns.push_back(taken.count() / CALLS_PER_FRAME);
        }
        FrameMark;
    }
    for (auto &form : forms) {
        std::sort(form.costs_ns.begin(), form.costs_ns.end());
        std::printf("%s\"%s\": %.2f, ", &form == forms ? "{" : "", form.name, form.costs_ns[FRAMES / 2]);
    }
    std::printf("\"dropped\": %llu}\n", static_cast<unsigned long long>(ph_dropped()));
}
