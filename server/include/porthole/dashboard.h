/* What the game adds to the dashboard: object actions, time control and plugin pages. Part of porthole.h.
 *
 * Callbacks last until they are replaced, their world closes or Porthole stops. Each of those waits for one that
 * another thread is running. Those of PH_DEFAULT_WORLD also serve every world that has none of its own. */
#ifndef PORTHOLE_DASHBOARD_H
#define PORTHOLE_DASHBOARD_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Object actions and time control ------------------------------------------------------------------------- */

/* What the dashboard offers wherever an object or asset is named. Each may be NULL. */
typedef struct ph_actions {
    void (*select)(ph_ref object, void *user); /* focus it in the game */
    /* Show an asset. Where `asset` is NULL, show the object's own. */
    void (*open)(ph_ref object, const char *asset, void *user);
    void *user;
} ph_actions;

/* NULL removes them. May block. */
#define ph_set_actions(world, ...) ph_set_actions_sized(world, PH_OPTIONS_(ph_actions, __VA_ARGS__))
PH_API ph_status ph_set_actions_sized(ph_world world, const ph_actions *actions, size_t actions_size);

/* A game that is paused must go on calling ph_poll, or it could not be resumed. */
typedef struct ph_time_control {
    void (*set_paused)(bool paused, void *user);
    void (*step)(void *user); /* after this tick or poll, run one frame and stay paused. May be NULL */
    void (*set_scale)(double scale, void *user); /* may be NULL */
    void *user;
} ph_time_control;

/* NULL removes it. May block. */
#define ph_set_time_control(world, ...) ph_set_time_control_sized(world, PH_OPTIONS_(ph_time_control, __VA_ARGS__))
PH_API ph_status ph_set_time_control_sized(ph_world world, const ph_time_control *control, size_t control_size);
/* Tells the dashboard of a change that the game made by itself. */
PH_API void ph_time_changed(ph_world world, bool paused, double scale);

/* ---- Plugin pages -------------------------------------------------------------------------------------------- */

typedef uint64_t ph_page;

typedef struct ph_page_desc {
    const char *id;     /* letters, digits, "-" and "_" */
    const char *title;  /* the id */
    const char *icon;   /* the name of one of the dashboard's icons */
    int order;          /* lower ones come first in the sidebar */
    const char *source; /* the text of an ES module */
    const char *path;   /* in place of `source`: a file that is read at each reload of the dashboard */
} ph_page_desc;

/* It lasts until it is removed or Porthole stops. 0 on failure. May block. */
#define ph_page_add(...) ph_page_add_sized(PH_OPTIONS_(ph_page_desc, __VA_ARGS__))
PH_API ph_page ph_page_add_sized(const ph_page_desc *desc, size_t desc_size);
/* May block. */
PH_API void ph_page_remove(ph_page page);

#ifdef __cplusplus
}
#endif

#endif
