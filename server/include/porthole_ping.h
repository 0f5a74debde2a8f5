/* Team pings for a multiplayer game: the rules, the packets, the ping key and its menu, and where markers go.
 * The game supplies the network, the raycast and the drawing.
 *
 * This is gameplay, so it works the same with PORTHOLE_DISABLE, which removes only its debug output.
 * It is a static library, so its structs are always those of the header that the game is built with.
 * Use each server or client from one thread: the one that ticks its world. Its callbacks run inside its own calls, and
 * may call it but not destroy it. The game owns what `create` returns; strings that come back need no freeing.
 * Every `now_s` is the server's clock in seconds, or a client's estimate of it. Keep it running during a pause.
 * In settings, zero means the default, and a NULL pointer all the defaults. */
#ifndef PORTHOLE_PING_H
#define PORTHOLE_PING_H

#include "porthole.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PH_PING_NAME_SIZE 32 /* of a type's or a player's name, with its terminator */
#define PH_PING_MAX_TYPES 32
#define PH_PING_MAX_RATE_COUNT 32
#define PH_PING_MAX_PLAYERS 256
#define PH_PING_LIST_CAPACITY 128
#define PH_PING_MAX_PACKET_BYTES 128

#define PH_PING_NO_TEAM (-1)
#define PH_PING_ALL_TEAMS (-2) /* as a sender's team: everyone receives */
#define PH_PING_ZERO (-1)      /* for a setting that should be zero and not its default */

/* ---- Settings ------------------------------------------------------------------------------------------------ */

/* What a type leaves out comes from its parent (`enemy` for `enemy.sniper`), or the built-in type of that name. */
typedef struct ph_ping_type {
    const char *name;
    const char *label; /* as players see it. Without one anywhere, the name */
    const char *icon;  /* a name for the game to look up. Built in: "pin", "crosshair", "box", "warning" */
    ph_color color;    /* 0 is no colour, so black is 0x010101 */
    double lifetime_s;
    bool follows_target;
} ph_ping_type;

typedef enum ph_ping_button {
    PH_PING_MOUSE_LEFT = 1,
    PH_PING_MOUSE_MIDDLE = 2,
    PH_PING_MOUSE_RIGHT = 4,
    PH_PING_KEY_ESCAPE = 8,
    PH_PING_PAD_UP = 16,
    PH_PING_PAD_CONFIRM = 32,
    PH_PING_PAD_CANCEL = 64,
    PH_PING_GAME_KEY = 128 /* any other key that the game binds to pinging */
} ph_ping_button;

typedef enum ph_ping_part {
    PH_PING_PART_COMPASS = 1,
    PH_PING_PART_SCREEN = 2,
    PH_PING_PART_MAP = 4,
    PH_PING_PART_ICON = 8,
    PH_PING_PART_DISTANCE = 16,
    PH_PING_PART_LABEL = 32,
    PH_PING_PART_SENDER = 64,
    PH_PING_PART_REFUSALS = 128
} ph_ping_part;

typedef struct ph_ping_settings {
    const ph_ping_type *types; /* in menu order; not copied. location, enemy, item, danger */
    size_t type_count;
    const char *default_type; /* the first; not copied */
    double lifetime_s;        /* 10 */
    int rate_count;           /* at most this many pings, 3, */
    double rate_window_s;     /* in this time, 5, */
    double min_interval_s;    /* and this far apart, 0.25 */
    double reach_m;           /* 150 */
    double reach_slack_m;     /* what the server allows on top, for lag. 10 */
    int kept_per_sender;      /* 2 */
    double hold_s;            /* how long a press takes to open the menu. 0.25 */
    uint32_t keys;            /* ph_ping_button bits. Middle mouse, D-pad up and PH_PING_GAME_KEY */
    bool no_keys;             /* the game pings and opens the menu by calls alone */
    uint32_t hidden_parts;    /* ph_ping_part bits */
} ph_ping_settings;

/* NULL if the settings can be used; otherwise what is wrong with them. */
const char *ph_ping_settings_problem(const ph_ping_settings *settings);
/* The settings with every default filled in. */
ph_ping_settings ph_ping_settings_resolve(const ph_ping_settings *settings);
/* A type with everything filled in. Its `name` is the pointer that was passed. */
ph_ping_type ph_ping_type_resolve(const ph_ping_settings *settings, const char *name);

