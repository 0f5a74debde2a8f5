// Worlds, and places in them.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using System.Runtime.InteropServices;

namespace Porthole
{
    /// <summary>A place: a world, and perhaps an object in it. The default value is the default world.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Ref : IEquatable<Ref>
    {
        private readonly ulong id;
        private readonly uint world;
        private readonly uint hasObject;

        /// <summary>Gives one object, by the game's own id. Nothing has to be registered first.</summary>
        public Ref(ulong id, World world = default(World))
        {
            this.id = id;
            this.world = world.Handle;
            hasObject = 1;
        }

        private Ref(World world)
        {
            id = 0;
            this.world = world.Handle;
            hasObject = 0;
        }

        /// <summary>The object's id, where there is an object.</summary>
        public ulong Id => id;

        /// <summary>The world that it is in.</summary>
        public World World => new World(world);

        /// <summary>This is false for a world as a whole.</summary>
        public bool HasObject => hasObject != 0;

        /// <summary>Gives the world as a whole.</summary>
        public static implicit operator Ref(World world) => new Ref(world);

        /// <summary>Says whether they are the same place.</summary>
        public static bool operator ==(Ref a, Ref b) => a.Equals(b);

        /// <summary>Says whether they are different places.</summary>
        public static bool operator !=(Ref a, Ref b) => !a.Equals(b);

        /// <summary>Names the object. <paramref name="className"/> is its kind, such as "Goblin".</summary>
        [Conditional(Ph.Define)]
        public void Name(string className, string name) => Native.ph_name(this, className, name);

        /// <summary>Ends the object's life, so that a later one with its id starts a new history.</summary>
        [Conditional(Ph.Define)]
        public void Forget() => Native.ph_forget(this);

        /// <inheritdoc/>
        public bool Equals(Ref other) => id == other.id && world == other.world && hasObject == other.hasObject;

        /// <inheritdoc/>
        public override bool Equals([AllowNull] object obj) => obj is Ref && Equals((Ref)obj);

        /// <inheritdoc/>
        public override int GetHashCode() => id.GetHashCode() * 31 + (int)world;
    }

    /// <summary>
    /// One simulation, with frames and objects of its own. The default value is the default world. Its providers and
    /// commands run inside its Tick or Poll.
    /// </summary>
    public readonly unsafe struct World : IDisposable
    {
        internal readonly uint Handle;

        // Opening a name again closes its world, whose callbacks must then be let go.
        private static readonly Dictionary<string, World> ByName = new Dictionary<string, World>();

        internal World(uint handle)
        {
            Handle = handle;
        }

        /// <summary>The world that is always open.</summary>
        public static World Default => default(World);

        /// <summary>What is recorded in this world is ignored.</summary>
        public static World None => new World(uint.MaxValue);

        /// <summary>Opens a world, after closing any of the same name. On failure it gives None.</summary>
        public static World Open(string name, WorldRole role = WorldRole.Standalone)
        {
            var world = Ph.IsRunning ? new World(Native.ph_world_open(name, role)) : None;
            if (world.Handle == None.Handle)
            {
                Ph.WarnOfLastError();
                return None;
            }
            bool hasNamesake;
            World namesake;
            lock (ByName)
            {
                hasNamesake = ByName.TryGetValue(name ?? "", out namesake);
                ByName[name ?? ""] = world;
            }
            if (hasNamesake)
            {
                namesake.EndRegistrations();
            }
            return world;
        }

        /// <summary>Ends the world and all that was added to it. What it recorded stays readable.</summary>
        public void Dispose()
        {
            var handle = Handle;
            if (!Ph.IsRunning || handle == Default.Handle || handle == None.Handle)
            {
                return;
            }
            Native.ph_world_close(handle);
            EndRegistrations();
            lock (ByName)
            {
                foreach (var entry in ByName.Where(it => it.Value.Handle == handle).ToList())
                {
                    ByName.Remove(entry.Key);
                }
            }
        }

        /// <summary>Runs the providers and commands that are waiting, and ends the frame.</summary>
        [Conditional(Ph.Define)]
        public void Tick()
        {
            SuspendableZone.CheckAll();
            Mirrors.Update(this);
            Native.ph_tick(Handle);
            Mirrors.TakeEdits(this);
        }

        /// <summary>Does the same without ending a frame, for a game that is paused or loading.</summary>
        [Conditional(Ph.Define)]
        public void Poll()
        {
            Mirrors.Update(this);
            Native.ph_poll(Handle);
            Mirrors.TakeEdits(this);
        }

        /// <summary>Gives the current frame the game's own number.</summary>
        [Conditional(Ph.Define)]
        public void SetFrame(long frame) => Native.ph_set_frame(Handle, frame);

        /// <summary>Keeps only the newest rows of the timeline, or with 0 all.</summary>
        [Conditional(Ph.Define)]
        public void SetCapacity(uint events) => Native.ph_world_set_capacity(Handle, events);

        /// <summary>Hides the timeline so far.</summary>
        [Conditional(Ph.Define)]
        public void Clear() => Native.ph_world_clear(Handle);

        /// <summary>Lets the dashboard control time. Null removes that.</summary>
        [Conditional(Ph.Define)]
        public void SetTimeControl([AllowNull] TimeControl control) => Hooks.SetTimeControl(this, control);

        /// <summary>Tells the dashboard of a change of pause or speed that the game made by itself.</summary>
        [Conditional(Ph.Define)]
        public void TimeChanged(bool isPaused, double scale) => Native.ph_time_changed(Handle, isPaused, scale);

        /// <summary>Sets what the dashboard offers to do with objects. Null removes that.</summary>
        [Conditional(Ph.Define)]
        public void SetActions([AllowNull] ObjectActions actions) => Hooks.SetActions(this, actions);

        /// <summary>
        /// Has server-only commands sent reliably to a peer, by the game's network. Null removes that.
        /// </summary>
        [Conditional(Ph.Define)]
        public void SetForwarding([AllowNull] Action<ulong, byte[]> send, int timeoutMs = 0) =>
            Hooks.SetForwarding(this, send, timeoutMs);

        /// <summary>Hands over a packet that forwarding sent. It returns false for a damaged one.</summary>
        public bool ReceiveCommand(ulong peer, byte[] packet)
        {
            fixed (byte* bytes = packet)
            {
                return Native.ph_command_receive(Handle, peer, (IntPtr)bytes, packet?.Length ?? 0) == Status.Ok;
            }
        }

        internal static void ForgetNames()
        {
            lock (ByName)
            {
                ByName.Clear();
            }
        }

        private void EndRegistrations()
        {
            var handle = Handle;
            Registration.EndAll(world => world.Handle == handle);
        }
    }
}
