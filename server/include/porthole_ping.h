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
#include "porthole/push_bool.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PH_PING_NAME_SIZE 32 /* This is the room for a type's or a player's name, with its terminator. */
#define PH_PING_MAX_TYPES 32
#define PH_PING_MAX_RATE_COUNT 32
#define PH_PING_MAX_PLAYERS 256
#define PH_PING_LIST_CAPACITY 128
#define PH_PING_MAX_PACKET_BYTES 128

#define PH_PING_NO_TEAM (-1)
#define PH_PING_ALL_TEAMS (-2) /* As a sender's team, this has everyone receive the ping. */
#define PH_PING_ZERO (-1)      /* This is for a setting that should be zero and not its default. */

/* ---- Settings ------------------------------------------------------------------------------------------------ */

/* A type inherits what it leaves out from its parent (`enemy` for `enemy.sniper`), or the built-in type of that name.
 */
typedef struct ph_ping_type {
    /* The type's name, with dots between its parts. Required. */
    const char *name;
    /* Its name as players see it. Default: inherited, or else the name. */
    const char *label;
    /* A name for the game to look up. The built-in ones are "pin", "crosshair", "box" and "warning". Default:
     * inherited. */
    const char *icon;
    /* Its colour. Write black as 0x010101, as 0 means the default. Default: inherited. */
    ph_color color;
    /* How long such a ping lasts. Default: inherited, or else that of the settings. */
    double lifetime_s;
    /* Whether the ping moves with the object that it was put on. Default: inherited. */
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
    PH_PING_GAME_KEY = 128 /* This is any other key that the game binds to pinging. */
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
    /* The types, in the menu's order. They are not copied. Default: location, enemy, item and danger. */
    const ph_ping_type *types;
    /* How many `types` there are. Default: the four built-in ones. */
    size_t type_count;
    /* The type of a short press. The string is not copied. Default: the first type. */
    const char *default_type;
    /* How long a ping lasts. Default: 10. */
    double lifetime_s;
    /* How many pings a player may send within `rate_window_s`. Default: 3. */
    int rate_count;
    /* The time over which those are counted. Default: 5. */
    double rate_window_s;
    /* The least time between two pings of one player. Default: 0.25. */
    double min_interval_s;
    /* How far from the player a ping may be. Default: 150. */
    double reach_m;
    /* How much further the server allows, for lag. Default: 10. */
    double reach_slack_m;
    /* How many pings of one sender are shown at once. Default: 2. */
    int kept_per_sender;
    /* How long a press takes to open the menu. Default: 0.25. */
    double hold_s;
    /* The ph_ping_button bits that ping. Default: the middle mouse button, D-pad up and PH_PING_GAME_KEY. */
    uint32_t keys;
    /* Has no button ping, for a game that pings and opens the menu by calls alone. Default: false. */
    bool no_keys;
    /* The ph_ping_part bits that are not shown. Default: none. */
    uint32_t hidden_parts;
} ph_ping_settings;

/* Says what is wrong with the settings, or gives NULL if they can be used. */
const char *ph_ping_settings_problem(const ph_ping_settings *settings);
/* Gives the settings with every default filled in. */
ph_ping_settings ph_ping_settings_resolve(const ph_ping_settings *settings);
/* Gives a type with everything filled in. Its `name` is the pointer that was passed. */
ph_ping_type ph_ping_type_resolve(const ph_ping_settings *settings, const char *name);

/* ---- Plain data ---------------------------------------------------------------------------------------------- */

typedef struct ph_ping_place {
    ph_vec3 position;
    bool has_target;
    uint64_t target; /* This is the game's id of the object there. */
} ph_ping_place;

typedef struct ph_ping_player {
    uint64_t id;
    char name[PH_PING_NAME_SIZE];
    int32_t team; /* This is 0 or more, or PH_PING_NO_TEAM. */
    ph_vec3 position;
} ph_ping_player;

typedef struct ph_ping_request {
    uint32_t id;
    char type[PH_PING_NAME_SIZE];
    ph_ping_place place;
} ph_ping_request;

typedef struct ph_ping {
    uint32_t id;
    uint32_t request_id; /* This is the sender's, or 0 where the server pinged by itself. */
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
    PH_PING_BAD_PLACE = 4, /* A coordinate is NaN or infinite, or nothing is under the crosshair. */
    PH_PING_OUT_OF_REACH = 5,
    PH_PING_TOO_SOON = 6,
    PH_PING_TOO_MANY = 7
} ph_ping_verdict;

/* Gives a few words for the player, such as "Too far away". */
const char *ph_ping_verdict_text(ph_ping_verdict verdict);

/* ---- The rules, as pure functions. Rates and lists start out zeroed. ----------------------------------------- */