/* ---- Plain data ---------------------------------------------------------------------------------------------- */

typedef struct ph_ping_place {
    ph_vec3 position;
    bool has_target;
    uint64_t target; /* the game's id of the object there */
} ph_ping_place;

typedef struct ph_ping_player {
    uint64_t id;
    char name[PH_PING_NAME_SIZE];
    int32_t team; /* 0 or more, or PH_PING_NO_TEAM */
    ph_vec3 position;
} ph_ping_player;

typedef struct ph_ping_request {
    uint32_t id;
    char type[PH_PING_NAME_SIZE];
    ph_ping_place place;
} ph_ping_request;

typedef struct ph_ping {
    uint32_t id;
    uint32_t request_id; /* the sender's; 0 where the server pinged by itself */
    char type[PH_PING_NAME_SIZE];
    ph_ping_place place;
    double end_s;
    uint64_t sender;
    char sender_name[PH_PING_NAME_SIZE];
    int32_t sender_team;
} ph_ping;

typedef enum ph_ping_verdict {
    PH_PING_ACCEPTED = 0,
    PH_PING_BAD_PACKET = 1,
    PH_PING_UNKNOWN_SENDER = 2,
    PH_PING_UNKNOWN_TYPE = 3,
    PH_PING_BAD_PLACE = 4, /* a coordinate is NaN or infinite, or nothing is under the crosshair */
    PH_PING_OUT_OF_REACH = 5,
    PH_PING_TOO_SOON = 6,
    PH_PING_TOO_MANY = 7
} ph_ping_verdict;

/* A few words for the player, such as "Too far away". */
const char *ph_ping_verdict_text(ph_ping_verdict verdict);

/* ---- The rules, as pure functions. Rates and lists start out zeroed. ----------------------------------------- */

typedef struct ph_ping_rate {
    double times_s[PH_PING_MAX_RATE_COUNT]; /* newest first */
    int count;
} ph_ping_rate;

typedef struct ph_ping_list {
    ph_ping pings[PH_PING_LIST_CAPACITY]; /* oldest first */
    size_t count;
} ph_ping_list;

typedef enum ph_ping_removal {
    PH_PING_NOT_REMOVED = 0,
    PH_PING_EXPIRED = 1,
    PH_PING_REPLACED = 2,   /* by a ping with the same id */
    PH_PING_PUSHED_OUT = 3, /* by a newer one from its sender, or because the list is full */
    PH_PING_CLEARED = 4
} ph_ping_removal;

ph_ping_verdict ph_ping_check_request(const ph_ping_settings *settings, const ph_ping_request *request,
                                      ph_vec3 sender_position);
ph_ping_verdict ph_ping_check_rate(const ph_ping_settings *settings, const ph_ping_rate *rate, double now_s);
void ph_ping_record_rate(ph_ping_rate *rate, double now_s);
/* How many pings still count against the sender. */
int ph_ping_rate_used(const ph_ping_settings *settings, const ph_ping_rate *rate, double now_s);
ph_ping ph_ping_make(const ph_ping_settings *settings, const ph_ping_request *request, const ph_ping_player *sender,
                     uint32_t id, double now_s);
/* Writes the ids of those among `players` who get the ping, and returns how many. `receivers` has room for all. */
size_t ph_ping_receivers(const ph_ping *ping, const ph_ping_player *players, size_t player_count, uint64_t *receivers);
/* Says whether and why another ping had to go, and copies that one to `removed`, which may be NULL. */
ph_ping_removal ph_ping_list_add(const ph_ping_settings *settings, ph_ping_list *list, const ph_ping *ping,
                                 ph_ping *removed);
/* Returns how many had expired, and copies them to `removed`, which is NULL or has room for the whole list. */
size_t ph_ping_list_expire(ph_ping_list *list, double now_s, ph_ping *removed);
/* Infinity for an empty list. */
double ph_ping_list_next_expiry(const ph_ping_list *list);

/* ---- Packets. A server and a client make and read these themselves. ------------------------------------------ */

typedef enum ph_ping_packet_kind {
    PH_PING_PACKET_REQUEST = 1,
    PH_PING_PACKET_PING = 2,
    PH_PING_PACKET_REFUSAL = 3
} ph_ping_packet_kind;

