// Keeps alive whatever native code may call or read, and stops exceptions before they reach its frames.
//
// Native code gets static methods, which IL2CPP can compile, and a number that stands for the registration. So it never
// holds the address of anything that the collector could move or free.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.InteropServices;
using System.Threading;
using AOT;

namespace Porthole
{
    /// <summary>Lasts until it is disposed of or its world ends, even if the game drops it.</summary>
    internal sealed class Registration : IDisposable
    {
        /// <summary>This stands for what could not be added.</summary>
        public static readonly IDisposable None = new Group();

        /// <summary>A native callback that takes a pointer and a key, and runs an Action of that pointer.</summary>
        public static readonly IntPtr Visitor = PointerTo(new VisitFunction(Visit));

        private static readonly ConcurrentDictionary<long, Registration> All =
            new ConcurrentDictionary<long, Registration>();

        private static int lastKey;

        private readonly World world;
        private readonly object target;
        private int disposals;

        public Registration(World world, object target)
        {
            this.world = world;
            this.target = target;
            do
            {
                Key = (IntPtr)Interlocked.Increment(ref lastKey);
            }
            while (!All.TryAdd((long)Key, this));
        }

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void VisitFunction(IntPtr item, IntPtr key);

        /// <summary>The callback's `user` argument.</summary>
        public IntPtr Key { get; }

        /// <summary>Takes it out of the native library. It is not run if its world has ended.</summary>
        public Action Remove { get; set; } = () => { };

        /// <summary>Frees what native code no longer uses.</summary>
        public Action Release { get; set; } = () => { };

        /// <summary>Gives the address of a static method, and keeps its delegate for good.</summary>
        public static IntPtr PointerTo<T>(T function) where T : class
        {
            GCHandle.Alloc(function);
            return Marshal.GetFunctionPointerForDelegate(function);
        }

        /// <summary>Runs a callback, unless it has been removed. An exception becomes an error in the log.</summary>
        public static void Run<TTarget, TArgument>(IntPtr key, TArgument argument, Action<TTarget, TArgument> run)
        {
            try
            {
                if (All.TryGetValue((long)key, out var it))
                {
                    run((TTarget)it.target, argument);
                }
            }
            catch (Exception error)
            {
                Stacks.LogException(error, "A callback threw ", default(Ref));
            }
        }

        /// <summary>Adds a callback with a native function that takes its key and returns a handle.</summary>
        public static IDisposable Add(World world, Action<IntPtr> visit, Func<IntPtr, ulong> add, Action<ulong> remove)
        {
            var it = new Registration(world, visit);
            var handle = add(it.Key);
            if (handle == 0)
            {
                Ph.WarnOfLastError();
                it.Dispose();
                return None;
            }
            it.Remove = () => remove(handle);
            return it;
        }

        /// <summary>Gives the rows with which a native function calls its visitor.</summary>
        public static List<T> Collect<T>(Func<IntPtr, T> read, Action<IntPtr> visitAll)
        {
            var rows = new List<T>();
            using (var it = new Registration(World.None, new Action<IntPtr>(row => rows.Add(read(row)))))
            {
                visitAll(it.Key);
            }
            return rows;
        }

        /// <summary>Lets go of the registrations that the native library has ended with their world.</summary>
        public static void EndAll(Func<World, bool> hasEnded)
        {
            foreach (var it in All.Values)
            {
                if (hasEnded(it.world))
                {
                    it.End();
                }
            }
        }

        /// <summary>Lets go of one that the native library has ended already.</summary>
        public void End()
        {
            if (All.TryRemove((long)Key, out _))
            {
                Release();
            }
        }

        public void Dispose()
        {
            // It stays listed meanwhile, as a log output gets its last lines while it is being removed.
            if (All.ContainsKey((long)Key) && Interlocked.Exchange(ref disposals, 1) == 0)
            {
                Remove();
                End();
            }
        }

        [MonoPInvokeCallback(typeof(VisitFunction))]
        private static void Visit(IntPtr item, IntPtr key) =>
            Run<Action<IntPtr>, IntPtr>(key, item, (visit, given) => visit(given));

        public sealed class Group : List<IDisposable>, IDisposable
        {
            public void Dispose() => ForEach(it => it.Dispose());
        }
    }

    /// <summary>Lets the dashboard pause, step and slow the game. A paused game must go on polling.</summary>
    public sealed class TimeControl
    {
        /// <summary>Takes what pauses or resumes the game.</summary>
        public TimeControl(Action<bool> setPaused)
        {
            SetPaused = setPaused;
        }

        /// <summary>Pauses or resumes the game.</summary>
        public Action<bool> SetPaused { get; }

        /// <summary>Has the game run one frame, and then stay paused.</summary>
        [AllowNull, MaybeNull]
        public Action Step { get; set; }

        /// <summary>Sets the game's speed, where 1 is normal.</summary>
        [AllowNull, MaybeNull]
        public Action<double> SetScale { get; set; }
    }

