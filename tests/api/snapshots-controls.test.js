// A provider's buttons and editable rows, over REST.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startProgram, startViewer } from '../support/program.js';

async function start(t, args = []) {
  const game = await startProgram('controls_game', { args });
  t.after(() => game.stop());
  const [server, client] = (await game.list('/snapshots')).map(({ id }) => id);
  const use = (key, value, provider = server) => game.request('POST', '/controls', { body: { provider, key, value } });
  // Stored state, so that this shows what the edit itself has recorded.
  const texts = async (provider = server) => {
    const [{ rows }] = await game.list('/snapshots', { provider, at: 'latest' });
    return Object.fromEntries(rows.filter(({ kind }) => kind !== 'button').map(({ name, text }) => [name, text]));
  };
  const edits = async () => (await game.list('/events', { source: 'Dashboard' }))
    .map(({ world, object_name, text }) => `${world} ${object_name}: ${text}`);
  return { game, client, use, texts, edits };
}

async function assertRefused(request, status, message) {
  const response = await request;
  assert.match(response.json.error.message, message);
  assert.equal(response.status, status);
}

test('each kind of row takes a value in its own world, and each change is an event', async (t) => {
  const { game, client, use, texts, edits } = await start(t);
  const before = await texts(client);
  const values = [['Health', 7], ['Speed', 0.7], ['Gold', '-1e300'], ['Flying', true], ['Title', '%s <ü>']];
  for (const [name, value] of values) assert.equal((await use(`Body/${name}`, value)).status, 200, name);
  assert.deepEqual(await texts(),
    { ...before, Health: '7', Speed: '0.7', Gold: '-1e+300', Flying: 'true', Title: '%s <ü>' });
  assert.deepEqual(await texts(client), before);
  await use('Body/Heal', undefined, client);
  assert.deepEqual([(await texts()).Health, (await texts(client)).Health], ['7', '100']);
  assert.deepEqual(await edits(), [
    'server Ada: Set Body/Health from 40 to 7',
    'server Ada: Set Body/Speed from 0.3 to 0.7',
    'server Ada: Set Body/Gold from 0 to -1e300',
    'server Ada: Set Body/Flying from false to true',
    'server Ada: Set Body/Title from Page to %s <ü>',
    'client Ada: Pressed Body/Heal',
  ]);
  for (const [world, health] of [['server', 7], ['client', 100]]) {
    const { writes } = await game.get('/writes', { world });
    assert.deepEqual(writes.map((it) => [it.stage, it.old, it.new]), [['(dashboard)', 40, health]]);
  }
});

test('a key means the same row after others have gone, and namesakes are told apart', async (t) => {
  const { game, use, texts } = await start(t);
  const [{ rows }] = await game.list('/snapshots');
  assert.deepEqual(rows.filter(({ kind }) => kind === 'button').map(({ control }) => control.key),
    ['Body/Heal', 'Bag/Sword/Use', 'Bag/Shield/Use', 'Bag/Rope/Use', 'Twin', 'Twin #2', 'Leave']);
  await game.ask('drop');
  await use('Bag/Shield/Use');
  await assertRefused(use('Bag/Sword/Use'), 404, /no button or editable row "Bag\/Sword\/Use" now/);
  await use('Twin #2');
  const { Shield, Rope, Presses } = await texts();
  assert.deepEqual({ Shield, Rope, Presses }, { Shield: '1', Rope: '0', Presses: '0 1' });
  assert.equal((await use('Leave')).status, 200);
  await assertRefused(use('Twin'), 409, /has removed this provider/);
});

test('what is refused names its cause, and changes nothing then or later', async (t) => {
  const { game, use, texts, edits } = await start(t);
  const before = await texts();
  await assertRefused(use('Body/Health', 101), 400, /Body\/Health must be from 0 to 100, not 101/);
  await assertRefused(use('Body/Health', 1.5), 400, /must be a whole number/);
  await assertRefused(use('Body/Speed', 0.71), 400, /from 0.1 to 0.7/);
  await assertRefused(use('Body/Gold', 'nan'), 400, /Body\/Gold must be/);
  await assertRefused(use('Body/Flying', 'maybe'), 400, /Body\/Flying must be/);
  await assertRefused(use('Body/Title', '12345678'), 400, /holds 8 bytes with its terminator, and this text needs 9/);
  await assertRefused(use('Body/Title'), 400, /needs a value/);
  await assertRefused(use('Body/Heal', 1), 400, /is a button/);
  await assertRefused(use('Body/Heal', undefined, 99), 404, /no such provider/);
  await game.ask('hang');
  await assertRefused(use('Body/Heal'), 503, /was cancelled/);
  await game.ask('go');
  await game.list('/snapshots');
  assert.deepEqual(await texts(), before);
  assert.deepEqual(await edits(), []);

  await game.stop();
  const viewer = await startViewer([game.sessionPath]);
  t.after(() => viewer.stop());
  await assertRefused(viewer.request('POST', '/controls', { body: { provider: 1, key: 'Twin' } }), 409, /running game/);
});

test('a read-only server refuses', async (t) => {
  const { use, texts } = await start(t, ['read-only']);
  await assertRefused(use('Body/Heal'), 403, /read-only/);
  assert.equal((await texts()).Health, '40');
});
