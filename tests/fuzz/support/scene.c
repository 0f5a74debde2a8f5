/* A short recording with every kind of record in it. */
#include "porthole.h"
#include "server/features/stacks/stack_record.h"
#include "storage/features/catches/catch_records.h"
#include "support/fuzz.h"

#include <math.h>

enum { BODIES = 3, FRAMES = 4 };

typedef struct monster {
    struct monster *target;
    int32_t x;
    float velocity[3];
    uint8_t state;
    uint16_t flags;
} monster;

static monster monsters[BODIES];
static uint64_t random_state;

static void gather(ph_snapshot *snapshot, void *user)
{
    (void)user;
    ph_snap_section(snapshot, "State");
    ph_snap_text(snapshot, "Name", "%s", "Red");
    ph_snap_push(snapshot);
    ph_snap_number(snapshot, "Health", 40);
    ph_snap_badge(snapshot, PH_STATE_WARNING, "low");
    ph_snap_pop(snapshot);
    ph_snap_ratio(snapshot, "Ammo", 0.5, NULL);
    ph_snap_person(snapshot, "Red", "1", PH_STATE_OK, "host,admin");
    ph_snap_summary(snapshot, &(ph_summary){.name = "Bot", .headline = "Alive"});
    ph_branch root = ph_snap_tree(snapshot, "Animation");
    ph_snap_node(snapshot, root, 1, "Blend", "%d", 2);
    ph_snap_node(snapshot, ph_snap_branch(snapshot, root, 0.5), 2, "Run", "fast");
    ph_snap_shared(snapshot, ph_snap_branch(snapshot, root, 0.5), "Pose");
    ph_shape reach = ph_sphere(ph_xyz(0, 0, 0), 2);
    ph_snap_shape(snapshot, "Reach", &reach, NULL);
    ph_snap_edit_int(snapshot, "Lives", &(int){3}, 0, 9);
    ph_snap_edit_double(snapshot, "Gold", &(double){0.5}, 0, 0);
    ph_snap_edit_bool(snapshot, "Flying", &(bool){true});
    ph_snap_edit_text(snapshot, "Title", (char[8]){"Page"}, 8);
    ph_snap_button(snapshot, "Heal");
}

static void track_monsters(ph_world world)
{
    static const ph_field fields[] = {
        {PH_FIELD_LINK(monster, target)},
        {PH_FIELD(monster, x), .scale = 1.0 / 65536, .unit = "m", .position = PH_POSITION_X, .editable = true},
        {PH_FIELD(monster, velocity)},
        {PH_FIELD(monster, state), .value_names = "idle,chase,dead=9"},
        {PH_FIELD(monster, flags), .bit_names = "solid,,flying"},
    };
    ph_layout layout = PH_LAYOUT("Monster", fields);
    ph_track_array(ph_obj(world, 10), layout, monsters, BODIES - 1);
    ph_track_object(ph_obj(world, 20), layout, &monsters[BODIES - 1]);
    PH_TRACK_GLOBAL(world, random_state);
}

static void think(ph_world world, int frame)
{
    PH_STAGE_SCOPE(world, "Think");
    PH_ZONE("think");
    monsters[frame % BODIES] = (monster){&monsters[1], 98304 * (frame + 1), {1, 2, 3}, 1, 7};
    random_state = random_state * 31 + 7;
    if (frame == FRAMES - 1) {
        ph_untrack_object(world, &monsters[BODIES - 1]);
    }
}

static void record_once(ph_world world)
{
    ph_ref bot = ph_obj(world, 1);
    ph_name(bot, "Bot", "Red");
    ph_provider_add(&(ph_provider_desc){.owner = bot, .gather = gather});
    ph_marker("Start");
    ph_span span = PH_SPAN_BEGIN(bot, "Assets", "Load", "Load %s", "level");
    PH_SPAN_END(span, PH_WARNING, "%d missing", 2);
    (void)PH_SPAN_BEGIN(ph_in(world), "Match", "Round", "Running");
    ph_event(bot, "Script", "Say", PH_ERROR, "%*.*f %c %llx %.2s %e", 8, 2, 1.5, '=', 255ULL, "abc", 1e300);
    ph_message(&(ph_message_desc){.channel = "Combat.Hit", .sender = bot, .tags = "a,b", .payload = "{\"a\": 1}"});
    ph_attach(&(ph_attachment_desc){.where = bot, .data = "save", .size = 4});
    ph_report report = ph_report_begin(bot, "Save", "Write", "Slot 1");
    ph_report_section_begin(report, "Actors");
    ph_report_entry(report, PH_WARNING, "%d skipped", 3);
    ph_report_meta(report, "Size", "%d", 12);
    ph_report_finish_without_file(report, PH_RESULT_SUCCESS);
    ph_report_batch(bot, "Save", "Auto", PH_INFO, "Saved");
    PH_LOG_OBJECT(bot, PH_CHANNEL_GAME, PH_WARNING, "Stuck at %f", 1.5);
    const ph_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    PH_DRAW(ph_in(world), ph_polygon(corners, 3), ph_static(1));
    PH_DRAW(bot, ph_textf(corners[1], "hp %d", 40), ph_lasting(10));
}

