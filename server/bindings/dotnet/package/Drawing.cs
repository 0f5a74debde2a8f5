// Drawing, and getting what was drawn for the game's own renderer.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Porthole
{
    /// <summary>Gives its shapes a colour, and lets them be hidden together. It lasts until Stop.</summary>
    public readonly struct DrawChannel
    {
        internal readonly uint Handle;

        /// <summary>Gives the channel of this name, and adds it if it is new. Make it after Start.</summary>
        public DrawChannel(string name, uint color)
        {
            Handle = Native.ph_draw_channel_add(name, color);
        }

        /// <summary>Whether its shapes show.</summary>
        public bool IsOn => Native.ph_draw_channel_is_on(Handle);

        /// <summary>Shows or hides its shapes.</summary>
        [Conditional(Ph.Define)]
        public void SetOn(bool isOn) => Native.ph_draw_channel_set_on(Handle, isOn);
    }

    public static unsafe partial class Ph
    {
        /// <summary>Draws into the world's current frame.</summary>
        [Conditional(Define)]
        public static void Draw(Shape shape, Ref where = default(Ref), [CallerFilePath] string file = "",
            [CallerLineNumber] int line = 0)
        {
            if (!IsOn(RecordingKind.Drawing))
            {
                return;
            }
            using (var utf8 = Utf8.Begin())
            {
                ph_site room;
                shape.Emit(Site.Of(utf8, &room, "", "", file, line), where, IntPtr.Zero, "");
            }
        }

        /// <summary>Removes the static shapes of a group.</summary>
        [Conditional(Define)]
        public static void RemoveShapes(ulong group, World world = default(World)) =>
            Native.ph_draw_remove(world.Handle, group);

        /// <summary>Says where an object is, for its anchored shapes.</summary>
        [Conditional(Define)]
        public static void SetAnchor(Ref it, Placement placement) => Native.ph_anchor_set(it, placement);

        /// <summary>Ends the anchor and the shapes on it.</summary>
        [Conditional(Define)]
        public static void RemoveAnchor(Ref it) => Native.ph_anchor_remove(it);

        /// <summary>Has each tick age lasting shapes by this much. A negative number goes back to real time.</summary>
        [Conditional(Define)]
        public static void SetDrawFrameTime(double seconds, World world = default(World)) =>
            Native.ph_draw_set_frame_time(world.Handle, seconds);

        /// <summary>Says whether to draw an object in detail, as when it is selected in the dashboard.</summary>
        public static bool ShouldDraw(Ref it) => Native.ph_should_draw(it);

        /// <summary>Says the same of one node of its trees.</summary>
        public static bool ShouldDraw(Ref it, ulong node) => Native.ph_should_draw_node(it, node);

        /// <summary>Makes that answer true for the next frame.</summary>
        [Conditional(Define)]
        public static void RequestDraw(Ref it) => Native.ph_request_draw(it);

        /// <summary>Does the same for one node.</summary>
        [Conditional(Define)]
        public static void RequestDraw(Ref it, ulong node) => Native.ph_request_draw_node(it, node);

        /// <summary>Says whose providers the overlay shows: the local player's, and the selected object's.</summary>
        [Conditional(Define)]
        public static void SetOverlayPlayer(Ref player) => Native.ph_overlay_set_player(player);

        /// <summary>Selects the overlay's second object.</summary>
        [Conditional(Define)]
        public static void SelectInOverlay(Ref it) => Native.ph_overlay_select(it);
    }

    /// <summary>A colour in a draw list.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Rgba
    {
        /// <summary>Its channels.</summary>
        public readonly byte R, G, B, A;
    }

    /// <summary>
    /// What was drawn, as lines, triangles and texts for the game's own renderer. Positions are in the world, or on
    /// the screen in pixels from the top left. Update it on the thread that ticks its world.
    /// </summary>
    public sealed unsafe class DrawList
    {
        private readonly World world;
        private ph_view view;

        /// <summary>Has the world keep its shapes. Make it after Start, and before drawing anything static.</summary>
        public DrawList(World world = default(World))
        {
            this.world = world;
            Ph.Check(Native.ph_draw_list_enable(world.Handle));
        }

        /// <summary>The lines.</summary>
        public List<DrawLine> Lines { get; } = new List<DrawLine>();

        /// <summary>The triangles, which may have either winding.</summary>
        public List<DrawTriangle> Triangles { get; } = new List<DrawTriangle>();

        /// <summary>The texts.</summary>
        public List<DrawText> Texts { get; } = new List<DrawText>();

        /// <summary>How many shapes were invalid, or past a limit.</summary>
        public ulong LeftOut { get; private set; }

        /// <summary>Describes the camera, as ph_view does. The default is 2D, with one unit to a pixel.</summary>
        public void SetView(float unitsPerPixel, bool isPerspective = false, Vec3 eye = default(Vec3),
            Vec3 forward = default(Vec3))
        {
            view = new ph_view
            {
                units_per_pixel = unitsPerPixel,
                is_perspective = Ph.Byte(isPerspective),
                eye = eye,
                forward = forward,
            };
        }

        /// <summary>Fills the lists with what is visible in the frame that the last tick ended.</summary>
        public void Update()
        {
            var camera = view;
            Fill(Native.ph_draw_list_get_sized(world.Handle, &camera));
        }

        /// <summary>Fills them with the overlay, for categories that are separated by commas, or for all.</summary>
        public void UpdateWithOverlay(string categories = "")
        {
            var camera = view;
            Fill(Native.ph_overlay_get_sized(world.Handle, Utf8.NullIfEmpty(categories), &camera));
        }

        private void Fill(ph_draw_list* given)
        {
            var list = given != null ? *given : default(ph_draw_list);
            Lines.Clear();
            Triangles.Clear();
            Texts.Clear();
            for (var i = 0; i < (int)list.line_count; i++)
            {
                Lines.Add(new DrawLine(list.lines + i));
            }
            for (var i = 0; i < (int)list.triangle_count; i++)
            {
                Triangles.Add(new DrawTriangle(list.triangles + i));
            }
            for (var i = 0; i < (int)list.text_count; i++)
            {
                Texts.Add(new DrawText(list.texts + i));
            }
            LeftOut = list.left_out;
        }
    }
}
