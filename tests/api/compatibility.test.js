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
    events: 12,
    spans: 14,
    logs: 1,
    plots: 198,
    reports: 2,
    snapshots: 54,
    notes: 1,
    shapes: 2527,
    writes: 3499,
  };
  for (const [table, count] of Object.entries(counts)) {
    assert.equal((await rowsOf(`SELECT * FROM ${table}`)).length, count, table);
  }
  assert.deepEqual(
    await rowsOf(
      "SELECT stage, object, field, old, new FROM writes WHERE frame = 685 AND world = 'server' AND field = 'health'",
    ),
    [{ stage: 'shots', object: '1', field: 'health', old: 15, new: 0 }],
  );

  const viewer = await startViewer([path]);
  t.after(() => viewer.stop());
  const [note] = await viewer.list('/notes');
  const event = await viewer.get(`/events/${note.seq}`);
  assert.equal(event.text, 'Combat.Damage.Shot from Red 8 to Blue 1, amount 17 [fatal]');
  assert.deepEqual([event.world, event.frame, event.object_name, event.payload.amount], ['server', 685, 'Red 8', 17]);
  assert.equal((await viewer.list('/events')).length, counts.events);
  assert.equal((await viewer.list('/logs'))[0].text, 'Eliminated by Red 8');
  assert.deepEqual(
    (await viewer.list('/reports')).map(({ title }) => title),
    ['Save slot 0', 'Verify slot 0'],
  );
  const [bot] = await viewer.list('/snapshots', { world: 'server', name: 'Red 5', at: event.time_ns });
  assert.ok(bot.rows.some(({ name }) => name === 'Health'));
  assert.ok((await viewer.get('/timeline')).lanes.some(({ source }) => source === 'Messages'));
});
