// Reading the session back, and the game's own console. Each read waits until earlier records are in the session file.
using System.Collections.Generic;
using System.Diagnostics;

namespace Porthole
{
    public static unsafe partial class Ph
    {
        /// <summary>
        /// Reads up to 10,000 of the events and markers whose Seq is above <paramref name="afterSeq"/>.
        /// </summary>
        public static List<TimelineEvent> ReadEvents(long afterSeq = 0, int limit = 0, World world = default(World)) =>
            Registration.Collect(row => new TimelineEvent((ph_event_info*)row),
                key => Native.ph_read_events(world.Handle, afterSeq, limit, Registration.Visitor, key));

        /// <summary>Reads finished reports, newest first.</summary>
        public static List<ReportInfo> ReadReports(int limit = 0, World world = default(World)) =>
            Registration.Collect(row => new ReportInfo((ph_report_info*)row),
                key => Native.ph_read_reports(world.Handle, limit, Registration.Visitor, key));

        /// <summary>Lists a world's providers.</summary>
        public static List<ProviderInfo> ReadProviders(World world = default(World)) =>
            Registration.Collect(row => new ProviderInfo((ph_provider_info*)row),
                key => Native.ph_read_providers(world.Handle, Registration.Visitor, key));

        /// <summary>
        /// Reads a provider's rows. On another thread than its world's, this waits for the next tick.
        /// </summary>
        public static List<RowInfo> ReadSnapshot(ProviderInfo provider) =>
            Registration.Collect(row => new RowInfo((ph_row_info*)row),
                key => Native.ph_read_snapshot(provider.Provider, Registration.Visitor, key));

        /// <summary>Has a line run in the world's next tick or poll. The answer comes from ReadAnswers.</summary>
        [Conditional(Define)]
        public static void RunCommand(string line, World world = default(World)) =>
            Check(Native.ph_console_run(world.Handle, line));

        /// <summary>Gives the answers that have come since the last call.</summary>
        public static List<CommandAnswer> ReadAnswers(World world = default(World)) =>
            Registration.Collect(row => new CommandAnswer((ph_answer*)row),
                key => Native.ph_console_read(world.Handle, Registration.Visitor, key));

        /// <summary>Gives the ways to complete a line.</summary>
        public static List<CommandCompletion> CompleteCommand(string line, World world = default(World)) =>
            Registration.Collect(row => new CommandCompletion((ph_completion*)row),
                key => Native.ph_console_complete(world.Handle, line, Registration.Visitor, key));
    }
}
