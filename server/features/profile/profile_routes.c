/* Routes for the profile: frames, flame charts, statistics, and why a frame or a run was slow. */
#include "server/features/stacks/samples_routes.h"
#include "storage/features/profile/frame_lengths.h"
#include "storage/features/profile/profile_queries.h"

/* Each run is asked for its statistics as any client would, so either may be a file, the game or another process. */
static cJSON *statistics_of(api_call *call, const char *side)
{
    cJSON *arguments = profile_comparison_arguments();
    if (json_get(call->arguments, side) != NULL) {
        json_add(arguments, "world", cJSON_Duplicate(json_get(call->arguments, side), false));
    }
    cJSON *statistics = api_ask(call->api, "GET", "/profile/statistics", arguments, call->why);
    cJSON_Delete(arguments);
    return statistics;
}

static cJSON *compare(api_call *call)
{
    const cJSON *given = json_get(call->arguments, "percent");
    double percent = given != NULL ? given->valuedouble : PROFILE_DEFAULT_PERCENT;
    if (percent < 0) {
        fail_with(call->why, FAILURE_INVALID, "percent must be 0 or more");
        return NULL;
    }
    cJSON *base = statistics_of(call, "base");
    cJSON *run = base != NULL ? statistics_of(call, "world") : NULL;
    cJSON *answer = run != NULL ? profile_compare(base, run, percent, call->why) : NULL;
    cJSON_Delete(base);
    cJSON_Delete(run);
    return answer;
}

#define UNKNOWNS_FIELD \
    FIELD("unknowns", LIST_OF(&text_type), .help = "What this answer cannot know, as sentences to show with it")

/* clang-format off */
static const answer_type frame_type = RECORD_TYPE("ProfileFrame",
    FIELD("frame", &int_type),
    FIELD("tick", &int_type),
    FIELD("begin_ns", &moment_type),
    FIELD("end_ns", &moment_type),
    FIELD("duration_ns", &int_type));

static const answer_type frame_summary_type = RECORD_TYPE("FrameSummary",
    FIELD("count", &int_type),
    FIELD("median_ns", &int_type, MAY_BE_NULL),
    FIELD("p99_ns", &int_type, MAY_BE_NULL),
    FIELD("max_ns", &int_type, MAY_BE_NULL),
    FIELD("worst", LIST_OF(&frame_type), .help = "The longest first"));

static const answer_type frame_bucket_type = RECORD_TYPE("FrameBucket",
    FIELD("begin_ns", &moment_type, .help = "Of its first frame"),
    FIELD("end_ns", &moment_type, .help = "Of its last frame"),
    FIELD("count", &int_type),
    FIELD("mean_ns", &int_type),
    FIELD("longest", &frame_type));

static const answer_type strip_type = RECORD_TYPE("FrameStrip",
    FIELD("world_id", &id_type),
    FIELDS_OF(&frame_summary_type),
    FIELD("over_budget", &int_type, MAY_BE_NULL, .help = "How many took longer than `budget_ns`"),
    FIELD("buckets", LIST_OF(&frame_bucket_type), .help = "In time order. Each is one frame where all frames fit"),
    UNKNOWNS_FIELD);

static const answer_type thread_type = RECORD_TYPE("ProfileThread",
    FIELD("id", &id_type),
    FIELD("name", &text_type),
    FIELD("is_track", &bool_type, .help = "The game gave its times, as for a GPU"),
    FIELD("levels", &int_type, .help = "How many rows its flame chart has"));

static const answer_type threads_type = RECORD_TYPE("ProfileThreads",
    FIELD("begin_ns", &moment_type, MAY_BE_NULL, .help = "Of the first zone. Null where there are none"),
    FIELD("end_ns", &moment_type, MAY_BE_NULL),
    FIELD("threads", LIST_OF(&thread_type), .help = "The one that ticks first, and those with no name last"),
    UNKNOWNS_FIELD);

