// A game for the tests of samples and hangs. Usage: stacks_watched SCENE
// It prints its URL and its session's path. A scene that waits goes on at the next line on stdin. A failed check exits
// with 3.
#include <porthole.h>

#include <atomic>
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <thread>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), _exit(3)))
// The tests know these functions by their plain names.
#define NAMED extern "C" __attribute__((noinline))

static thread_local volatile unsigned sum;
static std::atomic<bool> is_released;
static std::atomic<int> signal_count;
static pthread_mutex_t inventory_lock = PTHREAD_MUTEX_INITIALIZER;

static long long cpu_ms()
{
    timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static inline __attribute__((always_inline)) void mix_numbers()
{
    for (unsigned i = 0; i < 100000; i++) {
        sum = sum + i;
    }
}

#define WORK_FOR(ms)                                         \
    for (long long end = cpu_ms() + (ms); cpu_ms() < end;) { \
        mix_numbers();                                       \
    }

NAMED void bake_lighting(){WORK_FOR(150)}

NAMED void descend(int depth)
{
    if (depth == 0) {
        bake_lighting();
    } else {
        descend(depth - 1);
    }
    sum = sum + 1;
}

NAMED void decode_audio(){WORK_FOR(100)}

NAMED void compress_save()
{
    WORK_FOR(100)
}

static void start(ph_config config = {})
{
    config.app = "watched";
    if (ph_start(&config) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        exit(1);
    }
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);
}

static void run_frames(ph_world world, int count)
{
    for (int i = 0; i < count; i++) {
        CHECK(usleep(2000) == 0);
        ph_tick(world);
    }
}

static void wait_for_line()
{
    for (int c = 0; c != '\n' && c != EOF;) {
        c = getchar();
    }
}

NAMED void say(const char *line)
{
    puts(line);
    fflush(stdout);
}

// Frame 10 is slow. Of two other threads, only one has a name.
static void slow_frame()
{
    start();
    run_frames(PH_DEFAULT_WORLD, 10);
    descend(5);
    run_frames(PH_DEFAULT_WORLD, 5);
    std::thread([] {
        ph_thread_name("Audio");
        decode_audio();
    }).join();
    std::thread(compress_save).join();
    run_frames(PH_DEFAULT_WORLD, 5);
}

// ---- Stacks that are hard to walk ----

NAMED void run_on_fiber(){WORK_FOR(100)}

NAMED void called_from_jit(){WORK_FOR(100)}

NAMED void enter_jit()
{
    // push rbp; mov rbp, rsp; call rdi; pop rbp; ret
    static const unsigned char code[] = {0x55, 0x48, 0x89, 0xE5, 0xFF, 0xD7, 0x5D, 0xC3};
    void *page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, code, sizeof code);
    CHECK(mprotect(page, 4096, PROT_READ | PROT_EXEC) == 0);
    reinterpret_cast<void (*)(void (*)())>(page)(called_from_jit);
    sum = sum + 1; // The page stays, as a sample is walked later and ends at code that has gone by then.
}

NAMED void work_in_handler(int){WORK_FOR(100)}

NAMED void raise_own_signal()
{
    signal(SIGUSR1, work_in_handler);
    raise(SIGUSR1);
    sum = sum + 1;
}

// For a while, the stack pointer and the frame pointer point nowhere.
NAMED void lose_the_stack()
{
#ifdef __x86_64__
    for (long long end = cpu_ms() + 100; cpu_ms() < end;) {
        __asm__ volatile("mov %%rsp, %%rsi; mov %%rbp, %%rdi; mov $8, %%esp; mov $-8, %%rbp; mov $1000000, %%ecx\n"
                         "1: dec %%ecx; jnz 1b; mov %%rsi, %%rsp; mov %%rdi, %%rbp"
                         :
                         :
                         : "rsi", "rdi", "rcx", "cc");
    }
#endif
}

