// Sampled threads that allocate, load libraries, throw, fork, switch fibers and sleep. Usage: stacks_stress SECONDS
// LIBRARY The library exports `work`. The program prints its URL, its session's path and each job's rounds. It exits
// with 3 if a call is cut short or gives a wrong result.
#include <porthole.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <dlfcn.h>
#include <poll.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "failed: %s (%s)\n", #condition, strerror(errno)), _exit(3)))

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#else
#define __tsan_get_current_fiber() nullptr
#define __tsan_create_fiber(flags) nullptr
#define __tsan_switch_to_fiber(fiber, flags) (void)(fiber)
#endif

using std::chrono::steady_clock;

static std::atomic<bool> is_ending;
static const char *library_path;
static thread_local volatile unsigned sum;

static void nap(long ns)
{
    timespec time = {ns / 1000000000, ns % 1000000000};
    CHECK(nanosleep(&time, nullptr) == 0);
}

// A sample must leave errno alone.
static void compute()
{
    errno = EDOM;
    for (unsigned i = 0; i < 5000; i++) {
        sum = sum + i;
    }
    CHECK(*static_cast<volatile int *>(&errno) == EDOM);
}

static void allocate()
{
    std::vector<std::string> texts;
    for (size_t i = 0; i < 200; i++) {
        texts.emplace_back(i * i * 5, 'x');
    }
    CHECK(texts.back().back() == 'x');
}

static void load_library()
{
    void *library = dlopen(library_path, RTLD_NOW);
    CHECK(library != nullptr);
    reinterpret_cast<void (*)()>(dlsym(library, "work"))();
    CHECK(dlclose(library) == 0);
}

static __attribute__((noinline)) void throw_from(int depth)
{
    std::string unwound(40, 'x');
    if (depth > 0) {
        throw_from(depth - 1);
    } else if (sum != 1) {
        throw std::runtime_error("thrown");
    }
}

static void throw_exception()
{
    try {
        throw_from(8);
    } catch (const std::runtime_error &error) {
        CHECK(strcmp(error.what(), "thrown") == 0);
    }
}

static void fork_child()
{
    for (int i = 0; i < 200; i++) {
        compute();
    }
    pid_t child = fork();
    if (child == 0) {
        compute();
        execl("/bin/true", "true", nullptr);
        _exit(1);
    }
    int status = -1;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static struct {
    ucontext_t thread, fiber;
    void *thread_for_tsan, *fiber_for_tsan;
    char stack[1 << 16];
} fibers;

static void run_fiber()
{
    for (;;) {
        compute();
        __tsan_switch_to_fiber(fibers.thread_for_tsan, 0);
        swapcontext(&fibers.fiber, &fibers.thread);
    }
}

static void switch_fibers()
{
    if (fibers.fiber.uc_stack.ss_sp == nullptr) {
        getcontext(&fibers.fiber);
        fibers.fiber.uc_stack = {fibers.stack, 0, sizeof fibers.stack};
        makecontext(&fibers.fiber, run_fiber, 0);
        fibers.thread_for_tsan = __tsan_get_current_fiber();
        fibers.fiber_for_tsan = __tsan_create_fiber(0);
    }
    __tsan_switch_to_fiber(fibers.fiber_for_tsan, 0);
    swapcontext(&fibers.thread, &fibers.fiber);
}

static void sleep_in_poll()
{
    for (int i = 0; i < 20; i++) {
        compute();
        CHECK(poll(nullptr, 0, i == 0) == 0);
    }
}

static void sleep_in_nanosleep()
{
    compute();
    nap(1000);
}

// It also starts and ends a sampled thread each time.
static void sleep_in_read()
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    std::thread writer([&] {
        ph_thread_name("short-lived");
        for (int i = 0; i < 100; i++) {
            compute();
        }
        CHECK(write(ends[1], "x", 1) == 1);
    });
    char byte;
    for (int i = 0; i < 100; i++) {
        compute();
    }
    CHECK(read(ends[0], &byte, 1) == 1);
    writer.join();
    close(ends[0]);
    close(ends[1]);
}

struct job {
    const char *name;
    void (*run)();
    long rounds;
};

static double cpu_seconds()
{
    timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

// It works in bursts of a few samples, and rests so as to take a fiftieth of a core.
static void repeat(job *it)
{
    ph_thread_name(it->name);
    while (!is_ending) {
        for (double end = cpu_seconds() + 0.02; cpu_seconds() < end && !is_ending; it->rounds++) {
            it->run();
        }
        for (int i = 0; i < 20 && !is_ending; i++) {
            nap(50000000);
        }
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    library_path = argv[2];
    ph_config config = {};
    config.app = "stress";
    config.sample_hz = 1000;
    CHECK(ph_start(&config) == PH_OK);
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);
    job jobs[] = {{"allocate", allocate, 0},
                  {"load", load_library, 0},
                  {"throw", throw_exception, 0},
                  {"fork", fork_child, 0},
                  {"fibers", switch_fibers, 0},
                  {"poll", sleep_in_poll, 0},
                  {"nanosleep", sleep_in_nanosleep, 0},
                  {"read", sleep_in_read, 0}};
    std::vector<std::thread> threads;
    for (job &it : jobs) {
        threads.emplace_back(repeat, &it);
    }
    auto end = steady_clock::now() + std::chrono::seconds(strtol(argv[1], nullptr, 10));
    while (steady_clock::now() < end) {
        nap(16000000);
        ph_tick(PH_DEFAULT_WORLD);
    }
    ph_stop(); // The threads are still at work.
    is_ending = true;
    for (size_t i = 0; i < threads.size(); i++) {
        threads[i].join();
        printf("%s %ld\n", jobs[i].name, jobs[i].rounds);
    }
    return 0;
}
