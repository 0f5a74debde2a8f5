// Starting and stopping, and what holds for the whole session.
using System;
using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;

namespace Porthole
{
    /// <summary>The options of a session. Each that is left as it is gets the default of ph_config.</summary>
    public sealed class PortholeConfig
    {
        /// <summary>As the port, this lets the system pick one.</summary>
        public const int AnyPort = -1;

        /// <summary>As the port, this records without serving a dashboard.</summary>
        public const int NoPort = -2;

        /// <summary>As SessionsKept this keeps all, and as SampleHz or HangSeconds it turns that off.</summary>
        public const int Never = -1;

        /// <summary>The game's name, with which its session files start.</summary>
        public string App { get; set; } = "";

        /// <summary>A version or a commit, which is stored with the session.</summary>
        public string Build { get; set; } = "";

        /// <summary>The folder for sessions.</summary>
        public string Dir { get; set; } = "";

        /// <summary>The dashboard's port. If it is taken, the next free one is used.</summary>
        public int Port { get; set; }

        /// <summary>The IPv4 address to listen on. One that other machines can reach needs a token.</summary>
        public string Address { get; set; } = "";

        /// <summary>A secret that every request must then carry.</summary>
        public string Token { get; set; } = "";

        /// <summary>Refuses commands, and every other request that changes something.</summary>
        public bool ReadOnly { get; set; }

        /// <summary>Lets MCP clients run commands.</summary>
        public bool McpCommands { get; set; }

        /// <summary>Whether a call drops its record or waits when the journal is full.</summary>
        public WhenFull WhenFull { get; set; }

        /// <summary>The size of the journal.</summary>
        public uint JournalBytes { get; set; }

        /// <summary>The size cap of the session file.</summary>
        public ulong SessionBytes { get; set; }

        /// <summary>How many of this app's sessions stay in the folder.</summary>
        public int SessionsKept { get; set; }

        /// <summary>How long one tick may spend in providers.</summary>
        public double GatherMs { get; set; }

        /// <summary>How many times a second every provider is gathered, to keep state history.</summary>
        public double HistoryHz { get; set; }

        /// <summary>The policy of report sources that have none of their own.</summary>
        public ReportPolicy ReportPolicy { get; set; }

        /// <summary>How many report files each source keeps.</summary>
        public int ReportFiles { get; set; }

        /// <summary>Also writes the log to stderr.</summary>
        public bool LogToConsole { get; set; }

        /// <summary>Leaves out the log's text file.</summary>
        public bool NoLogFile { get; set; }

        /// <summary>Leaves fatal signals alone. An unhandled exception is then only an error in the log.</summary>
        public bool NoCrashHook { get; set; }

        /// <summary>How many stack samples to take in each second that a thread runs.</summary>
        public double SampleHz { get; set; }

        /// <summary>A world that is neither ticked nor polled for this long has hung.</summary>
        public double HangSeconds { get; set; }
    }

    /// <summary>
    /// Porthole's calls. Any thread may make them, and they do nothing while Porthole is stopped. What fails is a
    /// warning in the log, and no exception. Without the define PORTHOLE, the compiler removes those that return
    /// nothing.
    /// </summary>
    public static unsafe partial class Ph
    {
        internal const string Define = "PORTHOLE";

        /// <summary>The native library's version, or "" without one.</summary>
        public static string Version => Native.ph_version();

        /// <summary>The dashboard's address, or "" where there is none.</summary>
        public static string Url => Native.ph_url();

        /// <summary>The session file's path, or "" where there is none.</summary>
        public static string SessionPath => Native.ph_session_path();

        /// <summary>Why this thread's last failed call failed.</summary>
        public static string LastError => Library.IsLoaded ? Native.ph_last_error() : Library.Failure;

        /// <summary>How many records have been dropped in this session.</summary>
        public static ulong Dropped => Native.ph_dropped();

        /// <summary>Whether Porthole is between Start and Stop.</summary>
        public static bool IsRunning => Native.ph_is_running();

        /// <summary>Whether the timeline is recording. Ask it before building text that is expensive.</summary>
        public static bool IsRecording => Native.ph_recording();

        /// <summary>Starts with the default options.</summary>
        public static bool Start(string app = "") => Start(new PortholeConfig { App = app });