// The fiber has no room for a signal's frame, and there is no crash hook to give the thread another stack.
static void odd_stacks()
{
    ph_config config = {};
    config.no_crash_hook = true;
    start(config);
    run_frames(PH_DEFAULT_WORLD, 1);
    cpu_ms(); // A first call needs more stack than the fiber has.
    char *pages = static_cast<char *>(mmap(nullptr, 3 * 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(pages + 4096, 4096, PROT_READ | PROT_WRITE);
    ucontext_t caller;
    ucontext_t fiber;
    getcontext(&fiber);
#ifdef __SANITIZE_ADDRESS__
    fiber.uc_stack = {malloc(1 << 16), 0, 1 << 16};
#else
    fiber.uc_stack = {pages + 4096, 0, 1024};
#endif
    fiber.uc_link = &caller;
    makecontext(&fiber, run_on_fiber, 0);
    void *fiber_stack = fiber.uc_stack.ss_sp;
    swapcontext(&caller, &fiber);
    if (fiber_stack != pages + 4096) {
        free(fiber_stack);
    }
    enter_jit();
    raise_own_signal();
    lose_the_stack();
}

// ---- The game's own use of the signal ----

static void count_signal(int)
{
    signal_count++;
}

static void check_own_handler_stays()
{
    ph_stop();
    CHECK(signal(SIGURG, SIG_DFL) == count_signal);
}

static void handler_first()
{
    signal(SIGURG, count_signal);
    start();
    run_frames(PH_DEFAULT_WORLD, 1);
    bake_lighting();
    CHECK(signal_count == 0);
    check_own_handler_stays();
}

static void handler_later()
{
    start();
    run_frames(PH_DEFAULT_WORLD, 1);
    decode_audio();
    signal(SIGURG, count_signal);
    bake_lighting();
    CHECK(signal_count <= 1);
    check_own_handler_stays();
}

static void signals_reset()
{
    start();
    run_frames(PH_DEFAULT_WORLD, 1);
    for (int number = 1; number < NSIG; number++) {
        signal(number, SIG_DFL);
    }
    decode_audio();
}

static void signals_blocked()
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    start();
    run_frames(PH_DEFAULT_WORLD, 1);
    decode_audio();
    sigpending(&all);
    CHECK(!sigismember(&all, SIGURG));
}

// The sample's signal comes while it is blocked, and waits for ppoll to unblock it.
static void masked_poll()
{
    start();
    run_frames(PH_DEFAULT_WORLD, 1);
    for (int i = 0; i < 3; i++) {
        sigset_t all;
        sigset_t before;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &before);
        do {
            WORK_FOR(1)
            sigpending(&all);
        } while (!sigismember(&all, SIGURG));
        timespec timeout = {0, 1000000};
        CHECK(ppoll(nullptr, 0, &timeout, &before) == 0);
        pthread_sigmask(SIG_SETMASK, &before, nullptr);
    }
}

static sigjmp_buf out_of_sleep;

// A signal lands on the instruction with which the kernel has a disturbed sleep go on. To arrange that, a sleep is
// left by a jump, so that the kernel still remembers it, and a breakpoint raises the signal for Porthole's handler.
static void resumed_sleep()
{
    start();
    run_frames(PH_DEFAULT_WORLD, 1);
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGURG); // A real sample would make the kernel forget the sleep.
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    struct sigaction of_porthole;
    sigaction(SIGURG, nullptr, &of_porthole);
    sigaction(SIGTRAP, &of_porthole, nullptr);
#ifdef __x86_64__
    struct sigaction alarm = {};
    alarm.sa_flags = SA_SIGINFO;
    alarm.sa_sigaction = [](int, siginfo_t *, void *context) {
        if (static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RAX] == -EINTR) {
            siglongjmp(out_of_sleep, 1);
        }
    };
    sigaction(SIGALRM, &alarm, nullptr);
    while (sigsetjmp(out_of_sleep, 1) == 0) {
        ualarm(50000, 0);
        usleep(200000);
    }
    long result = SYS_restart_syscall;
    double kept = 2.5;
    long numbers[] = {1, 2, 3, 4};
    __asm__ volatile("int3; syscall"
                     : "+a"(result), "+x"(kept), "+b"(numbers[0]), "+d"(numbers[1]), "+S"(numbers[2]), "+D"(numbers[3])
                     :
                     : "rcx", "r11", "memory");
    CHECK(result == 0 && kept == 2.5 && numbers[0] == 1 && numbers[1] == 2 && numbers[2] == 3 && numbers[3] == 4);
#endif
    pthread_sigmask(SIG_SETMASK, nullptr, &mask);
    CHECK(sigismember(&mask, SIGURG) && !sigismember(&mask, SIGALRM));
}

static void sandboxed()
{
    sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    sock_fprog program = {sizeof filter / sizeof *filter, filter};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
    start();
    run_frames(PH_DEFAULT_WORLD, 1);
    decode_audio();
    wait_for_line();
}

// ---- Starting, stopping, forking ----

static bool has_default_action()
{
    struct sigaction now;
    return sigaction(SIGURG, nullptr, &now) == 0 && now.sa_handler == SIG_DFL;
}

// It prints a second session, and then a child's.
static void restart()
{
    start();
    run_frames(PH_DEFAULT_WORLD, 1);
    decode_audio();
    ph_stop();
    CHECK(has_default_action());
    start();
    run_frames(PH_DEFAULT_WORLD, 1);
    bake_lighting();
    if (fork() == 0) {
        CHECK(has_default_action());
        start();
        run_frames(PH_DEFAULT_WORLD, 1);
        compress_save();
        ph_stop();
        _exit(0);
    }
    int status;
    CHECK(wait(&status) > 0 && status == 0);
}

static void replace_program()
{
    start();
    run_frames(PH_DEFAULT_WORLD, 1);
    decode_audio();
    wait_for_line();
    execl("/proc/self/exe", "stacks_watched", "only_work", nullptr);
}