static const answer_type gap_type = RECORD_TYPE("ProfileGap",
    FIELD("kind", CHOICE_OF(CHOICE_NAMES("dropped", "cut"))),
    FIELD("thread_id", &id_type, MAY_BE_NULL, .help = "Null for all threads"),
    FIELD("begin_ns", &moment_type),
    FIELD("end_ns", &moment_type));

static const answer_type flame_thread_type = RECORD_TYPE("FlameThread",
    FIELDS_OF(&thread_type),
    FIELD("bars", LIST_OF(&int_type),
          .help = "Six numbers for each: depth, begin minus `from_ns`, duration, index in `names`, "
                  "how many zones it stands for, and 1 if it is open or 2 if it was cut short"));

static const answer_type flame_type = RECORD_TYPE("Flame",
    FIELD("from_ns", &moment_type),
    FIELD("to_ns", &moment_type),
    FIELD("resolution_ns", &int_type, .help = "Neighbours that are shorter than this may share a bar"),
    FIELD("names", LIST_OF(RECORD_OF(
        FIELD("name", &text_type),
        FIELD("color", &int_type, MAY_BE_NULL, .help = "0xRRGGBB")))),
    FIELD("threads", LIST_OF(&flame_thread_type), .help = "Those with something in the range"),
    FIELD("gaps", LIST_OF(&gap_type), .help = "Where zones are missing"),
    UNKNOWNS_FIELD);

static const answer_type instance_type = RECORD_TYPE("ZoneInstance",
    FIELD("name", &text_type),
    FIELD("thread", &text_type),
    FIELD("thread_id", &id_type),
    FIELD("depth", &int_type),
    FIELD("begin_ns", &moment_type),
    FIELD("end_ns", &moment_type),
    FIELD("duration_ns", &int_type),
    FIELD("self_ns", &int_type),
    FIELD("is_open", &bool_type, .help = "It has not ended, so `end_ns` is as far as the recording goes"),
    FIELD("is_cut_short", &bool_type, .help = "Its end was dropped or never came"),
    FIELD("frame", &int_type, MAY_BE_NULL, .help = "In which it began"),
    FIELD("tick", &int_type, MAY_BE_NULL),
    FIELD("text", &text_type, MAY_BE_NULL),
    FIELD("number", &double_type, MAY_BE_NULL),
    FIELD("color", &int_type, MAY_BE_NULL),
    FIELDS_OF(&optional_place_type),
    FIELDS_OF(&site_type));

static const answer_type details_type = RECORD_TYPE("ZoneDetails",
    FIELDS_OF(&instance_type),
    FIELD("parents", LIST_OF(&instance_type), .help = "The zones around it, outermost first"),
    UNKNOWNS_FIELD);

static const answer_type list_type = RECORD_TYPE(NULL,
    ROWS_OF("zones", &instance_type),
    UNKNOWNS_FIELD);

static const answer_type search_type = RECORD_TYPE("ZoneSearch",
    FIELD("zones", LIST_OF(&instance_type)),
    FIELD("has_more", &bool_type),
    FIELD("continue_ns", &moment_type, MAY_BE_NULL,
          .help = "In time order, give it as `from` for more, or as `to` when going backwards"),
    UNKNOWNS_FIELD);

static const answer_type per_frame_type = RECORD_TYPE("PerFrame",
    FIELD("count", &int_type),
    FIELD("median_ns", &int_type),
    FIELD("p99_ns", &int_type),
    FIELD("max_ns", &int_type),
    FIELD("low_ns", &int_type, .help = "With `high_ns`, the median's 99% confidence interval"),
    FIELD("high_ns", &int_type),
    FIELD("p10_ns", &int_type),
    FIELD("p10_low_ns", &int_type),
    FIELD("p10_high_ns", &int_type));

