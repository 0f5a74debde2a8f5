// The write trace: stages, tracked objects and arrays, and explicit writes.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Porthole
{
    /// <summary>One run of a system, such as "movement". What changes inside it is put down to it.</summary>
    public readonly struct Stage : IDisposable
    {
        private readonly World world;
        private readonly ulong handle;

        internal Stage(World world, ulong handle)
        {
            this.world = world;
            this.handle = handle;
        }

        /// <summary>For a job: this thread's explicit writes belong to the stage until it leaves.</summary>
        [Conditional(Ph.Define)]
        public void Enter() => Native.ph_stage_enter(handle);

        /// <summary>Undoes Enter.</summary>
        [Conditional(Ph.Define)]
        public void Leave() => Native.ph_stage_leave(handle);

        /// <summary>Ends it.</summary>
        public void Dispose()
        {
            if (handle != 0)
            {
                Mirrors.Update(world);
                Native.ph_stage_end(handle);
            }
        }
    }

    /// <summary>
    /// An array of structs whose elements are tracked in place. It is pinned until it is disposed of.
    /// </summary>
    public sealed class TrackedArray<T> : IDisposable where T : struct
    {
        private readonly object gate = new object();
        private readonly IDisposable registration = Registration.None;
        private ulong handle;
        private GCHandle pin;

        internal TrackedArray(T[] array, int count, Ref first)
        {
            if (!Ph.IsRunning || !TryPin(array, count, out pin))
            {
                return;
            }
            var layout = Layout.Of(typeof(T), Stride());
            if (layout.Handle != 0)
            {
                handle = Native.ph_track_array(first, layout.Handle, pin.AddrOfPinnedObject(), count);
            }
            else
            {
                Ph.Warn(layout.Failure);
            }
            registration = new Registration(first.World, this) { Remove = Untrack, Release = Unpin };
            if (handle == 0)
            {
                Dispose();
            }
        }

        /// <summary>Says that the elements are now the first <paramref name="count"/> of this array.</summary>
        [Conditional(Ph.Define)]
        public void Update(T[] array, int count)
        {
            lock (gate)
            {
                if (handle != 0 && TryPin(array, count, out var next))
                {
                    Native.ph_array_update(handle, next.AddrOfPinnedObject(), count);
                    pin.Free();
                    pin = next;
                }
            }
        }

        /// <summary>Stops tracking it.</summary>
        public void Dispose() => registration.Dispose();

        private static bool TryPin(T[] array, int count, out GCHandle pinned)
        {
            pinned = default(GCHandle);
            if (array == null || count < 0 || count > array.Length)
            {
                Ph.Warn($"An array of {array?.Length ?? 0} {typeof(T).Name} does not have {count} to track");
                return false;
            }
            try
            {
                pinned = GCHandle.Alloc(array, GCHandleType.Pinned);
            }
            catch (ArgumentException)
            {
                Ph.Warn($"An array of {typeof(T)} cannot be tracked, because the runtime cannot pin such structs");
            }
            return pinned.IsAllocated;
        }

        private static int Stride()
        {
            var pair = new T[2];
            var pinned = GCHandle.Alloc(pair, GCHandleType.Pinned);
            var stride = (long)Marshal.UnsafeAddrOfPinnedArrayElement(pair, 1) - (long)pinned.AddrOfPinnedObject();
            pinned.Free();
            return (int)stride;
        }

        private void Untrack()
        {
            lock (gate)
            {
                Native.ph_untrack_array(handle);
            }
        }

        private void Unpin()
        {
            lock (gate)
            {
                handle = 0;
                pin.Free();
            }
        }
    }

    public static unsafe partial class Ph
    {
        /// <summary>Begins a stage, for a using statement.</summary>
        public static Stage Stage(string name, World world = default(World))
        {
            if (!IsOn(RecordingKind.Trace))
            {
                return default(Stage);
            }
            Mirrors.Update(world);
            return new Stage(world, Native.ph_stage_begin(world.Handle, name));
        }

        /// <summary>
        /// Traces an object's numbers, bools and enums, and its structs of those, until it is untracked or collected.
        /// Give a Ref for the game's own id, or a World to have one counted out. On failure the result has no object.
        /// </summary>
        public static Ref Track<T>(T it, Ref where = default(Ref)) where T : class =>
            CanTrack(it) ? Mirrors.Track(it, where, false) : where.World;

        /// <summary>Traces each field of an object as a global, which belongs to no object.</summary>
        [Conditional(Define)]
        public static void TrackGlobals<T>(T it, World world = default(World)) where T : class
        {
            if (CanTrack(it))
            {
                Mirrors.Track(it, world, true);
            }
        }

        /// <summary>Reads an object's last changes, and stops tracking it.</summary>
        [Conditional(Define)]
        public static void Untrack(object it, World world = default(World))
        {
            if (it != null)
            {
                Mirrors.Untrack(it, world);
            }
        }

        /// <summary>Gives a tracked object's Ref, or else the world.</summary>
        public static Ref RefOf(object it, World world = default(World)) =>
            Library.IsLoaded && it != null ? Mirrors.RefOf(it, world) : world;

        /// <summary>
        /// Traces the first elements of an array of structs. With a Ref, their ids count up from its id.
        /// </summary>
        public static TrackedArray<T> TrackArray<T>(T[] array, int count, Ref first = default(Ref)) where T : struct =>
            new TrackedArray<T>(array, count, first);

        /// <summary>Records that a field now holds this value, with the line that wrote it.</summary>
        [Conditional(Define)]
        public static void Wrote(Ref it, string field, long value, [CallerFilePath] string file = "",
            [CallerLineNumber] int line = 0) => Wrote(it, field, FieldType.I64, &value, 1, file, line);

        /// <summary>Does the same for an unsigned integer.</summary>
        [Conditional(Define)]
        public static void Wrote(Ref it, string field, ulong value, [CallerFilePath] string file = "",
            [CallerLineNumber] int line = 0) => Wrote(it, field, FieldType.U64, &value, 1, file, line);

        /// <summary>Does the same for a float.</summary>
        [Conditional(Define)]
        public static void Wrote(Ref it, string field, float value, [CallerFilePath] string file = "",
            [CallerLineNumber] int line = 0) => Wrote(it, field, FieldType.F32, &value, 1, file, line);

        /// <summary>Does the same for a double.</summary>
        [Conditional(Define)]
        public static void Wrote(Ref it, string field, double value, [CallerFilePath] string file = "",
            [CallerLineNumber] int line = 0) => Wrote(it, field, FieldType.F64, &value, 1, file, line);

        /// <summary>Does the same for a bool.</summary>
        [Conditional(Define)]
        public static void Wrote(Ref it, string field, bool value, [CallerFilePath] string file = "",
            [CallerLineNumber] int line = 0) => Wrote(it, field, FieldType.Bool, &value, 1, file, line);

        /// <summary>Does the same for a vector.</summary>
        [Conditional(Define)]
        public static void Wrote(Ref it, string field, Vec3 value, [CallerFilePath] string file = "",
            [CallerLineNumber] int line = 0) => Wrote(it, field, FieldType.F32, &value, 3, file, line);

        private static bool CanTrack(object it)
        {
            if (!IsRunning)
            {
                return false;
            }
            if (it == null || it is ValueType || it is Array)
            {
                var given = it?.GetType().Name ?? "null";
                Warn($"Track takes an object of a class, not {given}. For structs, use TrackArray");
                return false;
            }
            return true;
        }

        private static void Wrote(Ref it, string field, FieldType type, void* value, int components, string file,
            int line)
        {
            if (!IsOn(RecordingKind.Trace))
            {
                return;
            }
            using (var utf8 = Utf8.Begin())
            {
                ph_site room;
                Native.ph_wrote_at(Site.Of(utf8, &room, "", field, file, line), it, type, (IntPtr)value, components);
            }
        }
    }
}