typedef struct ph_ping_packet {
    ph_ping_packet_kind kind;
    ph_ping_request request; /* of a request; of a refusal, only its id */
    ph_ping ping;
    ph_ping_verdict verdict; /* of a refusal */
} ph_ping_packet;

/* Returns the size. The bytes are the same on every platform. */
size_t ph_ping_encode(const ph_ping_packet *packet, uint8_t bytes[PH_PING_MAX_PACKET_BYTES]);
/* False unless the bytes are exactly one packet. */
bool ph_ping_decode(const void *bytes, size_t size, ph_ping_packet *packet);

/* The debug output is a part of its own, which is linked only if the game's code names it here. */
struct ph_ping_debug_;
#ifdef PORTHOLE_DISABLE
#define PH_PING_DEBUG_ NULL
#else
extern const struct ph_ping_debug_ ph_ping_debug_output_;
#define PH_PING_DEBUG_ (&ph_ping_debug_output_)
#endif

#ifdef __cplusplus
#define PH_PING_DESC_(type, ...) ::ph::detail::options<type>(__VA_ARGS__)
#else
#define PH_PING_DESC_(type, ...) (__VA_ARGS__)
#endif

/* ---- The server ---------------------------------------------------------------------------------------------- */

typedef struct ph_ping_server ph_ping_server;

typedef struct ph_ping_server_desc {
    ph_world world; /* for the debug output */
    ph_ping_settings settings;
    /* Required. Has ph_ping_client_receive called with these bytes on that player's machine, reliably. */
    void (*send)(uint64_t player, const void *bytes, size_t size, void *user);
    void *user;
} ph_ping_server_desc;

/* NULL without `send`, without memory, or with settings that have a problem. */
#define ph_ping_server_create(...) \
    ph_ping_server_create_with(PH_PING_DESC_(ph_ping_server_desc, __VA_ARGS__), PH_PING_DEBUG_)
ph_ping_server *ph_ping_server_create_with(const ph_ping_server_desc *desc, const struct ph_ping_debug_ *debug);
void ph_ping_server_destroy(ph_ping_server *server);
/* Adds a player, or brings its name, team and position up to date. False past PH_PING_MAX_PLAYERS. */
bool ph_ping_server_set_player(ph_ping_server *server, const ph_ping_player *player);
void ph_ping_server_remove_player(ph_ping_server *server, uint64_t player);
/* Call it every frame, paused or not, before the two below. */
void ph_ping_server_update(ph_ping_server *server, double now_s);
/* Checks a request, and sends the ping or a refusal. Take `player` from the connection, never from the packet. */
ph_ping_verdict ph_ping_server_receive(ph_ping_server *server, uint64_t player, const void *bytes, size_t size);
/* Pings on behalf of anyone, such as a bot or an objective. Reach and rate do not apply. */
ph_ping_verdict ph_ping_server_ping(ph_ping_server *server, const ph_ping_player *sender, const char *type,
                                    const ph_ping_place *place);

/* ---- A client ------------------------------------------------------------------------------------------------ */

typedef struct ph_ping_client ph_ping_client;

typedef struct ph_ping_client_desc {
    ph_world world;  /* for the debug output */
    uint64_t player; /* the local player's id */
    ph_ping_settings settings;
    /* Required. Has ph_ping_server_receive called with these bytes, reliably. */
    void (*send)(const void *bytes, size_t size, void *user);
    /* The game's raycast: what is under the crosshair, within `reach_m` of the player. False for nothing. */
    bool (*aim)(double reach_m, ph_ping_place *place, void *user);
    /* Where a target is now. After it has returned false, as for a dead one, the ping stays where it last was. */
    bool (*locate)(uint64_t target, ph_vec3 *position, void *user);
    void (*added)(const ph_ping *ping, void *user);
    void (*removed)(const ph_ping *ping, ph_ping_removal why, void *user);
    void (*refused)(uint32_t request_id, ph_ping_verdict why, void *user);
    void *user;
} ph_ping_client_desc;

/* NULL without `send`, without memory, or with settings that have a problem. */
#define ph_ping_client_create(...) \
    ph_ping_client_create_with(PH_PING_DESC_(ph_ping_client_desc, __VA_ARGS__), PH_PING_DEBUG_)
