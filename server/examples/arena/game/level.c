/* Turns the drawing of the map into walls, spawn points and navigation tables. */
#include "game/level.h"

#include <string.h>

/* # wall, B and R spawn points, h health, a ammo, * haste. North is up. */
static const char drawing[LEVEL_ROWS][LEVEL_COLUMNS + 1] = {
    "################################", //
    "#..............*...............#", //
    "#..a...###............###......#", //
    "#......#.....######.....#..h...#", //
    "#......#................#......#", //
    "#..###.....#........#.....###..#", //
    "#..........#...h....#..........#", //
    "#.B..#.....###....###.....#..R.#", //
    "#.B..#....................#..R.#", //
    "#....#..##.....##...a.##..#....#", //
    "#....#..##.a...##.....##..#....#", //
    "#.B..#....................#..R.#", //
    "#.B..#.....###....###.....#..R.#", //
    "#..........#....h...#..........#", //
    "#..###.....#........#.....###..#", //
    "#......#................#......#", //
    "#...h..#.....######.....#......#", //
    "#......###............###...a..#", //
    "#...............*..............#", //
    "################################",
};

/* The four straight neighbours come first. */
static const int neighbours[8][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};

static char symbol_at(int tile)
{
    return drawing[LEVEL_ROWS - 1 - tile / LEVEL_COLUMNS][tile % LEVEL_COLUMNS];
}

bool level_is_wall(int tile)
{
    return tile < 0 || tile >= TILE_COUNT || symbol_at(tile) == '#';
}

int level_tile_at(cpVect at)
{
    int column = (int)cpfclamp(at.x / TILE_M, 0, LEVEL_COLUMNS - 1);
    int row = (int)cpfclamp(at.y / TILE_M, 0, LEVEL_ROWS - 1);
    return row * LEVEL_COLUMNS + column;
}

cpVect level_tile_centre(int tile)
{
    int row = tile / LEVEL_COLUMNS;
    return cpv((tile % LEVEL_COLUMNS + 0.5) * TILE_M, (row + 0.5) * TILE_M);
}

int level_next_tile(const level *map, int from, int to)
{
    int best = from;
    for (int i = 0; i < 8; i++) {
        int across = neighbours[i][0];
        int up = neighbours[i][1] * LEVEL_COLUMNS;
        bool open = !level_is_wall(from + across + up) && !level_is_wall(from + across) && !level_is_wall(from + up);
        if (open && map->steps[to][from + across + up] < map->steps[to][best]) {
            best = from + across + up;
        }
    }
    return best;
}

/* Joins a row of wall tiles to the wall below it, if that is as wide. Fewer seams mean fewer snags. */
static void add_wall(level *map, cpBB box)
{
    for (cpBB *wall = map->walls; wall < map->walls + map->wall_count; wall++) {
        if (wall->l == box.l && wall->r == box.r && wall->t == box.b) {
            wall->t = box.t;
            return;
        }
    }
    if (map->wall_count < MAX_WALLS) {
        map->walls[map->wall_count++] = box;
    }
}

static void find_walls(level *map)
{
    for (int row = 0; row < LEVEL_ROWS; row++) {
        int first = 0;
        for (int column = 0; column <= LEVEL_COLUMNS; column++) {
            if (column < LEVEL_COLUMNS && level_is_wall(row * LEVEL_COLUMNS + column)) {
                continue;
            }
            if (column > first) {
                add_wall(map, cpBBNew(first * TILE_M, row * TILE_M, column * TILE_M, (row + 1) * TILE_M));
            }
            first = column + 1;
        }
    }
}

static void find_spots(level *map)
{
    static const char teams[] = "BR";
    static const char kinds[] = "ha*";
    int spawn_counts[TEAM_COUNT] = {0};
    int item_count = 0;
    for (int tile = 0; tile < TILE_COUNT; tile++) {
        const char *team = strchr(teams, symbol_at(tile));
        const char *kind = strchr(kinds, symbol_at(tile));
        if (team && spawn_counts[team - teams] < SPAWN_COUNT) {
            map->spawns[team - teams][spawn_counts[team - teams]++] = level_tile_centre(tile);
        } else if (kind && item_count < ITEM_COUNT) {
            map->items[item_count++] = (item_spot){(item_kind)(kind - kinds), level_tile_centre(tile)};
        }
    }
}

/* Breadth first, outwards from `goal`. */
static void count_steps(uint8_t *steps, int goal)
{
    int queue[TILE_COUNT] = {goal};
    int length = level_is_wall(goal) ? 0 : 1;
    memset(steps, UINT8_MAX, TILE_COUNT);
    steps[goal] = 0;
    for (int head = 0; head < length; head++) {
        for (int i = 0; i < 4; i++) {
            int next = queue[head] + neighbours[i][0] + neighbours[i][1] * LEVEL_COLUMNS;
            if (!level_is_wall(next) && steps[next] == UINT8_MAX) {
                steps[next] = (uint8_t)(steps[queue[head]] + 1);
                queue[length++] = next;
            }
        }
    }
}

void level_bake_routes(level *map)
{
    for (int tile = 0; tile < TILE_COUNT; tile++) {
        count_steps(map->steps[tile], tile);
    }
}

void level_log(int marked_tile)
{
    PH_LOG(PH_CHANNEL_EDITOR, PH_INFO, "%s", LEVEL_ASSET);
    ph_log_push();
    for (int row = LEVEL_ROWS - 1; row >= 0; row--) {
        char line[LEVEL_COLUMNS + 1] = "";
        for (int column = 0, tile = row * LEVEL_COLUMNS; column < LEVEL_COLUMNS; column++, tile++) {
            line[column] = (char)(tile == marked_tile ? '@' : symbol_at(tile));
        }
        PH_LOG(PH_CHANNEL_EDITOR, PH_INFO, "%s", line);
    }
    ph_log_pop();
}

void level_load(level *map, ph_report report)
{
    ph_report_section_begin(report, "Read map");
    map->wall_count = 0;
    find_walls(map);
    find_spots(map);
    ph_report_entry(report, PH_INFO, "%d by %d tiles, %d walls", LEVEL_COLUMNS, LEVEL_ROWS, map->wall_count);
    ph_report_section_end(report);

    ph_report_section_begin(report, "Bake navigation");
    level_bake_routes(map);
    ph_report_entry(report, PH_INFO, "%zu KiB of distance tables", sizeof map->steps / 1024);
    ph_report_section_end(report);
}
