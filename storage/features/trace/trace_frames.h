/* Reads the skeleton of a world's write trace. Its terms are used throughout this folder:
 *
 * A "step" is the beginning or end of a stage, or a mark. A world's steps are numbered from 1, and each write is stored
 * with the number of the step that it follows. A "pass" is one run through a frame, and a frame that is rolled back has
 * several. A "group" is a run of overlapping stages, between two moments at which none is open. The world is then "at
 * rest", and its tracked columns are compared to find what changed. They are also compared where stages nest on
 * one thread.
 *
 * A row of trace_frames packs each step as its kind, the nanoseconds since the step before, and for a stage its cause.
 * An end also has how many steps ago its stage began. All are varints. */
#ifndef TRACE_TRACE_FRAMES_H
#define TRACE_TRACE_FRAMES_H

#include "storage/features/trace/series_reader.h"

enum {
    STEP_MARK, /* A pass begins here, or writes outside any stage do. */
    STEP_BEGIN,
    STEP_END,
    STEP_KIND = 3,         /* The mask for the three kinds above. The rest are flags. */
    STEP_AT_REST = 4,      /* It begins the first stage of a group, or ends a stage and leaves none open. */
    STEP_OTHER_THREAD = 8, /* It begins a stage on a different thread from the pass's first stage. */
    /* It begins or ends a stage within another on the same thread, and the columns were compared just before it. */
    STEP_NESTED = 16,
};

/* How a row of trace_frames ends. These numbers are stored in session files. */
typedef enum frame_ending {
    ENDING_NONE,      /* The pass has not ended yet, or the game died in it. */
    ENDING_CONTINUED, /* The pass goes on in the next row. */
    ENDING_TICK,
    ENDING_RENUMBERED, /* The game called ph_set_frame. */
    ENDING_WORLD,      /* The world ended. */
} frame_ending;

typedef struct trace_step {
    uint8_t kind;
    int64_t time_ns;
    int64_t cause;   /* The stage's id in trace_stages, or CAUSE_BETWEEN for a mark. */
    int64_t partner; /* The step at the other end of its stage, or 0 if that is not in the pass. */
} trace_step;

/* A row of trace_frames, or several consecutive rows of one pass. */
typedef struct trace_frame {
    int64_t first_step;
    int64_t last_step;
    int64_t pass_step; /* The first step of its pass, which is earlier than first_step in a continued row. */
    int64_t tick;
    int64_t frame;
    int64_t begin_ns;
    int64_t end_ns;
    int64_t ending; /* A frame_ending. */
    /* How many stages were open at its end. It is 0 if they all stood still while the columns were compared. */
    int64_t open_stages;
    uint64_t digest; /* A hash of the pass's steps and writes so far. Equal passes have equal digests. */
} trace_frame;

/* The unpacked steps of `frame`. It starts zeroed, and the caller frees `list`. */
typedef struct trace_steps {
    trace_frame frame;
    ARRAY_OF(trace_step) list; /* The steps from frame.first_step on. */
} trace_steps;

#define FRAME_COLUMNS "first_step, last_step, pass_step, tick, frame, begin_ns, end_ns, ending, open_stages, digest"
#define FRAME_SELECT "SELECT " FRAME_COLUMNS " FROM trace_frames "

/* Reads the next row of a FRAME_SELECT. Returns false at the end, and on failure, which includes a corrupt row. */
bool frame_next(trace_reader *reader, sqlite3_stmt *row, trace_frame *frame);
/* Does the same, and then resets the statement. */
bool frame_first(trace_reader *reader, sqlite3_stmt *row, trace_frame *frame);
/* Returns the world's first step that the file still has, or 1 if it has none. */
int64_t frames_first_step(trace_reader *reader);

/* Loads the pass that ends with the row `last`. Of a pass longer than `max_steps`, it loads about that many from the
 * end. */
bool steps_load_pass(trace_reader *reader, const trace_frame *last, int64_t max_steps, trace_steps *steps);
/* Returns a step, and loads its row into `steps` unless it is there already. Returns NULL if the file has no such
 * step. */
const trace_step *steps_find(trace_reader *reader, int64_t step, trace_steps *steps);
/* Returns the first step at or after a time, which may be one past the last. */
int64_t steps_first_at(trace_reader *reader, int64_t time_ns);

/* Returns an array of the gaps in the trace that touch these ticks, at most a hundred, each with its frames and its
 * reason. */
cJSON *gaps_between(trace_reader *reader, int64_t first_tick, int64_t last_tick);
/* Describes those gaps, as in "records were dropped in frames 3 to 5 and 9". */
void gaps_append_text(buffer *out, const cJSON *gaps);

#endif
