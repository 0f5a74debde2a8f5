// Values that can be tuned while the game runs.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Threading;

namespace Porthole
{
    /// <summary>
    /// A value that the dashboard and the console can set, inside a tick or poll. It may be made before Start, as in a
    /// static field, and is in every session until it is disposed of. Without Porthole it is a plain value.
    /// </summary>
    public abstract unsafe class Variable : IDisposable
    {
        // Being listed here keeps a variable from its finalizer while native code has its address.
        private static readonly HashSet<Variable> Listed = new HashSet<Variable>();

        private readonly ph_variable* native;

        internal Variable(string name, string help, VariableType type, double number, double min, double max,
            string text)
        {
            native = (ph_variable*)Marshal.AllocHGlobal(sizeof(ph_variable));
            *native = new ph_variable
            {
                name = Utf8.Allocate(name),
                help = Utf8.Allocate(help),
                type = type,
                min = min,
                max = max,
                default_number = number,
                default_string = Utf8.Allocate(text),
                number = number,
            };
            native->@string = native->default_string;
            lock (Listed)
            {
                Listed.Add(this);
            }
            if (Ph.IsRunning)
            {
                Ph.Check(Native.ph_variable_add_sized(native));
            }
        }

        /// <summary>Frees the native copy.</summary>
        ~Variable()
        {
            if (!Library.IsShuttingDown)
            {
                Marshal.FreeHGlobal((IntPtr)native->name);
                Marshal.FreeHGlobal((IntPtr)native->help);
                Marshal.FreeHGlobal((IntPtr)native->default_string);
                Marshal.FreeHGlobal((IntPtr)native);
            }
        }

        internal double Number
        {
            get
            {
                var number = Volatile.Read(ref native->number);
                GC.KeepAlive(this);
                return number;
            }
            set
            {
                if (Library.IsLoaded)
                {
                    Ph.Check(Native.ph_variable_set(native, value));
                }
                else if (native->min == native->max || (value >= native->min && value <= native->max))
                {
                    Volatile.Write(ref native->number, value);
                }
                GC.KeepAlive(this);
            }
        }

        internal ph_variable* Address => native;

        /// <summary>Takes it out of the dashboard and the console. It keeps its value.</summary>
        [System.Diagnostics.CodeAnalysis.SuppressMessage("Usage", "CA1816", Justification = "The value outlives this.")]
        public void Dispose()
        {
            Native.ph_variable_remove(native);
            lock (Listed)
            {
                Listed.Remove(this);
            }
        }

        internal static void AddAll()
        {
            lock (Listed)
            {
                foreach (var it in Listed)
                {
                    Ph.Check(Native.ph_variable_add_sized(it.native));
                }
            }
        }
    }

    /// <summary>A variable that is true or false.</summary>
    public sealed class BoolVariable : Variable
    {
        /// <summary>Makes it, with its default value.</summary>
        public BoolVariable(string name, bool value, string help = "")
            : base(name, help, VariableType.Bool, Ph.Byte(value), 0, 0, "")
        {
        }

        /// <summary>What it is now.</summary>
        public bool Value
        {
            get => Number > 0;
            set => Number = Ph.Byte(value);
        }
    }

    /// <summary>A variable that is a whole number.</summary>
    public sealed class IntVariable : Variable
    {
        /// <summary>Makes it, with its default value. Equal bounds mean that there is no range.</summary>
        public IntVariable(string name, int value, int min = 0, int max = 0, string help = "")
            : base(name, help, VariableType.Int, value, min, max, "")
        {
        }

        /// <summary>What it is now. A value that is out of range is refused.</summary>
        public int Value
        {
            get => (int)Number;
            set => Number = value;
        }
    }

    /// <summary>A variable that is any number.</summary>
    public sealed class FloatVariable : Variable
    {
        /// <summary>Makes it, with its default value. Equal bounds mean that there is no range.</summary>
        public FloatVariable(string name, float value, float min = 0, float max = 0, string help = "")
            : base(name, help, VariableType.Float, Widen(value), Widen(min), Widen(max), "")
        {
        }

        /// <summary>What it is now. A value that is out of range is refused.</summary>
        public float Value
        {
            get => (float)Number;
            set => Number = Widen(value);
        }

        // A cast would have the dashboard show 9.8f as 9.800000190734863.
        private static double Widen(float value)
        {
            var shortest = Math.Abs(value) < 1e28f ? (double)(decimal)value : value;
            return (float)shortest == value ? shortest : value;
        }
    }

    /// <summary>A variable that is text.</summary>
    public sealed unsafe class StringVariable : Variable
    {
        // The library interns each value, so the same address means the same text, and reading makes no garbage.
        private volatile Tuple<IntPtr, string> known;

        /// <summary>Makes it, with its default value.</summary>
        public StringVariable(string name, string value, string help = "")
            : base(name, help, VariableType.String, 0, 0, 0, value)
        {
            known = Tuple.Create((IntPtr)Address->default_string, value ?? "");
        }

        /// <summary>What it is now.</summary>
        public string Value
        {
            get
            {
                var seen = known;
                var now = Volatile.Read(ref *(IntPtr*)&Address->@string);
                if (seen.Item1 != now)
                {
                    known = seen = Tuple.Create(now, Utf8.Read((byte*)now));
                }
                GC.KeepAlive(this);
                return seen.Item2;
            }
            set
            {
                Ph.Check(Native.ph_variable_set_string(Address, value));
                if (!Library.IsLoaded)
                {
                    known = Tuple.Create(known.Item1, value ?? "");
                }
                GC.KeepAlive(this);
            }
        }
    }
}
