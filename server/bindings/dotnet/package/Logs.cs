// Text logs: channels, indentation, exceptions, soft assertions and outputs.
using System;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Porthole
{
    /// <summary>What the log can be filtered by. The default value is the game's channel.</summary>
    public readonly unsafe struct LogChannel
    {
        internal readonly uint Handle;

        /// <summary>Adds a channel, which lasts as long as the process. It works before Start too.</summary>
        public LogChannel(string name, string shortId = "", string icon = "")
        {
            using (var utf8 = Utf8.Begin())
            {
                var desc = new ph_log_channel_desc
                {
                    name = utf8.Of(name),
                    short_id = utf8.OrDefault(shortId),
                    icon = utf8.OrDefault(icon),
                };
                Handle = Native.ph_log_channel_add_sized(&desc);
            }
            if (Handle == 0)
            {
                Ph.WarnOfLastError();
            }
        }

        private LogChannel(uint handle)
        {
            Handle = handle;
        }

        /// <summary>This one is for the engine.</summary>
        public static LogChannel Core => new LogChannel(1);

        /// <summary>This one is for tools.</summary>
        public static LogChannel Editor => new LogChannel(2);

        /// <summary>This one is for the game.</summary>
        public static LogChannel Game => new LogChannel(3);
    }

    /// <summary>Indents this thread's lines under its last one, until it is disposed of.</summary>
    public readonly struct LogIndent : IDisposable
    {
        /// <summary>Ends the indentation.</summary>
        public void Dispose() => Native.ph_log_pop();
    }

    public static unsafe partial class Ph
    {
        /// <summary>Logs a line. One about an object is on the timeline too.</summary>
        [Conditional(Define)]
        public static void Log(string text, Severity severity = Severity.Info, LogChannel channel = default(LogChannel),
            Ref where = default(Ref), [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
        {
            if (!IsRunning)
            {
                return;
            }
            using (var utf8 = Utf8.Begin())
            {
                ph_site room;
                var site = Site.Of(utf8, &room, "", "", file, line);
                using (GivenStack.For(utf8, site, severity))
                {
                    Native.ph_log_text(site, where, channel.Handle, severity, text);
                }
            }
        }

        /// <summary>Logs an exception as an error, with the stack that it was thrown from.</summary>
        [Conditional(Define)]
        public static void LogException(Exception exception, Ref where = default(Ref)) =>
            Stacks.LogException(exception ?? new ArgumentNullException(nameof(exception)), "", where);

        /// <summary>Logs a line with the caller's stack under it.</summary>
        [Conditional(Define)]
        public static void LogStack(string text, Severity severity = Severity.Info,
            LogChannel channel = default(LogChannel))
        {
            if (IsRunning)
            {
                var frames = Stacks.Of(new StackTrace(true));
                var lines = frames.Select((frame, depth) => $"\n#{depth} {frame}");
                Stacks.Log(text + string.Concat(lines), severity, default(Ref), channel, frames);
            }
        }

        /// <summary>Indents this thread's lines, for a using statement.</summary>
        public static LogIndent Indent()
        {
            Native.ph_log_push();
            return default(LogIndent);
        }

        /// <summary>
        /// A soft assertion. It returns its condition, and logs an error the first time that is false.
        /// </summary>
        public static bool Ensure(bool condition, string message = "", Ref where = default(Ref),
            [CallerArgumentExpression("condition")] string expression = "", [CallerFilePath] string file = "",
            [CallerLineNumber] int line = 0)
        {
            if (condition || !IsRunning)
            {
                return condition;
            }
            using (var utf8 = Utf8.Begin())
            {
                ph_site room;
                var site = Site.Of(utf8, &room, "", "", file, line);
                using (GivenStack.For(utf8, site, Severity.Error))
                {
                    Native.ph_ensure_failed_text(site, where, expression, message);
                }
            }
            return false;
        }

        /// <summary>
        /// Has each line from now on passed to a callback, on a thread of its own. The default is all channels.
        /// </summary>
        public static IDisposable AddLogOutput(Action<LogLine> write, LogChannel? channel = null)
        {
            var hasThrown = false;
            Action<IntPtr> visit = entry =>
            {
                try
                {
                    write(new LogLine((ph_log_entry*)entry));
                }
                catch (Exception error)
                {
                    // The error is a line too, so logging each one would never end.
                    if (!hasThrown)
                    {
                        hasThrown = true;
                        Stacks.LogException(error, "A log output threw ", default(Ref));
                    }
                }
            };
            return Registration.Add(World.Default, visit, key =>
            {
                var desc = new ph_log_output_desc
                {
                    channel = channel?.Handle ?? 0,
                    write = Registration.Visitor,
                    user = key,
                };
                return Native.ph_log_output_add_sized(&desc);
            }, Native.ph_log_output_remove);
        }

        /// <summary>Waits until every output has had the lines so far. It returns false if the time ran out.</summary>
        public static bool FlushLog(int timeoutMs) => !Library.IsLoaded || Native.ph_log_flush(timeoutMs);
    }
}
