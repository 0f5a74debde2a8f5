/* Uses every macro of Tracy.hpp, in C++11. It exits with 1 if a lockable does not lock. */
#include <tracy/Tracy.hpp>

#include <mutex>
#include <string>

/* clang-format off */
static void scoped()
{
    ZoneScoped;
    ZoneText("one two", 3);
    ZoneTextF("%d%%", 2);
    ZoneValue(7);
    ZoneColor(tracy::Color::Red);
    { ZoneScopedN("N"); ZoneValue(UINT64_MAX); }
    { ZoneScopedC(tracy::Color::SteelBlue3); ZoneName("renamed!", 7); }
    { ZoneScopedNC("NC", 0x010203) }
    { ZoneScopedS(5); ZoneNameF("S%d", 5); }
    { ZoneScopedNS("NS", 5); TracyPlot("Active", ZoneIsActive); }
    { ZoneScopedCS(0x010204, 5); }
    { ZoneScopedNCS("NCS", 0x010205, 5); }
}

static void named()
{
    ZoneNamed(a, true);
    ZoneTextV(a, "a", 1);
    ZoneTextVF(a, "%s", "b");
    ZoneValueV(a, 8);
    ZoneColorV(a, 0x020202);
    ZoneNamedN(b, "inactive", false); ZoneTextV(b, "lost", 4); TracyPlot("Inactive", ZoneIsActiveV(b));
    ZoneNamedC(c, 0x020203, true); ZoneNameV(c, "c", 1);
    ZoneNamedNC(d, "d", 0x020204, true);
    ZoneNamedS(e, 5, true); ZoneNameVF(e, "%c", 'e');
    ZoneNamedNS(f, "f", 5, true);
    ZoneNamedCS(g, 0x020205, 5, true);
    ZoneNamedNCS(h, "h", 0x020206, 5, true);
}

static void transient()
{
    ZoneTransient(a, true);
    for (int i = 0; i < 3; i++) { ZoneTransientN(b, ("t" + std::to_string(i)).c_str(), i != 1); }
    ZoneTransientNC(c, "tc", 0x030303, true);
    ZoneTransientS(d, 5, true);
    ZoneTransientNS(TracyConcat(e, TracyConcatIndirect(1, 2)), "te", TRACY_CALLSTACK, true);
#ifdef TRACY_ENABLE
    static constexpr tracy::SourceLocationData place{"engine", TracyFunction, TracyFile, TracyLine, 0};
    tracy::ScopedZone f(&place, TRACY_CALLSTACK, true);
    tracy::ScopedZone g(3, "a.luax", 5, "runx", 3, "scriptx", 6, true);
#endif
}

static void recorded()
{
    TracySetProgramName("every");
    tracy::SetThreadNameWithHint("Main", 1);
    TracyNoop;
    TracyPlot("Running", TracyIsConnected && TracyIsStarted);
    scoped();
    named();
    transient();
    TracyMessage("1x", 1); TracyMessageC("2x", 1, 0xFF); TracyMessageS("3x", 1, 5); TracyMessageCS("4x", 1, 0xFF, 5);
    TracyMessageL("5%s"); TracyMessageLC("6", 0xFF); TracyMessageLS("7", 5); TracyMessageLCS("8", 0xFF, 5);
    TracyLogString(tracy::MessageSeverity::Warning, 0, 0, "9");
    TracyLogString(tracy::MessageSeverity::Fatal, 0, 0, 2, "10x");
    TracyAppInfo("build 5x", 7);
    for (int frame = 0; frame < 3; frame++) {
        FrameMarkStart("Audio");
        FrameMarkEnd("Audio");
        FrameMarkNamed("Physics");
        FrameMarkNamed(std::string("Physics").c_str());
        FrameMark;
    }
}

/* What follows records nothing. */

/* MinGW's C++ library may have no std::mutex. */
struct Mutex {
    bool is_held = false;
    int readers = 0;
    void lock() { is_held = true; }
    bool try_lock() { return !is_held && readers == 0 && (is_held = true); }
    void unlock() { is_held = false; }
    void lock_shared() { readers++; }
    bool try_lock_shared() { return !is_held && ++readers > 0; }
    void unlock_shared() { readers--; }
};

struct Shared {
    TracyLockable(Mutex, plain);
    mutable TracyLockableN(Mutex, described, "A lock");
    TracySharedLockable(Mutex, read);
    TracySharedLockableN(Mutex, unread, "A shared lock");
};

static bool locks_lock()
{
    Shared shared;
    { std::lock_guard<LockableBase(Mutex)> released(shared.described); }
    std::lock_guard<LockableBase(Mutex)> guard(shared.plain);
    LockMark(shared.plain);
    LockableName(shared.plain, "plain", 5);
    SharedLockableBase(Mutex) &read = shared.read;
    read.lock_shared();
    shared.unread.lock_shared();
    shared.unread.unlock_shared();
    return !shared.plain.try_lock() && shared.described.try_lock() && !read.try_lock() && read.try_lock_shared() &&
           shared.unread.try_lock();
}

static int ignored()
{
    int count = 0;
    TracyAlloc(&count, ++count); TracyAllocN(&count, 4, "a"); TracyAllocS(&count, 4, 5); TracyAllocNS(&count, 4, 5, "a");
    TracyFree(&count); TracyFreeN(&count, "a"); TracyFreeS(&count, 5); TracyFreeNS(&count, 5, "a");
    TracySecureAlloc(&count, 4); TracySecureAllocN(&count, 4, "a"); TracySecureAllocS(&count, 4, 5);
    TracySecureAllocNS(&count, 4, 5, "a"); TracySecureFree(&count); TracySecureFreeN(&count, "a");
    TracySecureFreeS(&count, 5); TracySecureFreeNS(&count, 5, "a");
    TracyMemoryDiscard("a"); TracyMemoryDiscardS("a", 5); TracySecureMemoryDiscard("a");
    TracySecureMemoryDiscardS("a", 5);
    FrameImage(&count, 4, 4, 0, ++count);
    TracyPlotConfig("a", tracy::PlotFormatType::Memory, false, true, 0);
    TracyFiberEnter("a"); TracyFiberEnterHint("a", 1); TracyFiberLeave;
    TracyParameterRegister(locks_lock, nullptr); TracyParameterSetup(0, "a", true, 1);
    TracySourceCallbackRegister(locks_lock, nullptr);
    return count;
}
/* clang-format on */

int main()
{
    recorded();
#ifdef TRACY_ENABLE
    const int evaluated = 2;
#else
    const int evaluated = 0;
#endif
    return ignored() == evaluated && locks_lock() ? 0 : 1;
}
