// Zones, for the profiler.
using System;
using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Porthole
{
    /// <summary>A named scope on one thread. Do not await or yield inside one; use a span for that.</summary>
    public readonly struct Zone : IDisposable
    {
        private readonly uint handle;
        [AllowNull, MaybeNull]
        private readonly SuspendableZone suspendable;

        internal Zone(uint handle, [AllowNull] SuspendableZone suspendable)
        {
            this.handle = handle;
            this.suspendable = suspendable;
        }

        /// <summary>Adds text. Like the calls below, it is for the thread's innermost zone.</summary>
        [Conditional(Ph.Define)]
        public void AddText(string text) => Native.ph_zone_text(handle, text);

        /// <summary>Gives it a number.</summary>
        [Conditional(Ph.Define)]
        public void SetNumber(double number) => Native.ph_zone_number(handle, number);

        /// <summary>Says which object it works on.</summary>
        [Conditional(Ph.Define)]
        public void SetObject(Ref it) => Native.ph_zone_object(handle, it);

        /// <summary>Gives it a colour, as 0xRRGGBB.</summary>
        [Conditional(Ph.Define)]
        public void SetColor(uint color) => Native.ph_zone_color(handle, color);

        /// <summary>Gives this one zone another name.</summary>
        [Conditional(Ph.Define)]
        public void Rename(string name) => Native.ph_zone_rename(handle, name);

        /// <summary>Ends it.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Dispose()
        {
            if (handle != 0)
            {
                Native.ph_zone_end(handle);
                suspendable?.NoteEnd();
            }
        }
    }

    public static partial class Ph
    {
        /// <summary>The session's clock, in nanoseconds since Start.</summary>
        public static long NowNs => Native.ph_now_ns();

        /// <summary>Begins a zone, for a using statement. With no name, it is named after the calling method.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Zone Zone(string name = "", [CallerMemberName] string member = "",
            [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
        {
            if (!Library.IsLoaded)
            {
                return default(Zone);
            }
            var site = Site.Find(name, member, file, line);
            if (site != null && site.ZoneId != 0 && site.Suspendable == null)
            {
                return new Zone(Native.ph_zone_begin(site.ZoneId), null);
            }
            return BeginZoneSlowly(site, name, member, file, line);
        }

        /// <summary>Adds a zone whose times on the clock of NowNs were learnt afterwards, as from a GPU.</summary>
        [Conditional(Define)]
        public static void GivenZone(string track, string name, long beginNs, long endNs) =>
            Native.ph_zone_given(Native.ph_zone_intern(track), Native.ph_zone_intern(name), beginNs, endNs);

        /// <summary>Names the calling thread.</summary>
        [Conditional(Define)]
        public static void NameThread(string name) => Native.ph_thread_name(name);

        private static Zone BeginZoneSlowly([AllowNull] Site site, string name, string member, string file, int line)
        {
            var id = site?.ZoneId ?? 0;
            if (id == 0)
            {
                name = string.IsNullOrEmpty(name) ? member : name;
                id = Native.ph_zone_intern_text(name, member, file, line, 0);
                if (site != null)
                {
                    site.Suspendable = SuspendableZone.OfCaller(name, file, line);
                    site.ZoneId = id;
                }
            }
            var handle = Native.ph_zone_begin(id);
            if (handle != 0)
            {
                site?.Suspendable?.NoteBegin();
            }
            return new Zone(handle, site?.Suspendable);
        }
    }

    /// <summary>
    /// A call site of zones in an async method or an iterator. The library reports a zone that ends on another thread,
    /// but an engine resumes such methods on its own thread. That is found here: the zone is open during a tick, and
    /// its method is not on the stack.
    /// </summary>
    internal sealed class SuspendableZone
    {
        private static readonly object Gate = new object();
        private static volatile SuspendableZone[] undecided = Array.Empty<SuspendableZone>();

        private readonly Type machine;
        private readonly Frame origin;
        private volatile int openOnThread;

        private SuspendableZone(Type machine, Frame origin)
        {
            this.machine = machine;
            this.origin = origin;
        }

        /// <summary>
        /// Gives null unless the caller is a state machine, whose type is named as in "&lt;Load&gt;d__3".
        /// </summary>
        [return: MaybeNull]
        public static SuspendableZone OfCaller(string name, string file, int line)
        {
            var caller = Callers().FirstOrDefault(method => method.DeclaringType?.Namespace != nameof(Porthole));
            var type = caller?.DeclaringType;
            if (type == null || caller?.Name != "MoveNext" || !type.Name.StartsWith("<", StringComparison.Ordinal))
            {
                return null;
            }
            var it = new SuspendableZone(type, new Frame(name, file, line));
            lock (Gate)
            {
                undecided = undecided.Concat(new[] { it }).ToArray();
            }
            return it;
        }

        public static void CheckAll()
        {
            foreach (var it in undecided)
            {
                if (it.openOnThread == Environment.CurrentManagedThreadId)
                {
                    it.Decide();
                }
            }
        }

        public void NoteBegin() => openOnThread = Environment.CurrentManagedThreadId;

        public void NoteEnd() => openOnThread = 0;

        private static MethodBase[] Callers() =>
            new StackTrace().GetFrames().Select(frame => frame.GetMethod()).OfType<MethodBase>().ToArray();

        // Walking the stack is slow, so each site is judged once.
        private void Decide()
        {
            lock (Gate)
            {
                undecided = undecided.Where(it => it != this).ToArray();
            }
            if (!Callers().Any(method => method.DeclaringType?.Name == machine.Name))
            {
                Ph.Event("Porthole", "Misuse",
                    $"The zone \"{origin.Function}\" is open across an await or a yield. Use a span for that",
                    default(Ref), Severity.Warning, origin.File, origin.Line);
            }
        }
    }
}
