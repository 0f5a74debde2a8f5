/* Messages a second from one thread until all are in the file, as JSON. For Porthole, also the memory it has added
 * after a tenth of them and after all. Usage: sustained CONTESTANT COUNT. Exits with 3 where that is not installed. */
#include "frames.h"
#include "peers.h"

#include <fstream>
#include <string>
#include <unistd.h>

#ifdef HAVE_SPDLOG
#include <spdlog/async.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/spdlog.h>
#endif

static double resident_mib()
{
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
}

template <class Call, class Finish> static double rate_of(int count, Call call, Finish finish)
{
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; i++) {
        call(i);
    }
    finish();
    return count / seconds_since(start);
}

static int run_porthole(int count)
{
    double before_mib = resident_mib();
    ph_config config{};
    config.when_full = PH_WAIT;
    if (ph_start(config) != PH_OK) {
        return 1;
    }
    auto event = [where = ph_obj(ph_world_open("server", PH_ROLE_SERVER), 7)](int i) { PORTHOLE_MESSAGE(where, i); };
    rate_of(count / 10, event, ph_flush);
    double early_mib = resident_mib() - before_mib;
    double rate = rate_of(count - count / 10, event, ph_flush);
    printf("{\"rate\": %.0f, \"earlyMib\": %.2f, \"lateMib\": %.2f}\n", rate, early_mib, resident_mib() - before_mib);
    ph_stop();
    return ph_dropped() > 0;
}

int main(int argc, char **argv)
{
    std::string contestant = argc > 2 ? argv[1] : "";
    int count = argc > 2 ? std::stoi(argv[2]) : 0;
    double rate = 0;
    if (contestant == "porthole") {
        return run_porthole(count);
    }
#ifdef HAVE_SPDLOG
    if (contestant == "spdlog") {
        auto logger = spdlog::basic_logger_mt<spdlog::async_factory>("game", "spdlog.log");
        rate = rate_of(
            count, [&](int i) { logger->info("{} {} {:f}", static_cast<const char *>(enemy_name), i, i * 0.25); },
            [&] { logger.reset(), spdlog::shutdown(); });
    }
#endif
#ifdef HAVE_QUILL
    if (contestant == "quill" || contestant == "quill-tuned") {
        quill::Logger *logger = start_quill(contestant != "quill");
        rate = rate_of(
            count, [logger](int i) { QUILL_MESSAGE(logger, i); }, [logger] { logger->flush_log(); });
    }
#endif
    printf("{\"rate\": %.0f}\n", rate);
    return rate > 0 ? 0 : 3;
}