        /// <summary>
        /// Starts recording and serving, until Stop or the end of the process. On failure it returns false, and writes
        /// LastError to stderr.
        /// </summary>
        public static bool Start([AllowNull] PortholeConfig config)
        {
            var hasStarted = Library.IsLoaded ? StartLibrary(config ?? new PortholeConfig()) : LastError.Length == 0;
            if (!hasStarted)
            {
                Console.Error.WriteLine("Porthole did not start: " + LastError);
            }
            else if (IsRunning)
            {
                HookRuntime();
                Variable.AddAll();
            }
            return hasStarted;
        }

        /// <summary>Writes what is left, closes the session, and ends all that was added to it.</summary>
        [Conditional(Define)]
        public static void Stop()
        {
            Native.ph_stop();
            Registration.EndAll(world => true);
            World.ForgetNames();
        }

        /// <summary>Returns once all earlier records are in the session file.</summary>
        [Conditional(Define)]
        public static void Flush() => Native.ph_flush();

        /// <summary>Turns a kind of recording on or off.</summary>
        [Conditional(Define)]
        public static void SetRecording(RecordingKind kind, bool isOn) => Native.ph_set_switch(kind, isOn);

        /// <summary>Says whether a kind of recording is on.</summary>
        public static bool IsOn(RecordingKind kind) => Native.ph_switch_is_on(kind);

        /// <summary>Ends the default world's frame, and runs its providers and commands.</summary>
        [Conditional(Define)]
        public static void Tick() => World.Default.Tick();

        /// <summary>Does the same without ending a frame, for a game that is paused or loading.</summary>
        [Conditional(Define)]
        public static void Poll() => World.Default.Poll();

        /// <summary>Adds a page to the dashboard, from the text of a JavaScript module or from its path.</summary>
        public static IDisposable AddPage(string id, string source = "", string path = "", string title = "",
            string icon = "", int order = 0)
        {
            return Registration.Add(World.Default, unused => { }, key =>
            {
                using (var utf8 = Utf8.Begin())
                {
                    var desc = new ph_page_desc
                    {
                        id = utf8.Of(id),
                        title = utf8.OrDefault(title),
                        icon = utf8.OrDefault(icon),
                        order = order,
                        source = utf8.OrDefault(source),
                        path = utf8.OrDefault(path),
                    };
                    return Native.ph_page_add_sized(&desc);
                }
            }, Native.ph_page_remove);
        }

        internal static void Warn(string text) =>
            Native.ph_log_text(null, default(Ref), LogChannel.Core.Handle, Severity.Warning, text);

        internal static void WarnOfLastError() => Warn(LastError);

        internal static void Check(Status status)
        {
            if (status != Status.Ok)
            {
                WarnOfLastError();
            }
        }

        internal static byte Byte(bool value) => value ? (byte)1 : (byte)0;

        private static bool StartLibrary(PortholeConfig config)
        {
            using (var utf8 = Utf8.Begin())
            {
                var native = new ph_config
                {
                    app = utf8.OrDefault(config.App),
                    build = utf8.OrDefault(config.Build),
                    dir = utf8.OrDefault(config.Dir),
                    port = config.Port,
                    address = utf8.OrDefault(config.Address),
                    token = utf8.OrDefault(config.Token),
                    read_only = Byte(config.ReadOnly),
                    mcp_commands = Byte(config.McpCommands),
                    when_full = config.WhenFull,
                    journal_bytes = (UIntPtr)config.JournalBytes,
                    session_bytes = config.SessionBytes,
                    sessions_kept = config.SessionsKept,
                    gather_ms = config.GatherMs,
                    history_hz = config.HistoryHz,
                    report_policy = config.ReportPolicy,
                    report_files = config.ReportFiles,
                    log_to_console = Byte(config.LogToConsole),
                    no_log_file = Byte(config.NoLogFile),
                    no_crash_hook = Byte(config.NoCrashHook),
                    sample_hz = config.SampleHz,
                    hang_seconds = config.HangSeconds,
                };
                return Native.ph_start_sized(&native) == Status.Ok;
            }
        }

        // Native code must not call into a runtime that has shut down. Removing first keeps each hook single.
        private static void HookRuntime()
        {
            var domain = AppDomain.CurrentDomain;
            domain.ProcessExit -= StopWithRuntime;
            domain.ProcessExit += StopWithRuntime;
            domain.DomainUnload -= StopWithRuntime;
            domain.DomainUnload += StopWithRuntime;
#if !UNITY_5_3_OR_NEWER // Unity logs an unhandled exception and carries on.
            domain.UnhandledException -= Stacks.RecordCrash;
            domain.UnhandledException += Stacks.RecordCrash;
#endif
        }

        private static void StopWithRuntime([AllowNull] object sender, EventArgs arguments) => Stop();
    }
}