    /// <summary>What the dashboard offers wherever an object or an asset is named.</summary>
    public sealed class ObjectActions
    {
        /// <summary>Focuses the object in the game.</summary>
        [AllowNull, MaybeNull]
        public Action<Ref> Select { get; set; }

        /// <summary>Shows an asset, or with "" the object's own.</summary>
        [AllowNull, MaybeNull]
        public Action<Ref, string> Open { get; set; }
    }

    /// <summary>The callbacks of which a world has one set at a time.</summary>
    internal static unsafe class Hooks
    {
        private static readonly IntPtr SetPausedPointer = Registration.PointerTo(new BoolFunction(SetPaused));
        private static readonly IntPtr StepPointer = Registration.PointerTo(new PlainFunction(Step));
        private static readonly IntPtr SetScalePointer = Registration.PointerTo(new DoubleFunction(SetScale));
        private static readonly IntPtr SelectPointer = Registration.PointerTo(new SelectFunction(Select));
        private static readonly IntPtr OpenPointer = Registration.PointerTo(new OpenFunction(Open));
        private static readonly IntPtr SendPointer = Registration.PointerTo(new SendFunction(Send));

        private static readonly ConcurrentDictionary<string, Registration> Current =
            new ConcurrentDictionary<string, Registration>();

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void BoolFunction(byte value, IntPtr key);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void PlainFunction(IntPtr key);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void DoubleFunction(double value, IntPtr key);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void SelectFunction(Ref it, IntPtr key);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void OpenFunction(Ref it, IntPtr asset, IntPtr key);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void SendFunction(ulong peer, IntPtr packet, UIntPtr size, IntPtr key);

        public static void SetTimeControl(World world, [AllowNull] TimeControl control) =>
            Replace(world, "time", control, key =>
            {
                var desc = new ph_time_control
                {
                    set_paused = SetPausedPointer,
                    step = control?.Step != null ? StepPointer : IntPtr.Zero,
                    set_scale = control?.SetScale != null ? SetScalePointer : IntPtr.Zero,
                    user = key,
                };
                return Native.ph_set_time_control_sized(world.Handle, control != null ? &desc : null);
            });

        public static void SetActions(World world, [AllowNull] ObjectActions actions) =>
            Replace(world, "actions", actions, key =>
            {
                var desc = new ph_actions
                {
                    select = actions?.Select != null ? SelectPointer : IntPtr.Zero,
                    open = actions?.Open != null ? OpenPointer : IntPtr.Zero,
                    user = key,
                };
                return Native.ph_set_actions_sized(world.Handle, actions != null ? &desc : null);
            });

        public static void SetForwarding(World world, [AllowNull] Action<ulong, byte[]> send, int timeoutMs) =>
            Replace(world, "forwarding", send, key =>
            {
                var desc = new ph_forwarding { send = SendPointer, user = key, timeout_ms = timeoutMs };
                return Native.ph_set_forwarding_sized(world.Handle, send != null ? &desc : null);
            });

        private static void Replace(World world, string kind, [AllowNull] object target, Func<IntPtr, Status> set)
        {
            var slot = kind + world.Handle;
            var added = new Registration(world, target ?? slot);
            if (set(added.Key) != Status.Ok)
            {
                Ph.WarnOfLastError();
                added.End();
                return;
            }
            if (Current.TryRemove(slot, out var replaced))
            {
                replaced.End();
            }
            added.Release = () => Current.TryRemove(slot, out _);
            Current[slot] = added;
        }

        [MonoPInvokeCallback(typeof(BoolFunction))]
        private static void SetPaused(byte isPaused, IntPtr key) =>
            Registration.Run<TimeControl, bool>(key, isPaused != 0, (control, value) => control.SetPaused(value));

        [MonoPInvokeCallback(typeof(PlainFunction))]
        private static void Step(IntPtr key) =>
            Registration.Run<TimeControl, int>(key, 0, (control, unused) => control.Step?.Invoke());

        [MonoPInvokeCallback(typeof(DoubleFunction))]
        private static void SetScale(double scale, IntPtr key) =>
            Registration.Run<TimeControl, double>(key, scale, (control, value) => control.SetScale?.Invoke(value));

        [MonoPInvokeCallback(typeof(SelectFunction))]
        private static void Select(Ref it, IntPtr key) =>
            Registration.Run<ObjectActions, Ref>(key, it, (actions, chosen) => actions.Select?.Invoke(chosen));

        [MonoPInvokeCallback(typeof(OpenFunction))]
        private static void Open(Ref it, IntPtr asset, IntPtr key) =>
            Registration.Run<ObjectActions, Ref>(key, it,
                (actions, chosen) => actions.Open?.Invoke(chosen, Utf8.Read((byte*)asset)));

        [MonoPInvokeCallback(typeof(SendFunction))]
        private static void Send(ulong peer, IntPtr packet, UIntPtr size, IntPtr key) =>
            Registration.Run<Action<ulong, byte[]>, ulong>(key, peer, (send, to) =>
            {
                var copy = new byte[(int)size];
                Marshal.Copy(packet, copy, 0, copy.Length);
                send(to, copy);
            });
    }
}
