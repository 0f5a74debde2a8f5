// Providers, and the rows that they add.
using System;
using System.Diagnostics;
using System.Text;

namespace Porthole
{
    /// <summary>Takes a provider's rows. Once its callback has returned, it ignores every call.</summary>
    public sealed unsafe class Snapshot
    {
        private const int MaxEditedTextBytes = 1024;

        internal Snapshot(IntPtr handle)
        {
            Handle = handle;
        }

        internal IntPtr Handle { get; set; }

        internal bool WasEdited { get; private set; }

        /// <summary>Starts a section, which holds the rows that follow.</summary>
        public void Section(string name) => Native.ph_snap_section(Handle, name);

        /// <summary>Puts the rows inside a using statement under the row before them.</summary>
        public NestedRows Nest()
        {
            Native.ph_snap_push(Handle);
            return new NestedRows(this);
        }

        /// <summary>Adds a row with text.</summary>
        public void Add(string name, string text) => Native.ph_snap_plain_text(Handle, name, text);

        /// <summary>Adds a row with a number.</summary>
        public void Add(string name, double number) => Native.ph_snap_number(Handle, name, number);

        /// <summary>Adds a row with true or false.</summary>
        public void Add(string name, bool value) => Native.ph_snap_bool(Handle, name, value);

        /// <summary>Adds a row with a light and text.</summary>
        public void Add(string name, RowState state, string text) =>
            Native.ph_snap_status_text(Handle, name, state, text);

        /// <summary>Adds a row with a shape.</summary>
        public void Add(string name, Shape shape) => shape.Emit(null, default(Ref), Handle, name);

        /// <summary>Adds a row with a bar, from 0 to 1. With no text it shows a percentage.</summary>
        public void AddRatio(string name, double value, string text = "") =>
            Native.ph_snap_ratio(Handle, name, value, Utf8.NullIfEmpty(text));

        /// <summary>Adds a row for a player. Roles are separated by commas.</summary>
        public void AddPerson(string name, string id, RowState state, string roles = "") =>
            Native.ph_snap_person(Handle, name, id, state, roles);

        /// <summary>Adds a row with an asset's path.</summary>
        public void AddAsset(string name, string path) => Native.ph_snap_asset(Handle, name, path);

        /// <summary>Starts a node tree, and gives its trunk.</summary>
        public Branch AddTree(string name) => new Branch(this, Native.ph_snap_tree(Handle, name));

        /// <summary>Marks the last row as a warning or an error.</summary>
        public void Mark(Severity severity) => Native.ph_snap_severity(Handle, severity);

        /// <summary>Puts a coloured label on the last row.</summary>
        public void Badge(RowState state, string text) => Native.ph_snap_badge(Handle, state, text);

        /// <summary>Sums the snapshot up, for a tile in the dashboard.</summary>
        public void Summary(string name, string headline, string detail = "", RowState state = RowState.Off,
            bool isActive = false)
        {
            using (var utf8 = Utf8.Begin())
            {
                var summary = new ph_summary
                {
                    name = utf8.Of(name),
                    headline = utf8.Of(headline),
                    detail = utf8.OrDefault(detail),
                    state = state,
                    active = Ph.Byte(isActive),
                };
                Native.ph_snap_summary_sized(Handle, &summary);
            }
        }

        /// <summary>Adds a button, and returns true once for each press.</summary>
        public bool Button(string name) => Note(Native.ph_snap_button(Handle, name));

        /// <summary>
        /// Adds a row that the dashboard can change, and returns true when it has stored a new value.
        /// </summary>
        public bool Edit(string name, ref bool value)
        {
            fixed (bool* pinned = &value)
            {
                return Note(Native.ph_snap_edit_bool(Handle, name, (byte*)pinned));
            }
        }

        /// <summary>Does the same for an integer. Equal bounds mean that there is no range.</summary>
        public bool Edit(string name, ref int value, int min = 0, int max = 0)
        {
            fixed (int* pinned = &value)
            {
                return Note(Native.ph_snap_edit_int(Handle, name, pinned, min, max));
            }
        }

        /// <summary>Does the same for a float.</summary>
        public bool Edit(string name, ref float value, float min = 0, float max = 0)
        {
            fixed (float* pinned = &value)
            {
                return Note(Native.ph_snap_edit_float(Handle, name, pinned, min, max));
            }
        }

