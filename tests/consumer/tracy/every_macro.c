/* Uses every macro of TracyC.h, in C99, and the functions that other languages' bindings call. */
#include <tracy/TracyC.h>

/* clang-format off */
static void zones(void)
{
    TracyCZone(a, 1)
    TracyCZoneText(a, "one two", 3) TracyCZoneValue(a, 7); TracyCZoneColor(a, 0xFF0000);
    TracyCZoneN(b, "inactive", 0); TracyCZoneText(b, "lost", 4); TracyCZoneEnd(b);
    TracyCZoneC(c, 0x010203, 1); TracyCZoneName(c, "renamed!", 7); TracyCZoneEnd(c)
    TracyCZoneNC(d, "d", 0x010204, 1); TracyCZoneEnd(d);
    TracyCZoneS(e, 5, 1); TracyCZoneEnd(e);
    TracyCZoneNS(f, "f", 5, 1); TracyCZoneEnd(f);
    TracyCZoneCS(g, 0x010205, 5, 1); TracyCZoneEnd(g);
    TracyCZoneNCS(h, "h", 0x010206, 5, 1); TracyCZoneEnd(h);
    TracyCZoneEnd(a);
}

static void as_a_binding(void)
{
#ifdef TRACY_ENABLE
    static const struct ___tracy_source_location_data place = {"fixed", "run", "a.zig", 3, 0};
    ___tracy_emit_zone_end(___tracy_emit_zone_begin(&place, 1));
    ___tracy_emit_zone_end(___tracy_emit_zone_begin_callstack(&place, 5, 0));
    ___tracy_emit_zone_end(___tracy_emit_zone_begin_alloc(___tracy_alloc_srcloc(4, "a.rsx", 4, "stepx", 4, 0), 1));
    uint64_t made = ___tracy_alloc_srcloc_name(5, "a.csx", 4, "Updatex", 6, "madex", 4, 0);
    ___tracy_emit_zone_end(___tracy_emit_zone_begin_alloc_callstack(made, 5, 1));
    ___tracy_emit_message("9x", 1, 0);
    ___tracy_emit_messageL("10", 0);
#endif
}

static void recorded(void)
{
    TracyCSetThreadName("Main");
    zones();
    TracyCPlot("Double", 0.5); TracyCPlotF("Float", 1.5f); TracyCPlotI("Running", TracyCIsConnected + TracyCIsStarted);
    TracyCMessage("1x", 1); TracyCMessageC("2x", 1, 0xFF); TracyCMessageS("3x", 1, 5); TracyCMessageCS("4x", 1, 0xFF, 5);
    TracyCMessageL("5%s"); TracyCMessageLC("6", 0xFF); TracyCMessageLS("7", 5); TracyCMessageLCS("8", 0xFF, 5);
    as_a_binding();
    TracyCAppInfo("build 5x", 7);
    for (int frame = 0; frame < 3; frame++) {
        TracyCFrameMarkStart("Audio"); TracyCFrameMarkEnd("Audio");
        TracyCFrameMarkNamed("Physics"); TracyCFrameMarkNamed("Physics");
        TracyCFrameMark
    }
}

/* What follows records nothing. */

static int ignored(void)
{
    static struct { TracyCLockCtx plain; TracyCSharedLockCtx shared; } it;
    TracyCLockAnnounce(it.plain); TracyCLockCustomName(it.plain, "a", 1); TracyCLockBeforeLock(it.plain);
    TracyCLockAfterLock(it.plain); TracyCLockMark(it.plain); TracyCLockAfterUnlock(it.plain);
    TracyCLockAfterTryLock(it.plain, 0); TracyCLockTerminate(it.plain);
    TracyCSharedLockAnnounce(it.shared); TracyCSharedLockCustomName(it.shared, "a", 1);
    TracyCSharedLockBeforeLock(it.shared); TracyCSharedLockAfterLock(it.shared); TracyCSharedLockMark(it.shared);
    TracyCSharedLockAfterUnlock(it.shared); TracyCSharedLockAfterTryLock(it.shared, 0);
    TracyCSharedLockBeforeSharedLock(it.shared); TracyCSharedLockAfterSharedLock(it.shared);
    TracyCSharedLockAfterSharedUnlock(it.shared); TracyCSharedLockAfterTrySharedLock(it.shared, 0);
    TracyCSharedLockTerminate(it.shared);
    TracyCAlloc(&it, 4); TracyCAllocN(&it, 4, "a"); TracyCAllocS(&it, 4, 5); TracyCAllocNS(&it, 4, 5, "a");
    TracyCFree(&it); TracyCFreeN(&it, "a"); TracyCFreeS(&it, 5); TracyCFreeNS(&it, 5, "a");
    TracyCSecureAlloc(&it, 4); TracyCSecureAllocN(&it, 4, "a"); TracyCSecureAllocS(&it, 4, 5);
    TracyCSecureAllocNS(&it, 4, 5, "a"); TracyCSecureFree(&it); TracyCSecureFreeN(&it, "a"); TracyCSecureFreeS(&it, 5);
    TracyCSecureFreeNS(&it, 5, "a");
    TracyCMemoryDiscard("a"); TracyCMemoryDiscardS("a", 5); TracyCSecureMemoryDiscard("a");
    TracyCSecureMemoryDiscardS("a", 5);
    TracyCFrameImage(&it, 4, 4, 0, 0);
    TracyCPlotConfig("a", TracyPlotFormatMemory, 0, 1, 0);
    TracyCFiberEnter("a"); TracyCFiberLeave;
    int is_sampling = TracyCBeginSamplingProfiling();
    TracyCEndSamplingProfiling();
    (void)it;
    return is_sampling;
}
/* clang-format on */

int main(void)
{
    recorded();
    return ignored();
}
