-- Zones, in packed blocks, with their totals and summaries. Porthole's own connections read them as the table `zones`.
-- A column of packed data holds either the bytes or, as an integer, their key in `zone_bytes`.

CREATE TABLE zone_names (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

CREATE TABLE zone_sites (
    id       INTEGER PRIMARY KEY,
    name_id  INTEGER NOT NULL,
    function TEXT NOT NULL,    -- empty if unknown
    site_id  INTEGER NOT NULL, -- its file and line in `sites`; 0 for none
    color    INTEGER NOT NULL, -- 0xRRGGBB; 0 for none
    UNIQUE (name_id, function, site_id, color)
);

-- A thread, or a track with given times.
CREATE TABLE zone_tracks (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL,
    thread_id  INTEGER,                    -- the system's; NULL for a track with given times
    key        INTEGER NOT NULL,           -- what the writer's caller knows it by
    lane       INTEGER NOT NULL DEFAULT 0, -- above 0 for given zones that partly overlap those of the lane before
    first_ns   INTEGER,                    -- of its first event; NULL while it has none
    last_ns    INTEGER NOT NULL DEFAULT 0, -- of its latest event
    ended_ns   INTEGER,
    max_depth  INTEGER NOT NULL DEFAULT 0, -- the most zones that were ever open at once
    depth      INTEGER NOT NULL DEFAULT 0, -- how many are open now
    open_zones BLOB NOT NULL DEFAULT x'',
    sealed     INTEGER NOT NULL DEFAULT 0  -- blocks from this position on are small ones, which will be joined
);
CREATE INDEX zone_tracks_by_end ON zone_tracks (ended_ns, key);
CREATE INDEX zone_tracks_by_thread ON zone_tracks (thread_id);

-- At level 0, a track's events after from_ns up to last_ns. A higher level has only bars, for 4^level such blocks.
CREATE TABLE zone_blocks (
    track_id    INTEGER NOT NULL,
    position    INTEGER NOT NULL,
    level       INTEGER NOT NULL,
    from_ns     INTEGER NOT NULL,
    last_ns     INTEGER NOT NULL,
    earliest_ns INTEGER NOT NULL, -- no zone that ends in it began before this
    event_count INTEGER NOT NULL,
    has_objects INTEGER NOT NULL, -- at level 0, whether one of its zones has an object
    shift       INTEGER,          -- its bars are for columns of 2^shift ns; NULL if it has none
    bars        BLOB,
    events      BLOB,
    PRIMARY KEY (track_id, position, level DESC)
) WITHOUT ROWID;
CREATE INDEX zone_blocks_by_time ON zone_blocks (track_id, last_ns, position) WHERE level = 0;

-- Packed data, in rows so small that they fill the pages. An id is the data's key times 65,536, plus the row's number.
CREATE TABLE zone_bytes (
    id   INTEGER PRIMARY KEY,
    data BLOB NOT NULL
);

-- About `count` zones of a track were lost between two times.
CREATE TABLE zone_gaps (
    id       INTEGER PRIMARY KEY,
    track_id INTEGER NOT NULL,
    from_ns  INTEGER NOT NULL,
    to_ns    INTEGER NOT NULL,
    count    INTEGER NOT NULL
);
CREATE INDEX zone_gaps_by_time ON zone_gaps (to_ns);

-- At level 0, the statistics of all tracks for a period of time. A higher level adds up 4^level periods.
CREATE TABLE zone_periods (
    position   INTEGER NOT NULL,
    level      INTEGER NOT NULL,
    from_ns    INTEGER NOT NULL,
    to_ns      INTEGER NOT NULL,
    path_count INTEGER NOT NULL,
    summary    BLOB NOT NULL,
    slices     BLOB, -- the totals between each two ticks; NULL while the blocks give them as quickly
    PRIMARY KEY (position, level DESC)
) WITHOUT ROWID;
CREATE INDEX zone_periods_by_time ON zone_periods (to_ns) WHERE level = 0;

-- Whether a world's figures per frame are in `zone_period_frames`. Those of the others are computed when asked for.
CREATE TABLE zone_worlds (
    world_id      INTEGER PRIMARY KEY,
    is_summarized INTEGER NOT NULL
);

-- Each name's times per frame, over the frames of a world that end in a period.
CREATE TABLE zone_period_frames (
    position INTEGER NOT NULL,
    level    INTEGER NOT NULL,
    world_id INTEGER NOT NULL,
    summary  BLOB NOT NULL,
    PRIMARY KEY (position, level, world_id)
) WITHOUT ROWID;

-- The slowest frames, whose single zones the size cap has spared.
CREATE TABLE zone_kept_frames (
    world_id INTEGER NOT NULL,
    tick     INTEGER NOT NULL,
    begin_ns INTEGER NOT NULL,
    end_ns   INTEGER NOT NULL,
    PRIMARY KEY (world_id, tick)
) WITHOUT ROWID;

-- The lengths of 512 * 4^level frames of a world, from first_tick on.
CREATE TABLE frame_summaries (
    world_id   INTEGER NOT NULL,
    first_tick INTEGER NOT NULL,
    level      INTEGER NOT NULL,
    summary    BLOB NOT NULL,
    PRIMARY KEY (world_id, first_tick, level DESC)
) WITHOUT ROWID;