typedef struct ph_ping_rate {
    double times_s[PH_PING_MAX_RATE_COUNT]; /* The newest comes first. */
    int count;
} ph_ping_rate;

typedef struct ph_ping_list {
    ph_ping pings[PH_PING_LIST_CAPACITY]; /* The oldest comes first. */
    size_t count;
} ph_ping_list;

typedef enum ph_ping_removal {
    PH_PING_NOT_REMOVED = 0,
    PH_PING_EXPIRED = 1,
    PH_PING_REPLACED = 2,   /* A ping with the same id came. */
    PH_PING_PUSHED_OUT = 3, /* Its sender sent a newer one, or the list was full. */
    PH_PING_CLEARED = 4
} ph_ping_removal;

ph_ping_verdict ph_ping_check_request(const ph_ping_settings *settings, const ph_ping_request *request,
                                      ph_vec3 sender_position);
ph_ping_verdict ph_ping_check_rate(const ph_ping_settings *settings, const ph_ping_rate *rate, double now_s);
void ph_ping_record_rate(ph_ping_rate *rate, double now_s);
/* Says how many pings still count against the sender. */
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
/* Gives the time at which the next ping expires, or infinity for an empty list. */
double ph_ping_list_next_expiry(const ph_ping_list *list);

/* ---- Packets. A server and a client make and read these themselves. ------------------------------------------ */

typedef enum ph_ping_packet_kind {
    PH_PING_PACKET_REQUEST = 1,
    PH_PING_PACKET_PING = 2,
    PH_PING_PACKET_REFUSAL = 3
} ph_ping_packet_kind;

typedef struct ph_ping_packet {
    ph_ping_packet_kind kind;
    ph_ping_request request; /* A request has this. A refusal has only its id. */
    ph_ping ping;
    ph_ping_verdict verdict; /* A refusal has this. */
} ph_ping_packet;

/* Writes a packet, and returns its size. The bytes are the same on every platform. */
size_t ph_ping_encode(const ph_ping_packet *packet, uint8_t bytes[PH_PING_MAX_PACKET_BYTES]);
/* Reads a packet. Returns false unless the bytes are exactly one. */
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
    /* The world of the debug output. Default: the default world. */
    ph_world world;
    /* The rules, which should be the same as the clients'. Default: every setting's own. */
    ph_ping_settings settings;
    /* Has ph_ping_client_receive called with these bytes on that player's machine, reliably. Required. */
    void (*send)(uint64_t player, const void *bytes, size_t size, void *user);
    /* The callback's last argument. Default: NULL. */
    void *user;
} ph_ping_server_desc;

/* Returns NULL without `send`, without memory, or with settings that have a problem. */
#define ph_ping_server_create(...) \
    ph_ping_server_create_with(PH_PING_DESC_(ph_ping_server_desc, __VA_ARGS__), PH_PING_DEBUG_)
ph_ping_server *ph_ping_server_create_with(const ph_ping_server_desc *desc, const struct ph_ping_debug_ *debug);
void ph_ping_server_destroy(ph_ping_server *server);
/* Adds a player, or brings its name, team and position up to date. Returns false past PH_PING_MAX_PLAYERS. */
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
    /* The world of the debug output. Default: the default world. */
    ph_world world;
    /* The local player's id. Default: 0. */
    uint64_t player;
    /* The rules, which should be the same as the server's. Default: every setting's own. */
    ph_ping_settings settings;
    /* Has ph_ping_server_receive called with these bytes, reliably. Required. */
    void (*send)(const void *bytes, size_t size, void *user);
    /* The game's raycast. It finds what is under the crosshair within `reach_m` of the player, or returns false.
     * Default: it finds nothing. */
    bool (*aim)(double reach_m, ph_ping_place *place, void *user);
    /* Says where a target is now. After it has returned false, as for a dead one, the ping stays where it last was.
     * Default: pings do not follow their targets. */
    bool (*locate)(uint64_t target, ph_vec3 *position, void *user);
    /* Is told of each new ping. Default: none. */
    void (*added)(const ph_ping *ping, void *user);
    /* Is told of each ping that goes. Default: none. */
    void (*removed)(const ph_ping *ping, ph_ping_removal why, void *user);
    /* Is told of each request that is refused. Default: none. */
    void (*refused)(uint32_t request_id, ph_ping_verdict why, void *user);
    /* The callbacks' last argument. Default: NULL. */
    void *user;
} ph_ping_client_desc;

/* Returns NULL without `send`, without memory, or with settings that have a problem. */
#define ph_ping_client_create(...) \
    ph_ping_client_create_with(PH_PING_DESC_(ph_ping_client_desc, __VA_ARGS__), PH_PING_DEBUG_)