        /// <summary>Does the same for a double.</summary>
        public bool Edit(string name, ref double value, double min = 0, double max = 0)
        {
            fixed (double* pinned = &value)
            {
                return Note(Native.ph_snap_edit_double(Handle, name, pinned, min, max));
            }
        }

        /// <summary>Does the same for a string, which one edit can make up to 1,024 bytes longer.</summary>
        public bool Edit(string name, ref string value)
        {
            var room = new byte[Encoding.UTF8.GetByteCount(value ?? "") + MaxEditedTextBytes + 1];
            fixed (byte* text = room)
            {
                Utf8.Write(value ?? "", text, room.Length);
                var isEdited = Note(Native.ph_snap_edit_text(Handle, name, text, room.Length));
                if (isEdited)
                {
                    value = Utf8.Read(text);
                }
                return isEdited;
            }
        }

        private bool Note(bool isEdited)
        {
            WasEdited |= isEdited;
            return isEdited;
        }
    }

    /// <summary>The rows that go under another.</summary>
    public readonly struct NestedRows : IDisposable
    {
        private readonly Snapshot snapshot;

        internal NestedRows(Snapshot snapshot)
        {
            this.snapshot = snapshot;
        }

        /// <summary>Goes back to the outer level.</summary>
        public void Dispose() => Native.ph_snap_pop(snapshot?.Handle ?? IntPtr.Zero);
    }

    /// <summary>A chain of nodes in a tree, such as an animation graph or a behaviour tree.</summary>
    public sealed class Branch
    {
        private readonly Snapshot snapshot;
        private readonly uint handle;

        internal Branch(Snapshot snapshot, uint handle)
        {
            this.snapshot = snapshot;
            this.handle = handle;
        }

        /// <summary>Adds a node under the last one. The id is the game's own, for ShouldDraw.</summary>
        public void AddNode(string name, string text = "", ulong id = 0) =>
            Native.ph_snap_node_text(snapshot.Handle, handle, id, name, text);

        /// <summary>Gives a new child of the last node.</summary>
        public Branch AddBranch(double weight = 1) =>
            new Branch(snapshot, Native.ph_snap_branch(snapshot.Handle, handle, weight));

        /// <summary>Links to a subtree that several nodes share. Only the first link's branch takes nodes.</summary>
        public Branch AddShared(string name) =>
            new Branch(snapshot, Native.ph_snap_shared(snapshot.Handle, handle, name));
    }

    public static unsafe partial class Ph
    {
        /// <summary>
        /// Adds a callback that describes some of the game's state as rows, whenever those are wanted. It lasts until
        /// the result is disposed of or its world ends.
        /// </summary>
        public static IDisposable AddProvider(string name, Action<Snapshot> gather, Ref owner = default(Ref),
            string category = "")
        {
            return Registration.Add(owner.World, handle => Gather(new Snapshot(handle), gather, name, owner), key =>
            {
                using (var utf8 = Utf8.Begin())
                {
                    var desc = new ph_provider_desc
                    {
                        owner = owner,
                        category = utf8.OrDefault(category),
                        name = utf8.OrDefault(name),
                        gather = gather != null ? Registration.Visitor : IntPtr.Zero,
                        user = key,
                    };
                    return Native.ph_provider_add_sized(&desc);
                }
            }, Native.ph_provider_remove);
        }

        /// <summary>
        /// Keeps state history at this rate, for categories that are separated by commas, or for all.
        /// </summary>
        [Conditional(Define)]
        public static void SetHistory(double rateHz, string categories = "") =>
            Check(Native.ph_set_history(rateHz, Utf8.NullIfEmpty(categories)));

        private static void Gather(Snapshot snapshot, Action<Snapshot> gather, string name, Ref owner)
        {
            try
            {
                gather(snapshot);
            }
            catch (Exception error)
            {
                snapshot.Add("Exception", RowState.Error, Stacks.Describe(error));
                Stacks.LogException(error, $"The provider \"{name}\" threw ", owner);
            }
            snapshot.Handle = IntPtr.Zero;
            if (snapshot.WasEdited)
            {
                Mirrors.Update(owner.World);
            }
        }
    }
}
