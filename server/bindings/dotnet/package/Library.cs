// Finding the native library, and passing it text.
using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.InteropServices;
using System.Text;

namespace Porthole
{
    internal static class Library
    {
#if (UNITY_IOS || UNITY_TVOS) && !UNITY_EDITOR
        public const string Name = "__Internal";
#else
        // With the prefix, Windows does not take the assembly Porthole.dll for it.
        public const string Name = "libporthole";
#endif

        /// <summary>Mono then finalizes even what is still in use, so a finalizer must free nothing.</summary>
        public static bool IsShuttingDown =>
            Environment.HasShutdownStarted || AppDomain.CurrentDomain.IsFinalizingForUnload();

#if PORTHOLE
        /// <summary>Why the library could not be loaded, or "".</summary>
        public static string Failure { get; private set; } = "";

        /// <summary>The JIT compiler treats this as a constant, so the calls that it guards cost nothing.</summary>
        public static readonly bool IsLoaded = IsWanted() && Load();

        // The NuGet package has one assembly, which its targets file turns off with this switch.
        private static bool IsWanted() => !AppContext.TryGetSwitch("Porthole.Enabled", out var isOn) || isOn;

        private static unsafe bool Load()
        {
            try
            {
                return Native.Imports.ph_version() != null;
            }
            catch (Exception error) when (error is TypeLoadException || error is BadImageFormatException)
            {
                Failure = $"The native library {Name}, or one that it needs, could not be loaded: {error.Message}";
                return false;
            }
        }
#else
        public static string Failure => "";

        public static bool IsLoaded => false;
#endif
    }

    /// <summary>
    /// A scope in which strings become UTF-8 in native memory, with no garbage. Scopes nest, as a callback may record
    /// while the strings of the call around it are in use.
    /// </summary>
    internal readonly unsafe struct Utf8 : IDisposable
    {
        private const int BlockBytes = 8192;

        [ThreadStatic, AllowNull]
        private static Arena threadArena;

        private readonly Arena arena;
        private readonly int usedBefore;
        private readonly int largeBefore;

        private Utf8(Arena arena)
        {
            this.arena = arena;
            usedBefore = arena.Used;
            largeBefore = arena.Large.Count;
        }

        /// <summary>The number of bytes in the newest string, without its terminator.</summary>
        public UIntPtr LastLength => (UIntPtr)arena.LastLength;

        public static Utf8 Begin() => new Utf8(threadArena ?? (threadArena = new Arena()));

        /// <summary>Only NULL gives an option its default.</summary>
        [return: MaybeNull]
        public static string NullIfEmpty([AllowNull] string text) => string.IsNullOrEmpty(text) ? null : text;

        public static string Read(byte* text)
        {
            var length = 0;
            while (text != null && text[length] != 0)
            {
                length++;
            }
            return length > 0 ? Encoding.UTF8.GetString(text, length) : "";
        }

        /// <summary>Gives a copy that lasts until it is passed to Marshal.FreeHGlobal.</summary>
        public static byte* Allocate([AllowNull] string text)
        {
            text = text ?? "";
            var size = Encoding.UTF8.GetByteCount(text) + 1;
            var copy = (byte*)Marshal.AllocHGlobal(size);
            Write(text, copy, size);
            return copy;
        }

        /// <summary>Writes a string that is known to fit with its terminator, and returns its length.</summary>
        public static int Write(string text, byte* into, int size)
        {
            fixed (char* letters = text)
            {
                var length = Encoding.UTF8.GetBytes(letters, text.Length, into, size);
                into[length] = 0;
                return length;
            }
        }

        public byte* Of([AllowNull] string text)
        {
            if (text == null)
            {
                arena.LastLength = 0;
                return null;
            }
            var copy = (byte*)arena.Block + arena.Used;
            var room = BlockBytes - arena.Used;
            if (text.Length < room / 3) // A UTF-16 unit takes at most three bytes.
            {
                arena.LastLength = Write(text, copy, room);
                arena.Used += arena.LastLength + 1;
                return copy;
            }
            copy = Allocate(text);
            arena.Large.Add((IntPtr)copy);
            arena.LastLength = Encoding.UTF8.GetByteCount(text);
            return copy;
        }

        public byte* OrDefault([AllowNull] string text) => Of(NullIfEmpty(text));

        public void Dispose()
        {
            arena.Used = usedBefore;
            while (arena.Large.Count > largeBefore)
            {
                Marshal.FreeHGlobal(arena.Large[arena.Large.Count - 1]);
                arena.Large.RemoveAt(arena.Large.Count - 1);
            }
        }

        private sealed class Arena
        {
            public readonly IntPtr Block = Marshal.AllocHGlobal(BlockBytes);
            public readonly List<IntPtr> Large = new List<IntPtr>();
            public int Used;
            public int LastLength;

            ~Arena()
            {
                if (!Library.IsShuttingDown)
                {
                    Marshal.FreeHGlobal(Block);
                }
            }
        }
    }
}