static const answer_type zone_row_type = RECORD_TYPE("ZoneStatistics",
    FIELD("name", &text_type),
    FIELD("count", &int_type),
    FIELD("self_ns", &int_type),
    FIELD("total_ns", &int_type, .help = "A zone inside one of the same name is not counted again"),
    FIELD("longest_ns", &int_type, MAY_BE_NULL, .help = "Of the instances that have ended"),
    FIELDS_OF(&site_type),
    FIELD("parent", &text_type, MAY_BE_NULL, .help = "The zone in which it spends most of its time"),
    FIELD("is_ticking_thread", &bool_type, MAY_BE_ABSENT, .help = "Whether its slowest instance was on that thread"),
    FIELD("frames", &int_type, .help = "In how many of the `frames_read` it ran"),
    FIELD("self_per_frame", &per_frame_type, MAY_BE_NULL, .help = "Over the frames in which it ran"),
    FIELD("total_per_frame", &per_frame_type, MAY_BE_NULL));

static const answer_type range_type = RECORD_TYPE(NULL,
    FIELD("world", &text_type),
    FIELD("world_id", &id_type),
    FIELD("from_ns", &moment_type),
    FIELD("to_ns", &moment_type));

static const answer_type extent_type = RECORD_TYPE(NULL,
    FIELDS_OF(&range_type),
    FIELD("frame", &frame_type, MAY_BE_NULL, .help = "Where one frame was asked for"));

static const answer_type statistics_type = RECORD_TYPE("ProfileStatistics",
    FIELDS_OF(&extent_type),
    FIELD("frames", &frame_summary_type),
    FIELD("frames_read", &int_type, .help = "How many frames the figures per frame come from"),
    FIELD("frame_time", &per_frame_type, MAY_BE_NULL),
    FIELD("zones", LIST_OF(&zone_row_type), .help = "Most self time first"),
    FIELD("zones_omitted", &int_type),
    FIELD("preempted_percent", &int_type, MAY_BE_NULL, MAY_BE_ABSENT,
          .help = "In about how many of a hundred frames the ticking thread lost much time to preemption"),
    FIELD("dropped", &int_type, .help = "About how many zones were dropped while recording"),
    FIELDS_OF(&sampled_functions_type),
    UNKNOWNS_FIELD);

static const answer_type node_type = RECORD_TYPE("CallNode",
    FIELD("depth", &int_type),
    FIELD("name", &text_type),
    FIELD("count", &int_type),
    FIELD("self_ns", &int_type),
    FIELD("total_ns", &int_type),
    FIELDS_OF(&site_type));

static const answer_type tree_type = RECORD_TYPE("CallTree",
    FIELDS_OF(&extent_type),
    FIELD("nodes", LIST_OF(&node_type),
          .help = "Each is followed by its children, the costliest first. Bottom up, those are its callers, with "
                  "the part of the root's count and times that came through them"),
    FIELD("nodes_omitted", &int_type, .help = "The cheapest are left out"),
    UNKNOWNS_FIELD);

static const answer_type histogram_type = RECORD_TYPE("ZoneHistogram",
    FIELDS_OF(&extent_type),
    FIELD("name", &text_type),
    FIELD("count", &int_type),
    FIELD("buckets", LIST_OF(RECORD_OF(
        FIELD("low_ns", &int_type),
        FIELD("high_ns", &int_type, .help = "The first duration to leave out"),
        FIELD("count", &int_type))), .help = "Of its instances' durations, on a log scale. Empty ones are left out"),
    FIELD("slowest", &instance_type, MAY_BE_NULL),
    FIELD("sites", LIST_OF(&site_type)),
    UNKNOWNS_FIELD);

static const answer_type growth_type = RECORD_TYPE("ZoneGrowth",
    FIELD("name", &text_type),
    FIELD("thread", &text_type, MAY_BE_NULL, .help = "That of `slowest`"),
    FIELD("thread_id", &id_type, MAY_BE_NULL),
    FIELD("is_ticking_thread", &bool_type, .help = "Other threads delay a frame only if it waits for them"),
    FIELD("path", LIST_OF(&text_type), .help = "The zones around it, outermost first"),
    FIELD("self_ns", &int_type),
    FIELD("typical_self_ns", &int_type),
    FIELD("growth_ns", &int_type),
    FIELD("count", &int_type),
    FIELD("typical_count", &int_type),
    FIELDS_OF(&site_type),
    FIELD("slowest", &instance_type, MAY_BE_NULL, .help = "Its longest instance in this frame"));

