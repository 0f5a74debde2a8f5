/* A font of capitals, five dots by seven, so that the demo needs no font file. */
#include "window/canvas.h"

/* From ' ' to '_'. Each byte is a row, from the top. */
static const uint64_t glyphs[] = {
    0x00000000000000, 0x04040404040004, 0x0A0A0000000000, 0x000A1F0A1F0A00, 0x040F140E051E04, 0x19190204081313,
    0x0C120C0815120D, 0x04040000000000, 0x02040404040402, 0x08040404040408, 0x000A040A000000, 0x0004041F040400,
    0x00000000000408, 0x0000000E000000, 0x00000000000004, 0x01020204080810, 0x0E11111511110E, 0x040C040404040E,
    0x1E01010E10101F, 0x1E01010E01011E, 0x1111111F010101, 0x1F10101E01011E, 0x0E10101E11110E, 0x1F010202040404,
    0x0E11110E11110E, 0x0E11110F01010E, 0x00000400000400, 0x00000400000408, 0x00020408040200, 0x00001F001F0000,
    0x00080402040800, 0x1E010106040004, 0x0E11171517100F, 0x0E11111F111111, 0x1E11111E11111E, 0x0F10101010100F,
    0x1E11111111111E, 0x1F10101E10101F, 0x1F10101E101010, 0x0F10101311110F, 0x1111111F111111, 0x0E04040404040E,
    0x0101010101110E, 0x1111121C121111, 0x1010101010101F, 0x111B1511111111, 0x11191513111111, 0x0E11111111110E,
    0x1E11111E101010, 0x0E11111111120D, 0x1E11111E111111, 0x0F10100E01011E, 0x1F040404040404, 0x1111111111110E,
    0x111111110A0A04, 0x11111111151B11, 0x11110A040A1111, 0x11110A04040404, 0x1F01020408101F, 0x06040404040406,
    0x10080804020201, 0x0C04040404040C, 0x040A0000000000, 0x0000000000001F,
};

static void draw_glyph(SDL_Renderer *canvas, cpVect at, int scale, uint32_t color, int character)
{
    character = SDL_toupper(character);
    uint64_t rows = glyphs[(character >= ' ' && character <= '_' ? character : '?') - ' '];
    for (int row = 0; row < 7; row++) {
        for (int column = 0; column < 5; column++) {
            if (rows >> ((6 - row) * 8 + 4 - column) & 1) {
                canvas_rectangle(canvas, cpvadd(at, cpv(column * scale, row * scale)), cpv(scale, scale), color);
            }
        }
    }
}

void canvas_text(SDL_Renderer *canvas, cpVect at, double align, int scale, uint32_t color, const char *text)
{
    at = cpv(round(at.x - align * (double)SDL_strlen(text) * GLYPH_WIDTH * scale), round(at.y));
    for (; *text && at.x < CANVAS_WIDTH; text++) {
        draw_glyph(canvas, at, scale, color, (unsigned char)*text);
        at.x += GLYPH_WIDTH * scale;
    }
}
