// Queries to start from.

/** @type {{ title: string, query: string }[]} */
export const SAMPLES = [
  {
    title: 'Latest problems',
    query: `SELECT time_ns, frame, world, source, severity, text, object, world_id
FROM events
WHERE severity != 'info'
ORDER BY seq DESC
LIMIT 100`,
  },
  {
    title: 'Busiest sources',
    query: `SELECT source, category, count(*) AS events, sum(severity = 'error') AS errors
FROM events
GROUP BY source, category
ORDER BY events DESC`,
  },
  {
    title: 'Where the time goes',
    query: `SELECT source, text, count(*) AS spans, round(sum(duration_ns) / 1e6, 3) AS total_ms,
       round(max(duration_ns) / 1e6, 3) AS longest_ms
FROM spans
WHERE end_ns IS NOT NULL
GROUP BY source, text
ORDER BY total_ms DESC`,
  },
  {
    title: 'Slowest frames',
    query: `SELECT world, frame, round(value, 2) AS ms, time_ns, world_id
FROM plots
WHERE name = 'Frame time'
ORDER BY value DESC
LIMIT 20`,
  },
  {
    title: 'Most repeated log lines',
    query: `SELECT count(*) AS times, channel, severity, text
FROM logs
GROUP BY channel, severity, text
ORDER BY times DESC
LIMIT 50`,
  },
  {
    title: 'Reports by type',
    query: `SELECT source, type, count(*) AS reports, sum(result = 'failure') AS failures,
       round(avg(duration_ns) / 1e6, 3) AS mean_ms
FROM reports
GROUP BY source, type`,
  },
  {
    title: 'The longest zones',
    query: `SELECT begin_ns, frame, thread, name, duration_ns, self_ns, text, world_id
FROM zones
WHERE duration_ns > 1000000
ORDER BY self_ns DESC
LIMIT 100`,
  },
  {
    title: 'Who writes each field',
    query: `SELECT field, stage, count(*) AS writes
FROM writes
GROUP BY field, stage`,
  },
  {
    title: 'Writes in the last 10 s',
    query: `SELECT field, stage, count(*) AS writes
FROM writes
WHERE time_ns > (SELECT end_ns FROM session) - 10000000000
GROUP BY field, stage`,
  },
];