static const answer_type slow_frame_type = RECORD_TYPE("SlowFrame",
    FIELDS_OF(&range_type),
    FIELD("frame", &frame_type),
    FIELD("typical_ns", &int_type, .help = "The median frame of the run"),
    FIELD("typical_frames", &int_type),
    FIELD("cause", CHOICE_OF(slow_cause_names)),
    FIELD("summary", LIST_OF(&text_type), .help = "The answer in sentences"),
    FIELD("cpu_ns", &int_type, MAY_BE_NULL, .help = "How long the ticking thread was on a processor"),
    FIELD("typical_cpu_ns", &int_type, MAY_BE_NULL),
    FIELD("outside_ns", &int_type, MAY_BE_NULL, .help = "The ticking thread's time in no zone"),
    FIELD("typical_outside_ns", &int_type, MAY_BE_NULL),
    FIELD("grew", LIST_OF(&growth_type), .help = "The ticking thread's zones first, by their growth in self time"),
    FIELDS_OF(&sampled_functions_type),
    UNKNOWNS_FIELD);

static const answer_type change_type = RECORD_TYPE("ZoneChange",
    FIELD("name", &text_type),
    FIELD("verdict", CHOICE_OF(zone_verdict_names)),
    FIELD("base_ns", &int_type, .help = "The self time per frame, at the `percentile`. 0 where it did not run"),
    FIELD("ns", &int_type),
    FIELD("percent", &number_type, MAY_BE_NULL),
    FIELD("noise_ns", &int_type, .help = "A difference up to this is not told from chance"),
    FIELD("base_frames", &int_type, .help = "In how many frames it ran"),
    FIELD("frames", &int_type),
    FIELDS_OF(&site_type));

static const answer_type comparison_type = RECORD_TYPE("ProfileComparison",
    FIELD("percent", &number_type),
    FIELD("percentile", &int_type, .help = "What is compared: 50, or 10 where a run was often preempted"),
    FIELD("base_frames", &frame_summary_type),
    FIELD("frames", &frame_summary_type),
    FIELD("compared", &int_type, .help = "How many rows could be judged. With 0, an empty `slower` means nothing"),
    FIELD("slower", LIST_OF(&change_type), .help = "What grew by more than `percent` and the noise, most first"),
    FIELD("zones", LIST_OF(&change_type), .help = "All of them, by growth"),
    UNKNOWNS_FIELD);
/* clang-format on */

#define THREADS_PARAM PARAM_ROW("thread", IDS, "Only these threads, by their ids in /profile/threads")
/* One frame, or else a range, which is the whole run by default. */
#define EXTENT_PARAMS FRAME_PARAMS, RANGE_PARAMS, PARAM_ROW("thread", ID, "Only this thread, with no figures per frame")

