// A session of each released format, recorded by arena and never written again, opens whole.
import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT, porthole, scratchDir, startViewer } from '../support/program.js';

test('format 1', async (t) => {
  const path = join(scratchDir(), 'session.db');
  copyFileSync(join(ROOT, 'tests/fixtures/format-1.db'), path);
  const rowsOf = async (query) => JSON.parse((await porthole(['sql', path, query, '--json'])).stdout);
  const counts = {
    events: 7,
    spans: 14,
    logs: 1,
    plots: 228,
    reports: 2,
    snapshots: 106,
    notes: 1,
    shapes: 2430,
    writes: 3053,
  };
  for (const [table, count] of Object.entries(counts)) {
    assert.equal((await rowsOf(`SELECT * FROM ${table}`)).length, count, table);
  }
  assert.deepEqual(
    await rowsOf(
      "SELECT stage, object, field, old, new FROM writes WHERE frame = 639 AND world = 'server' AND field = 'health'",
    ),
    [
      { stage: 'shots', object: '1', field: 'health', old: 66, new: 91 },
      { stage: 'shots', object: '5', field: 'health', old: 15, new: 0 },
    ],
  );

  const viewer = await startViewer([path]);
  t.after(() => viewer.stop());
  const [note] = await viewer.list('/notes');
  const event = await viewer.get(`/events/${note.seq}`);
  assert.equal(event.text, 'Combat.Damage.Shot from Blue 1 to Red 5, amount 17 [fatal]');
  assert.deepEqual([event.world, event.frame, event.object_name, event.payload.amount], ['server', 639, 'Blue 1', 17]);
  assert.equal((await viewer.list('/events')).length, counts.events);
  assert.equal((await viewer.list('/logs'))[0].text, 'Eliminated by Blue 1');
  assert.deepEqual(
    (await viewer.list('/reports')).map(({ title }) => title),
    ['Save slot 0', 'Verify slot 0'],
  );
  const [bot] = await viewer.list('/snapshots', { world: 'server', name: 'Red 5', at: event.time_ns });
  assert.ok(bot.rows.some(({ name }) => name === 'Health'));
  assert.ok((await viewer.get('/timeline')).lanes.some(({ source }) => source === 'Messages'));
});
