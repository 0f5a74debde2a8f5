// Reports, which tell the story of one operation.
using System;
using System.Diagnostics;

namespace Porthole
{
    /// <summary>A tree of timed sections with entries in them. Use it from one thread at a time.</summary>
    public sealed unsafe class Report : IDisposable
    {
        internal static readonly Report None = new Report(0);

        internal Report(ulong handle)
        {
            Handle = handle;
        }

        /// <summary>This stays after the end, as a finished report can still be grafted.</summary>
        internal ulong Handle { get; }

        internal ulong OpenHandle => HasEnded ? 0 : Handle;

        private bool HasEnded { get; set; }

        /// <summary>Begins a timed section, for a using statement.</summary>
        public ReportSection Section(string name)
        {
            Native.ph_report_section_begin(OpenHandle, name);
            return Handle != 0 ? new ReportSection(this) : ReportSection.None;
        }

        /// <summary>Adds an entry to the current section. A payload is JSON.</summary>
        [Conditional(Ph.Define)]
        public void Add(string text, Severity severity = Severity.Info, string category = "", Ref about = default(Ref),
            string payload = "")
        {
            using (var utf8 = Utf8.Begin())
            {
                var desc = new ph_report_entry_desc
                {
                    severity = severity,
                    category = utf8.OrDefault(category),
                    @object = about,
                    payload = utf8.OrDefault(payload),
                };
                Native.ph_report_entry_text(Handle, &desc, text);
            }
        }

        /// <summary>Stores a fact about the whole report.</summary>
        [Conditional(Ph.Define)]
        public void SetMeta(string key, string text) => Native.ph_report_meta_text(Handle, key, text);

        /// <summary>Adds another report as a section. An unfinished one moves there and ends.</summary>
        [Conditional(Ph.Define)]
        public void Graft(Report child)
        {
            if (child != null && OpenHandle != 0)
            {
                Native.ph_report_graft(Handle, child.Handle);
                child.HasEnded = true;
            }
        }

        /// <summary>Publishes it. The result is raised to the worst severity in the report.</summary>
        [Conditional(Ph.Define)]
        public void Finish(ReportResult result, bool mayWriteFile = true)
        {
            if (mayWriteFile)
            {
                Native.ph_report_finish(OpenHandle, result);
            }
            else
            {
                Native.ph_report_finish_without_file(OpenHandle, result);
            }
            HasEnded = true;
        }

        /// <summary>Finishes it as a success, unless it has been finished.</summary>
        public void Dispose() => Finish(ReportResult.Success);
    }

    /// <summary>A timed section of a report.</summary>
    public sealed class ReportSection : IDisposable
    {
        internal static readonly ReportSection None = new ReportSection(Report.None);

        private Report report;

        internal ReportSection(Report report)
        {
            this.report = report;
        }

        /// <summary>Ends it with a severity. Only the first end counts.</summary>
        [Conditional(Ph.Define)]
        public void End(Severity severity)
        {
            Native.ph_report_section_end_as(report.OpenHandle, severity);
            report = Report.None;
        }

        /// <summary>Ends it.</summary>
        public void Dispose()
        {
            Native.ph_report_section_end(report.OpenHandle);
            report = Report.None;
        }
    }

    public static partial class Ph
    {
        /// <summary>Begins a report. Its source is the subsystem, and its type the kind of operation.</summary>
        public static Report Report(string source, string type, string title, Ref where = default(Ref))
        {
            var handle = Native.ph_report_begin(where, source, type, title);
            return handle != 0 ? new Report(handle) : Porthole.Report.None;
        }

        /// <summary>Adds an entry to the one report that collects this source and type.</summary>
        [Conditional(Define)]
        public static void ReportInBatch(string source, string type, string text, Severity severity = Severity.Info,
            Ref where = default(Ref)) => Native.ph_report_batch_text(where, source, type, severity, text);

        /// <summary>Sets a source's policy, or with no source that of all which have none.</summary>
        [Conditional(Define)]
        public static void SetReportPolicy(ReportPolicy policy, string source = "") =>
            Check(Native.ph_report_set_policy(Utf8.NullIfEmpty(source), policy));

        /// <summary>Says whether a report of this source would be recorded.</summary>
        public static bool IsReportEnabled(string source) => Native.ph_report_is_enabled(source);
    }
}
