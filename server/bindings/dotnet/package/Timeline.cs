// Events, spans, markers, plots, messages and attachments.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Porthole
{
    /// <summary>
    /// Something that takes time. It may end on another thread or in another frame, as after an await.
    /// </summary>
    public sealed unsafe class TimelineSpan : IDisposable
    {
        internal static readonly TimelineSpan None = new TimelineSpan(0);

        private long handle;

        internal TimelineSpan(ulong handle)
        {
            this.handle = (long)handle;
        }

        /// <summary>Ends it with its outcome. Only the first end counts.</summary>
        [Conditional(Ph.Define)]
        public void End(string text, Severity severity = Severity.Info, [CallerFilePath] string file = "",
            [CallerLineNumber] int line = 0)
        {
            var span = (ulong)Interlocked.Exchange(ref handle, 0);
            if (span == 0)
            {
                return;
            }
            using (var utf8 = Utf8.Begin())
            {
                ph_site room;
                var site = Site.Of(utf8, &room, "", "", file, line);
                using (GivenStack.For(utf8, site, severity))
                {
                    Native.ph_span_end_text(site, span, severity, text);
                }
            }
        }

        /// <summary>Ends it with no text.</summary>
        public void Dispose() => Native.ph_span_close((ulong)Interlocked.Exchange(ref handle, 0));
    }

    public static unsafe partial class Ph
    {
        /// <summary>Puts an event on the timeline. <paramref name="source"/> is the subsystem.</summary>
        [Conditional(Define)]
        public static void Event(string source, string category, string text, Ref where = default(Ref),
            Severity severity = Severity.Info, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
        {
            if (!IsRecording)
            {
                return;
            }
            using (var utf8 = Utf8.Begin())
            {
                ph_site room;
                var site = Site.Of(utf8, &room, source, category, file, line);
                using (GivenStack.For(utf8, site, severity))
                {
                    Native.ph_event_text(site, where, severity, text);
                }
            }
        }

        /// <summary>Begins a span, which lasts until it is ended or disposed of.</summary>
        public static TimelineSpan Span(string source, string category, string text = "", Ref where = default(Ref),
            [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
        {
            if (!IsRecording)
            {
                return TimelineSpan.None;
            }
            using (var utf8 = Utf8.Begin())
            {
                ph_site room;
                var site = Site.Of(utf8, &room, source, category, file, line);
                return new TimelineSpan(Native.ph_span_begin_text(site, where, text));
            }
        }

        /// <summary>Puts a marker on the timeline of every world, and gathers all providers.</summary>
        [Conditional(Define)]
        public static void Marker(string text) => Native.ph_marker(text);

        /// <summary>Adds a point to the plot of this name.</summary>
        [Conditional(Define)]
        public static void Plot(string name, double value, World world = default(World))
        {
            if (!IsRecording)
            {
                return;
            }
            using (var utf8 = Utf8.Begin())
            {
                ph_site room;
                Native.ph_plot_at(Site.Of(utf8, &room, name, "", "", 0), world.Handle, value);
            }
        }

        /// <summary>
        /// Records a message on the game's own bus. Tags are separated by commas, and a payload is JSON.
        /// </summary>
        [Conditional(Define)]
        public static void Message(string channel, Ref sender = default(Ref), Ref target = default(Ref),
            string tags = "", double amount = 0, string payload = "")
        {
            using (var utf8 = Utf8.Begin())
            {
                var desc = new ph_message_desc
                {
                    channel = utf8.Of(channel),
                    sender = sender,
                    target = target,
                    tags = utf8.OrDefault(tags),
                    amount = amount,
                    payload = utf8.OrDefault(payload),
                };
                Native.ph_message_sized(&desc);
            }
        }

        /// <summary>Records an event with a file of up to 16 MiB on it, such as a screenshot.</summary>
        [Conditional(Define)]
        public static void Attach(string name, byte[] data, Ref where = default(Ref), string text = "",
            string source = "", string category = "", Severity severity = Severity.Info)
        {
            using (var utf8 = Utf8.Begin())
            {
                fixed (byte* bytes = data)
                {
                    var desc = new ph_attachment_desc
                    {
                        where = where,
                        name = utf8.OrDefault(name),
                        data = (IntPtr)bytes,
                        size = (UIntPtr)(data?.Length ?? 0),
                        source = utf8.OrDefault(source),
                        category = utf8.OrDefault(category),
                        severity = severity,
                        text = utf8.OrDefault(text),
                    };
                    Check(Native.ph_attach_sized(&desc));
                }
            }
        }

        /// <summary>Says whether a name has come up in this session. It waits as Flush does.</summary>
        public static bool WasSeen(SeenKind kind, string name) => Native.ph_was_seen(kind, name);

        /// <summary>Makes a name count as seen.</summary>
        [Conditional(Define)]
        public static void MarkSeen(SeenKind kind, string name) => Native.ph_mark_seen(kind, name);
    }
}