ph_ping_client *ph_ping_client_create_with(const ph_ping_client_desc *desc, const struct ph_ping_debug_ *debug);
void ph_ping_client_destroy(ph_ping_client *client);
/* Call it every frame, paused or not: it expires pings, follows targets and opens the menu for a held key. */
void ph_ping_client_update(ph_ping_client *client, double now_s);
/* Takes a packet from the server. If it is not a valid one, this returns false and changes nothing. */
bool ph_ping_client_receive(ph_ping_client *client, const void *bytes, size_t size);
/* Asks for a ping. A NULL type is the default one, and a NULL place is what `aim` finds.
 * Returns the request's id, or 0 if it was refused without asking the server. */
uint32_t ph_ping_client_ping(ph_ping_client *client, const char *type, const ph_ping_place *place);
/* Gives the current pings. The client owns the list. */
const ph_ping_list *ph_ping_client_pings(const ph_ping_client *client);
void ph_ping_client_clear(ph_ping_client *client);
/* Gives the reason to show the player for three seconds after a refusal, and otherwise "". */
const char *ph_ping_client_refusal(const ph_ping_client *client);

/* ---- The ping key and the radial menu ------------------------------------------------------------------------ */

/* Type i lies i / type_count of a turn clockwise from straight up. */
typedef struct ph_ping_menu {
    bool open; /* The game should take no other input while it is open. */
    size_t selected;
    float pointer_x, pointer_y; /* This vector is at most 1 long, with x right and y down. */
    ph_ping_place place;        /* This was fixed when the menu opened. */
} ph_ping_menu;

/* Pass on each press and release. These three return true if the game should ignore the event. */
bool ph_ping_client_button(ph_ping_client *client, ph_ping_button button, bool down);
/* These take the mouse's motion in pixels and the stick's position from -1 to 1, with x right and y down. */
bool ph_ping_client_mouse_moved(ph_ping_client *client, float right_px, float down_px);
bool ph_ping_client_stick_moved(ph_ping_client *client, float x, float y);
/* Opens the menu. A NULL place is what `aim` finds. Returns false if that finds nothing. */
bool ph_ping_client_open_menu(ph_ping_client *client, const ph_ping_place *place);
void ph_ping_client_close_menu(ph_ping_client *client, bool send);
ph_ping_menu ph_ping_client_menu(const ph_ping_client *client);

/* ---- Markers ------------------------------------------------------------------------------------------------- */

/* A view describes the player's compass, screen and map. */
typedef struct ph_ping_view {
    /* The player's position, from which distances and bearings are taken. Default: the origin. */
    ph_vec3 position;
    /* The ground's unit axes. Default: +x and +y. */
    ph_vec3 east, north;
    /* The direction at the middle of the compass. Default: north. */
    ph_vec3 forward;
    /* How much of the horizon the compass shows. Default: 180. */
    float compass_degrees;
    /* The matrix from world to clip space with y up, column by column. Required for screen markers. */
    float view_projection[16];
    /* The size of the screen. Default: there are no screen markers. */
    float width_px, height_px;
    /* How far inside the screen's edge those stay. Default: 0. */
    float margin_px;
    /* The point at the middle of the map. Default: the origin. */
    ph_vec3 map_center;
    /* The size of the map. Default: there are no map markers. */
    float map_width_m, map_height_m;
} ph_ping_view;

/* A spot is where a ping shows on the compass, the screen or the map. */
typedef struct ph_ping_spot {
    bool shown;
    bool clamped; /* The ping lies beyond the edge, and the spot is on it. */
    float x, y;
    float angle; /* On the screen, this is from its middle to the ping, in radians clockwise from straight up. */
} ph_ping_spot;

typedef struct ph_ping_marker {
    uint32_t ping_id;
    const char *icon; /* This and the two texts are "" where they are hidden. */
    ph_color color;
    char label[96];    /* An example is "Enemy (Blue 2)". */
    char distance[16]; /* An example is "42 m". */
    float distance_m;
    double remaining_s;
    ph_ping_spot compass; /* x goes from -1 at its left end to 1 at its right. */
    ph_ping_spot screen;  /* This is in pixels from the top left. */
    ph_ping_spot map;     /* This goes from 0 to 1, from the north-west corner. */
} ph_ping_marker;

/* Says how `viewer`, a player's id, should see a ping. */
ph_ping_marker ph_ping_marker_for(const ph_ping_settings *settings, const ph_ping *ping, uint64_t viewer,
                                  const ph_ping_view *view, double now_s);
/* Writes the markers of the client's pings, oldest first, and returns how many. If not all fit, it keeps the newest. */
size_t ph_ping_client_markers(const ph_ping_client *client, const ph_ping_view *view, ph_ping_marker *markers,
                              size_t capacity);

#ifdef __cplusplus
}
#endif

#include "porthole/pop_bool.h"

#endif