ph_ping_client *ph_ping_client_create_with(const ph_ping_client_desc *desc, const struct ph_ping_debug_ *debug);
void ph_ping_client_destroy(ph_ping_client *client);
/* Call it every frame, paused or not: it expires pings, follows targets and opens the menu for a held key. */
void ph_ping_client_update(ph_ping_client *client, double now_s);
/* False, and nothing changes, if the bytes are not a valid packet from a server. */
bool ph_ping_client_receive(ph_ping_client *client, const void *bytes, size_t size);
/* Asks for a ping. A NULL type is the default one, and a NULL place is what `aim` finds.
 * Returns the request's id, or 0 if it was refused without asking the server. */
uint32_t ph_ping_client_ping(ph_ping_client *client, const char *type, const ph_ping_place *place);
/* The client owns the list. */
const ph_ping_list *ph_ping_client_pings(const ph_ping_client *client);
void ph_ping_client_clear(ph_ping_client *client);
/* The reason to show the player, for three seconds after a refusal; otherwise "". */
const char *ph_ping_client_refusal(const ph_ping_client *client);

/* ---- The ping key and the radial menu ------------------------------------------------------------------------ */

/* Type i lies i / type_count of a turn clockwise from straight up. */
typedef struct ph_ping_menu {
    bool open; /* the game should take no other input meanwhile */
    size_t selected;
    float pointer_x, pointer_y; /* at most 1 long; x right, y down */
    ph_ping_place place;        /* fixed when it opened */
} ph_ping_menu;

/* Pass on each press and release. These three return true if the game should ignore the event. */
bool ph_ping_client_button(ph_ping_client *client, ph_ping_button button, bool down);
/* The mouse's motion in pixels, and the stick's position from -1 to 1; x right, y down. */
bool ph_ping_client_mouse_moved(ph_ping_client *client, float right_px, float down_px);
bool ph_ping_client_stick_moved(ph_ping_client *client, float x, float y);
/* A NULL place is what `aim` finds. False if it finds nothing. */
bool ph_ping_client_open_menu(ph_ping_client *client, const ph_ping_place *place);
void ph_ping_client_close_menu(ph_ping_client *client, bool send);
ph_ping_menu ph_ping_client_menu(const ph_ping_client *client);

/* ---- Markers ------------------------------------------------------------------------------------------------- */

typedef struct ph_ping_view {
    ph_vec3 position;          /* the player's: distances and bearings are from here */
    ph_vec3 east, north;       /* the ground's unit axes. +x and +y */
    ph_vec3 forward;           /* the middle of the compass. North */
    float compass_degrees;     /* how much of the horizon the compass shows. 180 */
    float view_projection[16]; /* world to clip space with y up, column by column */
    float width_px, height_px; /* without these there are no screen markers */
    float margin_px;           /* how far inside the screen's edge they stay */
    ph_vec3 map_center;
    float map_width_m, map_height_m; /* without these there are no map markers */
} ph_ping_view;

typedef struct ph_ping_spot {
    bool shown;
    bool clamped; /* the ping lies beyond the edge, and the spot is on it */
    float x, y;
    float angle; /* on the screen: from its middle to the ping, in radians clockwise from straight up */
} ph_ping_spot;

typedef struct ph_ping_marker {
    uint32_t ping_id;
    const char *icon; /* this and the two texts are "" where hidden */
    ph_color color;
    char label[96];    /* "Enemy (Blue 2)" */
    char distance[16]; /* "42 m" */
    float distance_m;
    double remaining_s;
    ph_ping_spot compass; /* x from -1 at its left end to 1 at its right */
    ph_ping_spot screen;  /* pixels from the top left */
    ph_ping_spot map;     /* 0 to 1 from the north-west corner */
} ph_ping_marker;

/* How `viewer`, a player's id, should see a ping. */
ph_ping_marker ph_ping_marker_for(const ph_ping_settings *settings, const ph_ping *ping, uint64_t viewer,
                                  const ph_ping_view *view, double now_s);
/* The markers of the client's pings, oldest first. Returns how many it wrote: the newest, if not all fit. */
size_t ph_ping_client_markers(const ph_ping_client *client, const ph_ping_view *view, ph_ping_marker *markers,
                              size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
