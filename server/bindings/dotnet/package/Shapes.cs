// Vectors, and shapes with their modifiers. They are plain values, and making one records nothing.
using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.InteropServices;

namespace Porthole
{
    /// <summary>A point or a direction. The vectors of System.Numerics and of Unity convert to it.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Vec3
    {
        /// <summary>Its coordinates.</summary>
        public readonly float X, Y, Z;

        /// <summary>Makes one.</summary>
        public Vec3(float x, float y, float z = 0)
        {
            X = x;
            Y = y;
            Z = z;
        }

#if UNITY_5_3_OR_NEWER
        /// <summary>Converts Unity's vector.</summary>
        public static implicit operator Vec3(UnityEngine.Vector3 it) => new Vec3(it.x, it.y, it.z);

        /// <summary>Converts Unity's vector.</summary>
        public static implicit operator Vec3(UnityEngine.Vector2 it) => new Vec3(it.x, it.y);
#elif NET
        /// <summary>Converts .NET's vector.</summary>
        public static implicit operator Vec3(System.Numerics.Vector3 it) => new Vec3(it.X, it.Y, it.Z);

        /// <summary>Converts .NET's vector.</summary>
        public static implicit operator Vec3(System.Numerics.Vector2 it) => new Vec3(it.X, it.Y);
#endif
    }

    /// <summary>A rotation. The default value is none.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Quat
    {
        /// <summary>Its components.</summary>
        public readonly float X, Y, Z, W;

        /// <summary>Makes one, which need not have the length 1.</summary>
        public Quat(float x, float y, float z, float w)
        {
            X = x;
            Y = y;
            Z = z;
            W = w;
        }

#if UNITY_5_3_OR_NEWER
        /// <summary>Converts Unity's rotation.</summary>
        public static implicit operator Quat(UnityEngine.Quaternion it) => new Quat(it.x, it.y, it.z, it.w);
#elif NET
        /// <summary>Converts .NET's rotation.</summary>
        public static implicit operator Quat(System.Numerics.Quaternion it) => new Quat(it.X, it.Y, it.Z, it.W);
#endif
    }

    /// <summary>A transform, which scales, then rotates, then moves.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Placement
    {
        private readonly Vec3 position;
        private readonly Quat rotation;
        private readonly Vec3 scale;

        /// <summary>Makes one. A scale of all zeros counts as 1.</summary>
        public Placement(Vec3 position, Quat rotation = default(Quat), Vec3 scale = default(Vec3))
        {
            this.position = position;
            this.rotation = rotation;
            this.scale = scale;
        }
    }

    /// <summary>The dashboard's colours, as 0xRRGGBB.</summary>
    public static class Palette
    {
        /// <summary>A colour that reads well in both themes.</summary>
        public const uint White = 0xFFFFFF, Gray = 0x8E96A3, Black = 0, Red = 0xFF5C5C, Orange = 0xFF9F43,
            Yellow = 0xFFD84D, Green = 0x5BD97C, Cyan = 0x4DD8E6, Blue = 0x5C9DFF, Purple = 0xC085FF;
    }

    /// <summary>Which part of a text is at its position.</summary>
    [Flags]
    public enum TextAlign
    {
        /// <summary>It is centred both ways.</summary>
        Center = 0,
        /// <summary>Its left edge is.</summary>
        Left = 1,
        /// <summary>Its right edge is.</summary>
        Right = 2,
        /// <summary>Its top edge is.</summary>
        Top = 4,
        /// <summary>Its bottom edge is.</summary>
        Bottom = 8,
    }

    /// <summary>Something to draw, as in <c>Shape.Sphere(hit, 0.5f).Tint(Palette.Red).Lasting(2)</c>.</summary>
    public unsafe struct Shape
    {
        private const int ModifierKinds = (int)ModifierKind.Matrix + 1;

        private ShapeKind kind;
        private Numbers numbers;
        private Placement placement;
        private int modifierBits;
        [AllowNull, MaybeNull]
        private object data;
        [AllowNull, MaybeNull]
        private float[] matrix;

        /// <summary>Gives a point.</summary>
        public static Shape Point(Vec3 at) => Of(ShapeKind.Point, at);

