// Which worlds a URL stands for.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { preferredWorld, resolveWorlds, worldLabel } from '../../../web/lib/worlds.js';

const WORLDS = [
  [0, 'default', 'standalone', 'running'], [1, 'server', 'server', 'ended'], [2, 'server', 'server', 'running'],
  [3, 'client', 'client', 'running'], [9, 'bug', 'server', 'imported'],
].map(([id, name, role, state]) => ({ id, name, role, state }));
const ids = (choice, worlds = WORLDS) => resolveWorlds(choice, worlds).map((world) => world.id);

test('the running server is preferred, and the default world only as a last resort', () => {
  assert.equal(preferredWorld(WORLDS).id, 2);
  assert.equal(preferredWorld([WORLDS[0], WORLDS[3]]).id, 3);
  assert.equal(preferredWorld([]), undefined);
});

test('a choice keeps its order, takes names, and falls back where nothing matches', () => {
  assert.deepEqual(ids('3,1,3'), [3, 1]);
  assert.deepEqual(ids('server,0'), [2, 0]);
  assert.deepEqual(ids('all'), [2, 0, 3]);
  assert.deepEqual(ids('77,nonsense'), [2]);
  assert.deepEqual(ids('all', []), []);
});

test('with no choice, an imported file is shown with all of its worlds', () => {
  const traces = ['a', 'b', 'b'].map((file, id) => ({ id, file, role: 'standalone', state: 'imported' }));
  assert.deepEqual(ids(null, traces), [1, 2]);
});

test('runs of one name are numbered', () => {
  assert.deepEqual(WORLDS.slice(1, 4).map((world) => worldLabel(world, WORLDS)), ['server #1', 'server #2', 'client']);
});