static void record_frame(ph_world world, int frame, float *positions)
{
    ph_stage stage = ph_stage_begin(world, "Move");
    positions[frame % BODIES] += frame == FRAMES - 1 ? NAN : 0.5F;
    PH_WROTE(ph_obj(world, 1), "health", 100 - frame);
    think(world, frame);
    ph_stage_end(stage);
    PH_DRAW(ph_obj(world, 1), ph_line(ph_xyz(0, 0, 0), ph_xyz(1, (float)frame, 0)));
    PH_DRAW(ph_in(world), ph_capsule(ph_xyz(0, 0, 0), ph_xyz(0, 0, 4), 2), ph_filled(1));
    PH_PLOT(world, "Speed", frame);
    ph_tick(world);
}

/* The scene is too short to count on a real sample. */
static void record_sample(void)
{
    uint64_t addresses[] = {(uintptr_t)record_sample, (uintptr_t)gather};
    packed_stack room;
    sample_head head = {.time_ns = 1, .thread = 7, .world_id = 1, .cpu_us = 10000};
    RECORD(&(record_head){.kind = RECORD_SAMPLE}, RECORD_VALUE(head), stack_pack(&room, addresses, 2));
    RECORD(&(record_head){.kind = RECORD_SAMPLING_NOTE}, record_string("A thread blocks the signal"));
}

/* These are what a crash and a script's error record. */
static void record_other_stacks(void)
{
    uint64_t address = (uintptr_t)think;
    uint32_t thread_and_serial[] = {7, 1};
    packed_stack room;
    RECORD(&(record_head){.kind = RECORD_FAULT}, RECORD_VALUE(thread_and_serial), stack_pack(&room, &address, 1));
    buffer text = {0};
    PH_LOG(PH_CHANNEL_GAME, PH_ERROR, "No route");
    stack_attach(stack_pack_text(&text, (source_line[]){{"plan", "bot.lua", 4}, {"", "main.lua", 9}}, 2));
    buffer_free(&text);
}

/* A real catch would need x86-64 and ptrace, which LeakSanitizer needs too. */
static void record_catch(ph_ref where)
{
    record_head head = {.where = where};
    catch_begin facts = {.id = 1, .format = VALUE_I32};
    head.kind = RECORD_CATCH_BEGIN;
    RECORD(&head, RECORD_VALUE(facts), record_string("x"));
    uint64_t address = (uintptr_t)think;
    packed_stack room;
    caught_write write = {.id = 1, .number = 1, .thread = 7, .new = {0, 0x80, 1}};
    head.kind = RECORD_CAUGHT_WRITE;
    RECORD(&head, RECORD_VALUE(write), stack_pack(&room, &address, 1));
    head.kind = RECORD_CATCH_MOVED;
    RECORD(&head, RECORD_VALUE(facts.id));
    catch_end end = {1, 1, CATCH_FAILED};
    head.kind = RECORD_CATCH_END;
    RECORD(&head, RECORD_VALUE(end), record_string("A debugger came"));
}

void fuzz_start(void)
{
    const ph_config config = {.dir = fuzz_path("sessions"),
                              .port = PH_PORT_NONE,
                              .when_full = PH_WAIT,
                              .no_log_file = true,
                              .no_crash_hook = true,
                              .sample_hz = PH_NEVER,
                              .hang_seconds = PH_NEVER};
    fuzz_require(ph_start(&config) == PH_OK, ph_last_error());
}

const char *fuzz_record_scene(int event_count, void (*before_stop)(void))
{
    fuzz_start();
    ph_world world = ph_world_open("server", PH_ROLE_SERVER);
    float positions[BODIES] = {0};
    ph_column column =
        ph_track(&(ph_column_desc){.world = world, .field = "x", .type = PH_F32, .base = positions, .count = BODIES});
    record_once(world);
    track_monsters(world);
    record_sample();
    record_other_stacks();
    record_catch(ph_obj(world, 10));
    for (int frame = 0; frame < FRAMES; frame++) {
        record_frame(world, frame, positions);
    }
    for (int i = 0; i < event_count; i++) {
        PH_EVENT(ph_in(world), "Crowd", "Step", (ph_severity)(i % 3), "%d", i);
    }
    ph_untrack(column);
    ph_forget(ph_obj(world, 1));
    ph_world_close(world);
    if (before_stop != NULL) {
        before_stop();
    }
    ph_stop();
    return ph_session_path();
}