static const route routes[] = {
    {"GET", "/profile/frames", "A world's frame times in buckets, with the median and the worst",
     PARAMS(WORLD_PARAM, RANGE_PARAMS,
            PARAM_ROW("buckets", INT, "About how many to give at most. 500", .min = 0, .max = 4096),
            PARAM_ROW("worst", INT, "How many of the longest frames to list. 10", .min = 0, .max = FRAME_LENGTHS_WORST),
            PARAM_ROW("budget_ns", INT, "Count the frames that took longer", .min = 1, .max = QUERY_MAX_TIME_NS)),
     SCOPE_ONE_FILE, .answer = &strip_type, .query = query_frame_strip},
    {"GET", "/profile/threads", "The threads and tracks that have zones", PARAMS(FILE_PARAM), SCOPE_ONE_FILE,
     .answer = &threads_type, .query = query_profile_threads},
    {"GET", "/profile/flame", "The bars of a flame chart, by thread",
     PARAMS(FILE_PARAM, RANGE_PARAMS, THREADS_PARAM,
            PARAM_ROW("pixels", INT, "The chart's width. 1000", .min = 1, .max = 8192)),
     SCOPE_ONE_FILE, .answer = &flame_type, .query = query_flame},
    {"GET", "/profile/zone", "One instance of a zone, with its text, number, object and call site",
     PARAMS(PARAM_ROW("thread", ID, "Its thread's id", .is_required = true),
            PARAM_ROW("at", TIME, "Any time in it", .is_required = true),
            PARAM_ROW("depth", INT, "0 is the outermost. The innermost by default", .min = 0, .max = INT32_MAX),
            WORLD_PARAM),
     SCOPE_ONE_FILE, .answer = &details_type, .query = query_zone},
    {"GET", "/profile/zones", "Every zone that overlaps a range, thread by thread, in the order of their ends",
     PARAMS(WORLDS_PARAM, RANGE_PARAMS, THREADS_PARAM,
            PARAM_ROW("hide_spans", BOOL, "Not those that an import made of the timeline's spans"), LIMIT_PARAM,
            AFTER_PARAM),
     SCOPE_IN_TURN, .answer = &list_type, .query = query_zone_list},
    {"GET", "/profile/search", "Instances of zones, the longest first or in time order",
     PARAMS(EXTENT_PARAMS, PARAM_ROW("q", TEXT, "Part of the zone's name or text"),
            PARAM_ROW("name", TEXT, "The zone's whole name"), PARAM_ROW("object", OBJECT, "Only this object's"),
            PARAM_ROW("min_ns", INT, "The least duration", .min = 0, .max = QUERY_MAX_TIME_NS),
            PARAM_ROW("sort", CHOICE, "longest by default", .choices = zone_sort_names), LIMIT_PARAM),
     SCOPE_ONE_FILE, .answer = &search_type, .query = query_zone_search},
    {"GET", "/profile/statistics", "Count, self and total time of each zone, in a frame, a range or the run",
     PARAMS(EXTENT_PARAMS, PARAM_ROW("q", TEXT, "Part of the zone's name"),
            PARAM_ROW("preemption", BOOL, "Also `preempted_percent` and `is_ticking_thread`"), LIMIT_PARAM),
     SCOPE_ONE_FILE, .answer = &statistics_type, .query = query_profile_statistics},
    {"GET", "/profile/tree", "The same as a call tree",
     PARAMS(EXTENT_PARAMS, PARAM_ROW("direction", CHOICE, "top_down by default", .choices = tree_direction_names),
            LIMIT_PARAM),
     SCOPE_ONE_FILE, .answer = &tree_type, .query = query_call_tree},
    {"GET", "/profile/histogram", "How long one zone's instances took, and the slowest",
     PARAMS(PARAM_ROW("name", TEXT, "The zone's name", .is_required = true), EXTENT_PARAMS), SCOPE_ONE_FILE,
     .answer = &histogram_type, .query = query_zone_histogram},
    {"GET", "/profile/slow-frame", "Why a frame was slow. Without a frame, the longest", PARAMS(FRAME_PARAMS),
     SCOPE_ONE_FILE, .answer = &slow_frame_type, .query = query_slow_frame},
    {"GET", "/profile/compare", "Two runs zone by zone, by the median self time per frame",
     PARAMS(PARAM_ROW("base", WORLD, "The world to compare with, which may be in another file", .is_required = true),
            WORLD_PARAM, PARAM_ROW("percent", NUMBER, "The least growth that counts as slower. 5")),
     SCOPE_SERVER, .answer = &comparison_type, .handle = compare},
    {0},
};

const feature_routes profile_routes = {
    .tables = ROUTE_TABLES(routes),
    .recording_switch = PH_SWITCH_PROFILE,
    .switch_help = "Zones",
};
