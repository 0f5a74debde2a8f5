-- Samples: where each thread was, many times in each second that it ran.

CREATE TABLE sample_points (
    time_ns     INTEGER NOT NULL,
    thread_id   INTEGER NOT NULL, -- the system's
    world_id    INTEGER,          -- the world that the thread ticked last, if it ticks
    stack_id    INTEGER NOT NULL,
    cpu_us      INTEGER NOT NULL, -- how much of the thread's running time the sample stands for
    lost_before INTEGER NOT NULL, -- how many samples, of any thread, found no room since the last one
    PRIMARY KEY (time_ns, thread_id)
) WITHOUT ROWID;

-- Why samples are missing from some time on.
CREATE TABLE sample_notes (
    id      INTEGER PRIMARY KEY,
    time_ns INTEGER NOT NULL,
    text    TEXT NOT NULL
);

-- Each sample with its innermost function. A thread that does not tick gets the frames of the first world that does.
CREATE VIEW samples AS
SELECT s.time_ns,
       (SELECT frame FROM (SELECT frame, begin_ns FROM frames WHERE end_ns > s.time_ns AND world_id = coalesce(s.world_id,
            (SELECT id FROM worlds w WHERE begin_ns <= s.time_ns AND coalesce(end_ns > s.time_ns, 1)
             AND EXISTS (SELECT 1 FROM frames WHERE world_id = w.id) ORDER BY id LIMIT 1))
        ORDER BY end_ns LIMIT 1) WHERE begin_ns <= s.time_ns) AS frame,
       coalesce((SELECT nullif(name, '') FROM zone_tracks WHERE thread_id = s.thread_id
                 AND coalesce(ended_ns >= s.time_ns, 1) ORDER BY id LIMIT 1), 'Thread ' || s.thread_id) AS thread,
       s.thread_id, s.cpu_us * 1000 AS cpu_ns, nullif(f.name, '') AS function, nullif(f.file, '') AS file, l.line,
       m.name AS module, s.stack_id
FROM sample_points s
LEFT JOIN stack_nodes n ON n.id = s.stack_id
LEFT JOIN stack_places p ON p.id = n.place_id
LEFT JOIN stack_modules m ON m.id = p.module_id
LEFT JOIN stack_lines l ON l.place_id = p.id AND l.depth = 0
LEFT JOIN stack_functions f ON f.id = l.function_id;

-- Every frame of each stack that was sampled. Depth 0 is the innermost call.
CREATE VIEW sample_frames AS
WITH RECURSIVE sampled_nodes AS (
    SELECT DISTINCT stack_id, 0 AS depth, stack_id AS node_id FROM sample_points
    UNION ALL SELECT w.stack_id, w.depth + 1, n.caller_id
    FROM sampled_nodes w JOIN stack_nodes n ON n.id = w.node_id WHERE n.caller_id BETWEEN 1 AND n.id - 1
)
SELECT w.stack_id, w.depth, coalesce(l.depth, 0) AS inline_depth, nullif(f.name, '') AS function,
       nullif(f.file, '') AS file, l.line, m.name AS module
FROM sampled_nodes w
JOIN stack_nodes n ON n.id = w.node_id
JOIN stack_places p ON p.id = n.place_id
LEFT JOIN stack_modules m ON m.id = p.module_id
LEFT JOIN stack_lines l ON l.place_id = p.id
LEFT JOIN stack_functions f ON f.id = l.function_id;
