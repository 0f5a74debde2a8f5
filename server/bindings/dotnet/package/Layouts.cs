// Describes a class or a struct to the library, by its fields.
//
// No runtime says where a managed field lies, and IL2CPP cannot generate code that reads one. So each offset is found
// once, by setting that field in a blank instance and looking for the byte that changed.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;

namespace Porthole
{
    /// <summary>Any object can be seen as one of these, in order to pin it and reach its fields as bytes.</summary>
    internal sealed class RawObject
    {
        public byte FirstByte;

        public static RawObject Of(object it)
        {
#if NET
            return System.Runtime.CompilerServices.Unsafe.As<RawObject>(it);
#else
            return new Overlay { Given = it }.Raw;
#endif
        }

#if !NET
        [StructLayout(LayoutKind.Explicit)]
        private struct Overlay
        {
            [FieldOffset(0)]
            public object Given;
            [FieldOffset(0)]
            public RawObject Raw;
        }
#endif
    }

    internal sealed class TracedField
    {
        public string Name = "";
        public TracedAttribute Options = new TracedAttribute();
        public Type Type = typeof(long);
        public int Offset;
        public int Size;

        /// <summary>This is set for a reference, which is traced as the id of the object that it refers to.</summary>
        [AllowNull, MaybeNull]
        public FieldInfo Link;
    }

    internal sealed unsafe class Layout
    {
        private const BindingFlags OwnFields =
            BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

        private static readonly ConcurrentDictionary<Type, Layout> ByType = new ConcurrentDictionary<Type, Layout>();

        // For each type of value: the library's name for it, its size, and a value whose lowest bit is set.
        private static readonly Dictionary<TypeCode, Tuple<FieldType, int, object>> Scalars =
            new Dictionary<TypeCode, Tuple<FieldType, int, object>>
            {
                [TypeCode.Boolean] = Scalar(FieldType.Bool, 1, true),
                [TypeCode.SByte] = Scalar(FieldType.I8, 1, (sbyte)1),
                [TypeCode.Byte] = Scalar(FieldType.U8, 1, (byte)1),
                [TypeCode.Int16] = Scalar(FieldType.I16, 2, (short)1),
                [TypeCode.UInt16] = Scalar(FieldType.U16, 2, (ushort)1),
                [TypeCode.Char] = Scalar(FieldType.U16, 2, (char)1),
                [TypeCode.Int32] = Scalar(FieldType.I32, 4, 1),
                [TypeCode.UInt32] = Scalar(FieldType.U32, 4, 1U),
                [TypeCode.Int64] = Scalar(FieldType.I64, 8, 1L),
                [TypeCode.UInt64] = Scalar(FieldType.U64, 8, 1UL),
                [TypeCode.Single] = Scalar(FieldType.F32, 4, 1.0000001f),
                [TypeCode.Double] = Scalar(FieldType.F64, 8, 1.0000000000000002),
            };

        private readonly Type type;

        private Layout(Type type, int stride)
        {
            this.type = type;
            var fields = new List<TracedField>();
            for (var owner = type; owner != null && !IsOfEngine(owner); owner = owner.BaseType)
            {
                fields.InsertRange(0, FieldsOf(owner, Array.Empty<FieldInfo>(), "", new TracedAttribute()));
            }
            var names = new HashSet<string>();
            for (var i = fields.Count - 1; i >= 0; i--)
            {
                while (!names.Add(fields[i].Name))
                {
                    fields[i].Name = "base." + fields[i].Name;
                }
            }
            Values = fields.Where(it => it.Link == null).ToArray();
            Links = fields.Where(it => it.Link != null).ToArray();
            Editable = Values.Where(it => it.Options.Editable).ToArray();
            Size = (Values.Select(it => it.Offset + it.Size).DefaultIfEmpty().Max() + 7) / 8 * 8;
            foreach (var link in Links)
            {
                link.Offset = Size;
                Size += link.Size;
            }
            Handle = Add(fields, stride);
            Failure = Handle == 0 ? $"{type} cannot be tracked: {Ph.LastError}" : "";
        }

        /// <summary>This is 0 if the library refused the layout.</summary>
        public uint Handle { get; }

        public string Failure { get; }

        /// <summary>
        /// The size of a mirror, which has each value at its offset in the object, and then the links.
        /// </summary>
        public int Size { get; }

        public TracedField[] Values { get; }

        public TracedField[] Links { get; }

        public TracedField[] Editable { get; }

        /// <summary>The stride is that of an array of structs, and 0 for a class.</summary>
        public static Layout Of(Type type, int stride = 0) =>
            ByType.TryGetValue(type, out var known) ? known : ByType.GetOrAdd(type, new Layout(type, stride));

        private static Tuple<FieldType, int, object> Scalar(FieldType type, int size, object odd) =>
            Tuple.Create(type, size, odd);

        private static bool IsScalar(Type type) => Scalars.ContainsKey(Type.GetTypeCode(type));

        private static bool IsOfEngine(Type type) =>
            !type.IsValueType && Regex.IsMatch(type.Namespace ?? "", @"^(System|UnityEngine|Godot)\b");

        private static object Blank(Type type)
        {
#if NET
            var blank = System.Runtime.CompilerServices.RuntimeHelpers.GetUninitializedObject(type);
#else
            var blank = System.Runtime.Serialization.FormatterServices.GetUninitializedObject(type);
#endif
#pragma warning disable CA1816 // No constructor has run, so the game's finalizer must not either.
            GC.SuppressFinalize(blank);
#pragma warning restore CA1816
            return blank;
        }

