// The collector moves objects, so the library tracks a mirror of each in native memory. Mirrors are brought up to date
// just before the library compares them.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Porthole
{
    /// <summary>One world's mirrors.</summary>
    internal sealed unsafe class Mirrors
    {
        private static readonly ConcurrentDictionary<uint, Mirrors> ByWorld = new ConcurrentDictionary<uint, Mirrors>();

        private readonly World world;
        private readonly object gate = new object();
        private readonly ConditionalWeakTable<object, Mirror> byObject = new ConditionalWeakTable<object, Mirror>();
        private readonly List<Mirror> all = new List<Mirror>();
        private int editableCount;
        private bool hasEnded;

        private Mirrors(World world)
        {
            this.world = world;
        }

        public static Ref Track(object it, Ref wanted, bool asGlobals)
        {
            var layout = Layout.Of(it.GetType());
            if (layout.Handle == 0)
            {
                Ph.Warn(layout.Failure);
                return wanted.World;
            }
            var fresh = ByWorld.ContainsKey(wanted.World.Handle) ? null : new Mirrors(wanted.World);
            if (fresh != null && ByWorld.TryAdd(wanted.World.Handle, fresh))
            {
                new Registration(wanted.World, fresh).Release = fresh.End;
            }
            return ByWorld.TryGetValue(wanted.World.Handle, out var mirrors)
                ? mirrors.Add(it, layout, wanted, asGlobals)
                : wanted.World;
        }

        public static void Untrack(object it, World world)
        {
            if (ByWorld.TryGetValue(world.Handle, out var mirrors))
            {
                lock (mirrors.gate)
                {
                    if (!mirrors.hasEnded && mirrors.Find(it) is Mirror mirror)
                    {
                        mirrors.Copy(it, mirror);
                        mirrors.byObject.Remove(it);
                        mirrors.Remove(mirror);
                    }
                }
            }
        }

        public static Ref RefOf(object it, World world) =>
            ByWorld.TryGetValue(world.Handle, out var mirrors) && mirrors.Find(it) is Mirror mirror
                ? mirror.Ref
                : world;

        public static void Update(World world)
        {
            if (Library.IsLoaded && ByWorld.TryGetValue(world.Handle, out var mirrors))
            {
                mirrors.CopyAll(false);
            }
        }

        /// <summary>Passes on to the objects what the dashboard has just written to their mirrors.</summary>
        public static void TakeEdits(World world)
        {
            if (Library.IsLoaded && ByWorld.TryGetValue(world.Handle, out var mirrors) && mirrors.editableCount > 0)
            {
                mirrors.CopyAll(true);
            }
        }

        private static bool AreEqual(byte* a, byte* b, int size)
        {
            for (var i = 0; i < size; i++)
            {
                if (a[i] != b[i])
                {
                    return false;
                }
            }
            return true;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static void CopyField(byte* from, byte* to, TracedField field)
        {
            if (field.Size == sizeof(int))
            {
                *(int*)(to + field.Offset) = *(int*)(from + field.Offset);
            }
            else
            {
                Buffer.MemoryCopy(from + field.Offset, to + field.Offset, field.Size, field.Size);
            }
        }

        // A mirror is freed once its object is unreachable, but the object's finalizer can still use it or revive it.
        [return: MaybeNull]
        private Mirror Find(object it) =>
            byObject.TryGetValue(it, out var mirror) && mirror.Target.IsAllocated ? mirror : null;

        private Ref Add(object it, Layout layout, Ref wanted, bool asGlobals)
        {
            lock (gate)
            {
                if (hasEnded)
                {
                    return world;
                }
                var mirror = Find(it);
                if (mirror != null)
                {
                    return mirror.Ref;
                }
                mirror = new Mirror(it, layout) { Ref = world, Index = all.Count };
                Copy(it, mirror);
                bool isTracked;
                if (asGlobals)
                {
                    isTracked = Native.ph_track_globals(world.Handle, layout.Handle, mirror.Address) == Status.Ok;
                }
                else
                {
                    mirror.Ref = Native.ph_track_object(wanted, layout.Handle, mirror.Address);
                    isTracked = mirror.Ref.HasObject;
                }
                if (!isTracked)
                {
                    mirror.Free();
                    return world;
                }
                all.Add(mirror);
                byObject.Remove(it);
                byObject.Add(it, mirror);
                editableCount += layout.Editable.Length;
                return mirror.Ref;
            }
        }

        private void Remove(Mirror mirror)
        {
            Native.ph_untrack_object(world.Handle, mirror.Address);
            var last = all[all.Count - 1];
            last.Index = mirror.Index;
            all[last.Index] = last;
            all.RemoveAt(all.Count - 1);
            editableCount -= mirror.Layout.Editable.Length;
            mirror.Free();
        }

        private void CopyAll(bool onlyEditable)
        {
            lock (gate)
            {
                for (var i = all.Count - 1; i >= 0; i--)
                {
                    var mirror = all[i];
                    if (onlyEditable && mirror.Layout.Editable.Length == 0)
                    {
                        continue;
                    }
                    var it = mirror.Target.Target;
                    if (it != null)
                    {
                        Copy(it, mirror);
                    }
                    else
                    {
                        Remove(mirror);
                    }
                }
            }
        }

        // An editable field has a second copy, as it was last read. Where the mirror differs from that, it was edited.
        private void Copy(object it, Mirror mirror)
        {
            var layout = mirror.Layout;
            var copy = (byte*)mirror.Address;
            var lastRead = copy + layout.Size;
            fixed (byte* fields = &RawObject.Of(it).FirstByte)
            {
                foreach (var field in layout.Editable)
                {
                    if (!AreEqual(copy + field.Offset, lastRead + field.Offset, field.Size))
                    {
                        CopyField(copy, fields, field);
                    }
                }
                foreach (var field in layout.Values)
                {
                    CopyField(fields, copy, field);
                }
                foreach (var field in layout.Editable)
                {
                    CopyField(copy, lastRead, field);
                }
            }
            foreach (var field in layout.Links)
            {
                var other = field.Link?.GetValue(it);
                var target = other != null && Find(other) is Mirror known ? known.Ref : world;
                *(long*)(copy + field.Offset) = target.HasObject ? (long)target.Id : -1;
            }
        }

        // The world has ended, so the library reads its mirrors no more.
        private void End()
        {
            ByWorld.TryRemove(world.Handle, out _);
            lock (gate)
            {
                hasEnded = true;
                all.ForEach(mirror => mirror.Free());
                all.Clear();
            }
        }

        private sealed class Mirror
        {
            public readonly Layout Layout;
            public readonly IntPtr Address;
            public GCHandle Target; // It is weak, so that tracking keeps nothing alive.
            public Ref Ref;
            public int Index;

            public Mirror(object it, Layout layout)
            {
                Layout = layout;
                Target = GCHandle.Alloc(it, GCHandleType.Weak);
                var size = layout.Editable.Length > 0 ? 2 * layout.Size : layout.Size;
                Address = Marshal.AllocHGlobal(size);
                for (var i = 0; i < size; i++)
                {
                    ((byte*)Address)[i] = 0;
                }
            }

            public void Free()
            {
                Target.Free();
                Marshal.FreeHGlobal(Address);
            }
        }
    }
}