        /// <summary>Gives a line.</summary>
        public static Shape Line(Vec3 from, Vec3 to) => Of(ShapeKind.Line, from, to);

        /// <summary>Gives an arrow.</summary>
        public static Shape Arrow(Vec3 from, Vec3 to) => Of(ShapeKind.Arrow, from, to);

        /// <summary>Gives an arrow from a marked origin.</summary>
        public static Shape Vector(Vec3 origin, Vec3 direction) => Of(ShapeKind.Vector, origin, direction);

        /// <summary>Gives a line with both ends marked.</summary>
        public static Shape Connection(Vec3 from, Vec3 to) => Of(ShapeKind.Connection, from, to);

        /// <summary>Gives a circle.</summary>
        public static Shape Circle(Vec3 center, Vec3 normal, float radius) =>
            Of(ShapeKind.Circle, center, normal, new Vec3(radius, 0));

        /// <summary>
        /// Gives a segment of a circle: the radius <paramref name="start"/>, swept around the normal.
        /// </summary>
        public static Shape Arc(Vec3 center, Vec3 normal, Vec3 start, float radians) =>
            Of(ShapeKind.Arc, center, normal, start, radians);

        /// <summary>Gives a box that lies along the axes.</summary>
        public static Shape Box(Vec3 center, Vec3 halfSize) => Of(ShapeKind.Box, center, halfSize);

        /// <summary>Gives a sphere.</summary>
        public static Shape Sphere(Vec3 center, float radius) => Of(ShapeKind.Sphere, center, new Vec3(radius, 0));

        /// <summary>Gives a square of a plane, and its normal.</summary>
        public static Shape Plane(Vec3 center, Vec3 normal, float halfSize) =>
            Of(ShapeKind.Plane, center, normal, new Vec3(halfSize, 0));

        /// <summary>Gives a cone, from its apex to the centre of its open end.</summary>
        public static Shape Cone(Vec3 apex, Vec3 end, float radius) =>
            Of(ShapeKind.Cone, apex, end, new Vec3(radius, 0));

        /// <summary>Gives a capsule, between the centres of its caps.</summary>
        public static Shape Capsule(Vec3 from, Vec3 to, float radius) =>
            Of(ShapeKind.Capsule, from, to, new Vec3(radius, 0));

        /// <summary>Gives three axes, in red, green and blue.</summary>
        public static Shape Axes(Vec3 origin, Quat rotation, float length) =>
            Of(ShapeKind.Axes, origin, new Vec3(rotation.X, rotation.Y, rotation.Z), new Vec3(rotation.W, length));

        /// <summary>Gives a convex polygon, of 3 to 1,024 corners.</summary>
        public static Shape Polygon(params Vec3[] corners) => new Shape { kind = ShapeKind.Polygon, data = corners };

        /// <summary>Gives text in the world.</summary>
        public static Shape Text(Vec3 at, string text)
        {
            var shape = Of(ShapeKind.Text, at);
            shape.data = text ?? "";
            return shape;
        }

        /// <summary>Gives a line of text on the screen.</summary>
        public static Shape ScreenMessage(string text) =>
            new Shape { kind = ShapeKind.ScreenMessage, data = text ?? "" };

        /// <summary>Puts it on a channel.</summary>
        public Shape On(DrawChannel channel) => WithInteger(ModifierKind.Channel, channel.Handle);

        /// <summary>Multiplies the channel's colour by this 0xRRGGBB.</summary>
        public Shape Tint(uint color) => WithInteger(ModifierKind.Tint, color);

        /// <summary>Sets the opacity, from 0 to 1.</summary>
        public Shape Opacity(float opacity) => WithNumber(ModifierKind.Opacity, opacity);

        /// <summary>Adds faces to the outline.</summary>
        public Shape Filled(float opacity) => WithNumber(ModifierKind.Filled, opacity);

        /// <summary>Sets a line's width, a point's diameter or a text's height.</summary>
        public Shape Pixels(float size) => WithNumber(ModifierKind.Pixels, size);

        /// <summary>Aligns a text.</summary>
        public Shape Aligned(TextAlign alignment) => WithInteger(ModifierKind.Aligned, (ulong)alignment);

        /// <summary>Has it stay and fade for this long, and not for one frame.</summary>
        public Shape Lasting(float seconds) => WithNumber(ModifierKind.Lasting, seconds);