        // Components are named as in x, y, z or r, g, b, a, are of one type, and lie side by side.
        private static bool IsVector(List<TracedField> parts)
        {
            var letters = string.Join(" ", parts.Select(it => it.Name.Split('.').Last()));
            var strays = parts.Where((it, i) => it.Type != parts[0].Type || it.Offset != parts[0].Offset + i * it.Size);
            return Regex.IsMatch(letters, "^(x y( z( w)?)?|r g b( a)?)$", RegexOptions.IgnoreCase) && !strays.Any();
        }

        private static string NamesOf(Type type, bool asBits)
        {
            var names = new List<string>();
            var seen = new HashSet<decimal>();
            foreach (var name in Enum.GetNames(type))
            {
                var value = Convert.ToDecimal(Enum.Parse(type, name), CultureInfo.InvariantCulture);
                var bit = Enumerable.Range(0, 64).Where(i => value == 1UL << i).DefaultIfEmpty(-1).First();
                if (seen.Add(value) && value <= long.MaxValue && (!asBits || bit >= 0))
                {
                    names.Add(name + "=" + (asBits ? bit : value).ToString(CultureInfo.InvariantCulture));
                }
            }
            return string.Join(",", names);
        }

        private static ph_field Describe(Utf8 utf8, TracedField field, int stride)
        {
            var options = field.Options;
            var isFlags = field.Type.IsDefined(typeof(FlagsAttribute), false);
            return new ph_field
            {
                name = utf8.Of(field.Name),
                offset = (UIntPtr)field.Offset,
                type = Scalars[Type.GetTypeCode(field.Type)].Item1,
                size = (UIntPtr)field.Size,
                struct_size = (UIntPtr)stride,
                link = field.Link != null ? LinkKind.Id : LinkKind.None,
                scale = options.Scale,
                unit = utf8.OrDefault(options.Unit),
                value_names = field.Type.IsEnum && !isFlags ? utf8.Of(NamesOf(field.Type, false)) : null,
                bit_names = isFlags ? utf8.Of(NamesOf(field.Type, true)) : null,
                editable = Ph.Byte(options.Editable && field.Link == null),
                min = options.Min,
                max = options.Max,
                position = options.IsPosition ? PositionKind.X : PositionKind.None,
                is_id = Ph.Byte(options.IsId),
                is_alive = Ph.Byte(options.IsAlive),
            };
        }

        private uint Add(List<TracedField> fields, int stride)
        {
            using (var utf8 = Utf8.Begin())
            {
                var described = fields.Select(field => Describe(utf8, field, stride)).ToArray();
                fixed (ph_field* first = described)
                {
                    return Native.ph_layout_add_sized(type.Name.Split('`')[0], first, described.Length);
                }
            }
        }

        /// <summary>The path leads through structs, from the tracked type to <paramref name="owner"/>.</summary>
        private List<TracedField> FieldsOf(Type owner, FieldInfo[] path, string prefix, TracedAttribute inherited)
        {
            var found = new List<TracedField>();
            foreach (var field in owner.GetFields(OwnFields))
            {
                // An auto-property's field is named as in "<Health>k__BackingField".
                var name = field.Name.TrimStart('<').Split('>')[0];
                var members = new MemberInfo[] { field }.Concat(owner.GetMember(name, MemberTypes.Property, OwnFields));
                var attributes = members.SelectMany(member => member.GetCustomAttributes(false)).ToList();
                if (attributes.OfType<NotTracedAttribute>().Any())
                {
                    continue;
                }
                var own = attributes.OfType<TracedAttribute>().FirstOrDefault();
                var it = new TracedField { Name = prefix + name, Options = own ?? inherited };
                var inner = path.Concat(new[] { field }).ToArray();
                if (IsScalar(field.FieldType))
                {
                    it.Type = field.FieldType;
                    it.Size = Scalars[Type.GetTypeCode(it.Type)].Item2;
                    it.Offset = OffsetOf(inner);
                    found.Add(it);
                }
                else if (IsPlainStruct(field.FieldType))
                {
                    found.AddRange(PartsOf(it, FieldsOf(field.FieldType, inner, it.Name + ".", it.Options)));
                }
                else if (own != null && path.Length == 0 && !type.IsValueType && !field.FieldType.IsValueType)
                {
                    it.Link = field;
                    it.Size = sizeof(long);
                    found.Add(it);
                }
            }
            return found;
        }

        private static bool IsPlainStruct(Type type) =>
            type.IsValueType && !type.IsPrimitive && Nullable.GetUnderlyingType(type) == null &&
            Type.GetTypeCode(type) == TypeCode.Object;

        private static List<TracedField> PartsOf(TracedField whole, List<TracedField> parts)
        {
            if (!IsVector(parts))
            {
                return parts;
            }
            whole.Type = parts[0].Type;
            whole.Offset = parts[0].Offset;
            whole.Size = parts.Sum(it => it.Size);
            return new List<TracedField> { whole };
        }

        // The value is odd and processors are little-endian, so its first byte is the first that is not zero.
        private int OffsetOf(FieldInfo[] path)
        {
            var leaf = path[path.Length - 1].FieldType;
            var value = Scalars[Type.GetTypeCode(leaf)].Item3;
            value = leaf.IsEnum ? Enum.ToObject(leaf, value) : value;
            for (var i = path.Length - 1; i >= 0; i--)
            {
                var holder = Blank(i > 0 ? path[i - 1].FieldType : type);
                path[i].SetValue(holder, value);
                value = holder;
            }
            fixed (byte* bytes = &RawObject.Of(value).FirstByte)
            {
                var offset = 0;
                while (bytes[offset] == 0)
                {
                    offset++;
                }
                return offset;
            }
        }
    }
}
