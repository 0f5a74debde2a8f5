// The drawing examples, and shapes after a kill.
import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { test } from 'node:test';
import { porthole, runProgram, scratchDir, startProgram, startViewer } from '../support/program.js';

/** Runs an example, which prints its session's path, and gives its output and a way to query that session. */
async function run(name, args = []) {
  const dir = scratchDir();
  const { code, stdout, stderr } = await runProgram(name, { args, dir });
  assert.equal(code, 0, stderr);
  const path = resolve(dir, stdout.split('\n').find((line) => line.endsWith('.db')));
  const sql = async (query) => JSON.parse((await porthole(['sql', path, query, '--json'])).stdout);
  return { stdout, sql };
}

test('the gallery has every kind of shape, and none is invalid', async () => {
  const { sql } = await run('shape_gallery', ['3']);
  const kinds = await sql('SELECT DISTINCT kind FROM shapes WHERE frame = 2 ORDER BY kind');
  assert.equal(kinds.map(({ kind }) => kind).join(' '),
    'arc arrow axes box capsule circle cone connection line plane point polygon screen_message sphere text vector');
  assert.deepEqual(await sql('SELECT * FROM invalid_shapes'), []);
});

test('the drawing example gets its draw list, and SQL has its hits', async () => {
  const { stdout, sql } = await run('drawing');
  // A box's 12 lines, an arrow and a capsule's 132.
  assert.match(stdout, /^x = 5\.9: 145 lines, \d+ triangles$/m);
  assert.deepEqual(await sql("SELECT x, z, lifetime_ns FROM shapes WHERE kind = 'point' AND frame = 30"),
    [{ x: 3, z: -4, lifetime_ns: 5e8 }]);
});

test('the custom shape expands into parts with its modifiers', async () => {
  const { sql } = await run('custom_shape');
  assert.deepEqual(await sql('SELECT group_concat(coalesce(text, kind)) AS parts FROM shapes WHERE lifetime_ns = 5e9'),
    [{ parts: 'arrow,1,arrow,2,arrow,3' }]);
});

test('the node tree example prints its weights', async () => {
  const { stdout } = await run('node_tree', ['once']);
  assert.match(stdout, /Look at.*40% the target/);
  assert.match(stdout, /Walk.*75% looping/);
});

test('after a kill, the last frame has its static and anchored shapes', async (t) => {
  const game = await startProgram('world_scene');
  await game.kill();
  const viewer = await startViewer([resolve(game.dir, game.sessionPath)]);
  t.after(() => viewer.stop());
  const { shapes } = await viewer.get('/shapes', { world: 'server', frame: 1 });
  assert.deepEqual(shapes.map(({ kind, position }) => [kind, position[1]]), [['box', 0], ['circle', 2], ['point', -3]]);
});