        /// <summary>Has it stay until RemoveShapes is given this group.</summary>
        public Shape Static(ulong group) => WithInteger(ModifierKind.Static, group);

        /// <summary>Draws it as if it were this many units nearer to the camera.</summary>
        public Shape DepthOffset(float units) => WithNumber(ModifierKind.DepthOffset, units);

        /// <summary>Has it keep its size on screen.</summary>
        public Shape NoPerspective(float pixelsPerUnit) => WithNumber(ModifierKind.NoPerspective, pixelsPerUnit);

        /// <summary>Takes x and y as pixels from the top left of the screen.</summary>
        public Shape ScreenSpace() => WithInteger(ModifierKind.ScreenSpace, 0);

        /// <summary>Puts it in the space of the object that it is drawn for, which it then follows.</summary>
        public Shape Anchored() => WithInteger(ModifierKind.Anchored, 0);

        /// <summary>Puts it in a local space. A second call replaces the first.</summary>
        public Shape Transformed(Placement localToWorld)
        {
            var copy = WithInteger(ModifierKind.Transform, 0);
            copy.placement = localToWorld;
            return copy;
        }

        /// <summary>Does the same with 16 numbers, whose translation is in elements 12 to 14.</summary>
        public Shape Transformed(float[] localToWorld)
        {
            if (localToWorld == null || localToWorld.Length != 16)
            {
                Ph.Warn("Shape.Transformed needs a matrix of 16 numbers");
                return this;
            }
            var copy = WithInteger(ModifierKind.Matrix, 0);
            copy.matrix = localToWorld;
            return copy;
        }

        /// <summary>Draws it from a site, or where that is NULL adds it to a snapshot.</summary>
        internal void Emit(ph_site* site, Ref where, IntPtr snapshot, string label)
        {
            var own = numbers;
            var space = placement;
            var corners = data as Vec3[];
            var modifiers = stackalloc ph_modifier[ModifierKinds];
            using (var utf8 = Utf8.Begin())
            {
                fixed (Vec3* firstCorner = corners)
                fixed (float* elements = matrix)
                {
                    var shape = new ph_shape { kind = kind, count = (uint)(corners?.Length ?? 0) };
                    *(Values*)shape.values = own.Values;
                    shape.data = corners != null ? (IntPtr)firstCorner : (IntPtr)utf8.Of(data as string);
                    var next = modifiers;
                    for (var i = 0; i < ModifierKinds; i++)
                    {
                        if ((modifierBits >> i & 1) != 0)
                        {
                            *next++ = new ph_modifier
                            {
                                kind = (ModifierKind)i,
                                number = *(float*)&own.Modifiers[i],
                                integer = own.Modifiers[i],
                                pointer = i == (int)ModifierKind.Matrix ? (IntPtr)elements : (IntPtr)(&space),
                            };
                        }
                    }
                    *next = default(ph_modifier);
                    if (site != null)
                    {
                        Native.ph_draw_at(site, where, &shape, modifiers);
                    }
                    else
                    {
                        Native.ph_snap_shape(snapshot, label, &shape, modifiers);
                    }
                }
            }
        }

        private static Shape Of(ShapeKind kind, Vec3 a, Vec3 b = default(Vec3), Vec3 c = default(Vec3), float d = 0) =>
            new Shape { kind = kind, numbers = new Numbers { Values = new Values { A = a, B = b, C = c, D = d } } };

        private Shape WithNumber(ModifierKind modifier, float number) => WithInteger(modifier, *(uint*)&number);

        private Shape WithInteger(ModifierKind modifier, ulong integer)
        {
            var copy = this;
            copy.modifierBits |= 1 << (int)modifier;
            copy.numbers.Modifiers[(int)modifier] = integer;
            return copy;
        }

        /// <summary>The ten values of a ph_shape.</summary>
        [StructLayout(LayoutKind.Sequential)]
        private struct Values
        {
            public Vec3 A, B, C;
            public float D;
        }

        private struct Numbers
        {
            public Values Values;

            /// <summary>
            /// Each kind's integer, or the bits of its float. The library reads the one that applies.
            /// </summary>
            public fixed ulong Modifiers[ModifierKinds];
        }
    }
}
