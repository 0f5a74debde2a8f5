// Gives errors and crashes their managed stacks. The native one would show only the runtime's own code.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.IO;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;

namespace Porthole
{
    internal readonly struct Frame
    {
        public readonly string Function;
        public readonly string File;
        public readonly int Line;

        public Frame(string function, string file, int line)
        {
            Function = function;
            File = file;
            Line = line;
        }

        public override string ToString() => Line > 0 ? $"{Function} at {Path.GetFileName(File)}:{Line}" : Function;
    }

    /// <summary>While it lasts, the errors that this thread records get its frames.</summary>
    internal readonly unsafe struct GivenStack : IDisposable
    {
        private const int MaxFrames = 128;

        public readonly ph_stack_frame* Frames;
        public readonly int Count;

        /// <summary>The frames' strings last as long as <paramref name="utf8"/>.</summary>
        public GivenStack(Utf8 utf8, [AllowNull] List<Frame> frames)
        {
            Count = Math.Min(frames?.Count ?? 0, MaxFrames);
            Frames = (ph_stack_frame*)Marshal.AllocHGlobal((Count + 1) * sizeof(ph_stack_frame));
            for (var i = 0; frames != null && i < Count; i++)
            {
                Frames[i].function = utf8.Of(frames[i].Function);
                Frames[i].file = utf8.Of(frames[i].File);
                Frames[i].line = (uint)frames[i].Line;
            }
            Native.ph_stack_begin(Frames, Count);
        }

        /// <summary>Takes the caller's stack for an error, unless its site has had too many lately.</summary>
        public static GivenStack For(Utf8 utf8, ph_site* site, Severity severity)
        {
            if (severity != Severity.Error)
            {
                return default(GivenStack);
            }
            return new GivenStack(utf8, Native.ph_stack_is_due(site) ? Stacks.Of(new StackTrace(true)) : null);
        }

        public void Dispose()
        {
            if (Frames != null)
            {
                Native.ph_stack_end();
                Marshal.FreeHGlobal((IntPtr)Frames);
            }
        }
    }

    internal static unsafe class Stacks
    {
        /// <summary>Gives the game's frames, innermost first.</summary>
        public static List<Frame> Of(StackTrace trace)
        {
            var frames = new List<Frame>();
            for (var i = 0; i < trace.FrameCount; i++)
            {
                var frame = trace.GetFrame(i);
                var method = frame?.GetMethod();
                if (frame != null && method != null && method.DeclaringType?.Namespace != nameof(Porthole))
                {
                    frames.Add(new Frame(NameOf(method), frame.GetFileName() ?? "", frame.GetFileLineNumber()));
                }
            }
            return frames;
        }

        /// <summary>Takes off the wrappers that reflection and tasks put around the game's exception.</summary>
        public static Exception Unwrap(Exception error)
        {
            while (error.InnerException != null &&
                   (error is TargetInvocationException || (error as AggregateException)?.InnerExceptions.Count == 1))
            {
                error = error.InnerException;
            }
            return error;
        }

        public static string Describe(Exception error)
        {
            var text = error.GetType().FullName + ": " + MessageOf(error);
            return error.InnerException != null ? text + " ---> " + Describe(error.InnerException) : text;
        }

        public static void LogException(Exception error, string prefix, Ref where)
        {
            if (Ph.IsRunning)
            {
                error = Unwrap(error);
                Log(prefix + Describe(error), Severity.Error, where, LogChannel.Game, Of(new StackTrace(error, true)));
            }
        }

        /// <summary>Logs a line whose call site is the innermost of these frames that has a file.</summary>
        public static void Log(string text, Severity severity, Ref where, LogChannel channel, List<Frame> frames)
        {
            var origin = frames.Find(frame => frame.Line > 0);
            using (var utf8 = Utf8.Begin())
            {
                // Where no frame has a file, the function keeps one error's flood from using up another's stacks.
                var site = new ph_site { file = utf8.Of(origin.File), line = origin.Line };
                var rated = site;
                if (origin.Line == 0 && frames.Count > 0)
                {
                    rated.file = utf8.Of(frames[0].Function);
                }
                var isDue = severity == Severity.Error && Native.ph_stack_is_due(&rated);
                using (new GivenStack(utf8, isDue ? frames : null))
                {
                    Native.ph_log_text(&site, where, channel.Handle, severity, text);
                }
            }
        }

        public static void RecordCrash(object sender, UnhandledExceptionEventArgs arguments)
        {
            var error = Unwrap(arguments.ExceptionObject as Exception ?? new InvalidCastException("No Exception"));
            if (!arguments.IsTerminating)
            {
                LogException(error, "Unhandled ", default(Ref));
                return;
            }
            using (var utf8 = Utf8.Begin())
            using (var stack = new GivenStack(utf8, Of(new StackTrace(error, true))))
            {
                Native.ph_crash("Crashed with an unhandled " + Describe(error), stack.Frames, stack.Count);
            }
        }

        // Message is the game's own code, and what it threw here would end the process.
        private static string MessageOf(Exception error)
        {
            try
            {
                return error.Message;
            }
            catch (Exception)
            {
                return "(its Message threw)";
            }
        }

        // The compiler moves async methods, iterators and lambdas into members with names such as "<Load>d__3".
        private static string NameOf(MethodBase method)
        {
            var type = method.DeclaringType;
            var name = method.Name;
            while (type?.DeclaringType != null && type.Name.StartsWith("<", StringComparison.Ordinal))
            {
                if (name == "MoveNext")
                {
                    name = type.Name;
                }
                type = type.DeclaringType;
            }
            var written = Regex.Match(name, @"^<+(\w+)>");
            name = written.Success ? written.Groups[1].Value : name;
            var owner = Regex.Replace(type?.ToString() ?? "", @"`\d+|\[.*\]", "").Replace('+', '.');
            return owner.Length > 0 ? owner + "." + name : name;
        }
    }
}