// ---- Hangs ----

NAMED void find_route()
{
    while (!is_released) {
        mix_numbers();
    }
}

// With a frame pointer, and above it return addresses that earlier calls have left behind.
NAMED void take_inventory(int size)
{
    volatile char *scratch = static_cast<char *>(__builtin_alloca(static_cast<size_t>(size)));
    scratch[0] = 1;
    pthread_mutex_lock(&inventory_lock);
    pthread_mutex_unlock(&inventory_lock);
    sum = sum + static_cast<unsigned>(scratch[0]);
}

NAMED void load_level()
{
    pollfd input = {STDIN_FILENO, POLLIN, 0};
    CHECK(poll(&input, 1, -1) == 1);
    wait_for_line();
}

NAMED void play_match(ph_world world)
{
    run_frames(world, 100);
    std::thread releaser([] {
        wait_for_line();
        is_released = true;
    });
    find_route();
    releaser.join();

    run_frames(world, 100);
    std::atomic<bool> is_held(false);
    std::thread holder([&] {
        pthread_mutex_lock(&inventory_lock);
        is_held = true;
        wait_for_line();
        pthread_mutex_unlock(&inventory_lock);
    });
    while (!is_held) {
    }
    take_inventory(static_cast<int>(sum % 2 + 16));
    holder.join();

    run_frames(world, 100);
    load_level();
    run_frames(world, 100);
}

static void hangs()
{
    start();
    ph_world world = ph_world_open("Match", PH_ROLE_STANDALONE);
    play_match(world);
    say("done");
}

// Another world then hangs, which shows that the others have had their chance.
static void no_hangs()
{
    start();
    ph_world paused = ph_world_open("Paused", PH_ROLE_STANDALONE);
    std::atomic<int> ready_count(0);
    auto linger = [&] {
        ready_count++;
        while (!is_released) {
            usleep(5000);
        }
    };
    std::thread threads[] = {
        std::thread([] { ph_tick(ph_world_open("Orphaned", PH_ROLE_STANDALONE)); }),
        std::thread([&] {
            ph_world world = ph_world_open("Closed", PH_ROLE_STANDALONE);
            ph_tick(world);
            ph_world_close(world);
            linger();
        }),
        std::thread([&] {
            ph_time_changed(paused, true, 1);
            ph_tick(paused);
            linger();
        }),
        std::thread([&] {
            ph_tick(ph_world_open("Finished", PH_ROLE_STANDALONE));
            ph_world menu = ph_world_open("Polled", PH_ROLE_STANDALONE);
            for (ready_count++; !is_released; usleep(5000)) {
                ph_poll(menu);
            }
        }),
    };
    while (ready_count < 3) {
        usleep(1000);
    }
    ph_world earlier = ph_world_open("Earlier", PH_ROLE_STANDALONE);
    ph_world last = ph_world_open("Last", PH_ROLE_STANDALONE);
    ph_tick(earlier);
    run_frames(last, 100);
    wait_for_line();
    ph_world_close(earlier);
    ph_world_close(last);
    is_released = true;
    for (std::thread &it : threads) {
        it.join();
    }
}

static void rare_ticks()
{
    start();
    for (int i = 0; i < 5; i++) {
        ph_tick(PH_DEFAULT_WORLD);
        usleep(500000);
    }
}

static void steady_ticks()
{
    start();
    std::thread releaser([] {
        wait_for_line();
        is_released = true;
    });
    while (!is_released) {
        run_frames(PH_DEFAULT_WORLD, 1);
    }
    releaser.join();
    run_frames(PH_DEFAULT_WORLD, 100);
}

static void steady_then_stuck()
{
    start();
    run_frames(PH_DEFAULT_WORLD, 100);
    load_level();
}

static void breakpoint()
{
    start();
    run_frames(PH_DEFAULT_WORLD, 50);
    say("here");
    run_frames(PH_DEFAULT_WORLD, 50);
}

int main(int argc, char **argv)
{
    const std::map<std::string, void (*)()> scenes = {
        {"slow_frame", slow_frame},
        {"odd_stacks", odd_stacks},
        {"handler_first", handler_first},
        {"handler_later", handler_later},
        {"signals_reset", signals_reset},
        {"signals_blocked", signals_blocked},
        {"masked_poll", masked_poll},
        {"resumed_sleep", resumed_sleep},
        {"sandboxed", sandboxed},
        {"restart", restart},
        {"replace_program", replace_program},
        {"only_work", compress_save},
        {"hangs", hangs},
        {"no_hangs", no_hangs},
        {"steady_then_stuck", steady_then_stuck},
        {"breakpoint", breakpoint},
        {"rare_ticks", rare_ticks},
        {"steady_ticks", steady_ticks},
    };
    CHECK(argc == 2 && scenes.count(argv[1]) == 1);
    scenes.at(argv[1])();
    ph_stop();
    return 0;
}
