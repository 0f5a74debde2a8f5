/* The map: walls on a grid, where things spawn, and the way from any tile to any other. */
#ifndef ARENA_LEVEL_H
#define ARENA_LEVEL_H

#include <porthole.h>

#include <chipmunk/chipmunk.h>

enum { LEVEL_COLUMNS = 32, LEVEL_ROWS = 20, TILE_COUNT = LEVEL_COLUMNS * LEVEL_ROWS };
enum { TEAM_COUNT = 2, SPAWN_COUNT = 4, ITEM_COUNT = 10, MAX_WALLS = 96 };

#define TILE_M 2.0
#define LEVEL_WIDTH_M (LEVEL_COLUMNS * TILE_M)
#define LEVEL_HEIGHT_M (LEVEL_ROWS * TILE_M)
#define LEVEL_ASSET "server/examples/arena/game/level.c"

typedef enum item_kind { ITEM_HEALTH, ITEM_AMMO, ITEM_HASTE, ITEM_KIND_COUNT } item_kind;

typedef struct item_spot {
    item_kind kind;
    cpVect at;
} item_spot;

typedef struct level {
    cpBB walls[MAX_WALLS];
    int wall_count;
    cpVect spawns[TEAM_COUNT][SPAWN_COUNT];
    item_spot items[ITEM_COUNT];
    uint8_t steps[TILE_COUNT][TILE_COUNT]; /* [to][from]; UINT8_MAX where there is no way */
} level;

void level_load(level *map, ph_report report);
/* Fills in `steps`. Loading does so. */
void level_bake_routes(level *map);
/* Logs the map, with @ on one tile. */
void level_log(int marked_tile);
int level_tile_at(cpVect at);
cpVect level_tile_centre(int tile);
bool level_is_wall(int tile);
/* The neighbour of `from` that is nearest to `to`; `from` itself on arrival, or if there is no way. */
int level_next_tile(const level *map, int from, int to);

#endif
