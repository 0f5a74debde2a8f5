// The REST API as curl sees it: a running game, a hung one, and requests that are wrong.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { startProgram, waitUntil } from '../support/program.js';

let game;
before(async () => (game = await startProgram('scripted_game')));
after(() => game.stop());

test('a wrong parameter gets a 4xx that names it', async () => {
  const cases = [
    ['/events?limit=0', 400, /`limit`.*1 to 10000/],
    ['/events?limit=1e3', 400, /`limit`.*whole number/],
    ['/events?limit=1&limit=2', 400, /`limit` is given twice/],
    ['/events?severity=info,fatal', 400, /`severity`.*info, warning or error.*"fatal"/],
    ['/events?object=18446744073709551616', 400, /`object`/],
    ['/events?object=-1', 400, /`object`/],
    ['/events?from=9&to=1', 400, /`from` is later than `to`/],
    ['/events?from=99999999999999999999', 400, /`from`/],
    ['/events?after=nonsense', 400, /`after`.*cursor/],
    ['/events?sourse=A', 400, /no parameter `sourse`.*source/],
    ['/events?q=100%', 400, /bad escape/],
    ['/events?q=%00', 400, /bad escape/],
    ['/events?world=moon', 404, /no world "moon".*server/],
    ['/events/abc', 400, /`seq`/],
    ['/events/999999', 404, /seq/],
    ['/reports/4503599627370496', 404, /id/],
    ['/reports/compare?a=1', 400, /`b` is missing/],
    ['/timeline?buckets=100000', 400, /`buckets`/],
    ['/snapshots?at=soon', 400, /`at`.*latest/],
    ['/markers', 405, /takes POST/],
    ['/nowhere', 404, /no route/],
  ];
  for (const [route, status, cause] of cases) {
    const answer = await game.request('GET', route);
    assert.equal(answer.status, status, route);
    assert.match(answer.json.error.message, cause);
  }
});

test('a wrong body gets a 400 that names the cause, and changes nothing', async () => {
  const cases = [
    ['{"text": "a"', /not valid JSON/],
    ['{"text": "a"} junk', /not valid JSON/],
    ['['.repeat(100000), /nested more than 1000 deep/],
    ['["a"]', /must be a JSON object/],
    ['{}', /`text` is missing/],
    ['{"text": {}}', /`text` must be a string/],
    ['{"text": "a", "txet": 1}', /no parameter `txet`/],
  ];
  for (const [body, cause] of cases) {
    const answer = await game.request('POST', '/markers', { body });
    assert.equal(answer.status, 400, body);
    assert.match(answer.json.error.message, cause);
  }
  assert.deepEqual(await game.list('/events', { kind: 'marker' }), []);
  await game.post('/markers', '\uFEFF{\r\n  "text": "from a file"\r\n}\r\n');
  assert.equal((await game.list('/events', { kind: 'marker' }))[0].text, 'from a file');
});

test('deep nesting that is within the limits takes nothing down', async () => {
  const deep = (open, middle, close, depth) => open.repeat(depth) + middle + close.repeat(depth);
  assert.equal((await game.request('POST', '/markers', { body: `{"text": ${deep('[', '', ']', 990)}}` })).status, 400);
  const { rows } = await game.post('/sql', { query: `SELECT ${deep('', '1', '+1', 240)} AS sum` });
  assert.deepEqual(rows, [{ sum: 241 }]);
});

test('no value of any parameter of any GET route is a server error', async () => {
  const { paths } = await game.get('/openapi.json');
  const values = [
    '',
    '0',
    '-1',
    '9007199254740992',
    '-576460752303423488',
    'NaN',
    '\'"%\\',
    ',,',
    '0_9007199254740992',
  ];
  let requests = 0;
  for (const [path, { get }] of Object.entries(paths)) {
    for (const parameter of get?.parameters ?? []) {
      for (const value of path === '/session.db' ? [] : values) {
        const route = path.replace(/{.*}/, parameter.in === 'path' ? encodeURIComponent(value || 'x') : '1');
        const query = parameter.in === 'query' ? { [parameter.name]: value } : {};
        const { status, text } = await game.request('GET', route, { query });
        assert.ok(status < 500 || status === 503, `${route} with ${parameter.name}=${value}: ${text}`);
        requests++;
      }
    }
  }
  assert.ok(requests > 500);
});

test('openapi.json describes the routes and their parameters', async () => {
  const { openapi, paths } = await game.get('/openapi.json');
  assert.equal(openapi, '3.1.0');
  for (const path of [
    '/status',
    '/worlds',
    '/events',
    '/timeline',
    '/snapshots',
    '/reports/{id}',
    '/session.db',
    '/live',
  ]) {
    assert.ok(paths[path].get.summary, path);
  }
  const severity = paths['/events'].get.parameters.find(({ name }) => name === 'severity');
  assert.deepEqual(severity.schema.items.enum, ['info', 'warning', 'error']);
  assert.deepEqual(paths['/markers'].post.requestBody.content['application/json'].schema.required, ['text']);
});

test('awkward names filter and search as plain text', async () => {
  const names = ['<img src=x onerror=alert(1)>', 'a"b\\c', "'; DROP TABLE events;--", '100%', '日本語', 'a,b', '_', ''];
  for (const name of names) await game.ask(`text ${name}`);
  await game.ask('flush');
  for (const name of names) {
    const texts = async (query) =>
      (await game.list('/events', { severity: 'warning', ...query })).map((event) => event.text);
    assert.deepEqual(await texts({ source: name, category: name }), [name]);
    assert.deepEqual(
      await texts({ hide_source: name }),
      names.filter((other) => other !== name),
    );
    assert.deepEqual(
      (await game.list('/reports', { source: name })).map((report) => report.title),
      [name],
    );
    assert.deepEqual(
      (await game.list('/report-files', { source: name })).map((report) => report.title),
      [name],
    );
    if (name !== '') assert.deepEqual(await texts({ q: name }), [name]);
  }
});

test('pages follow each other without a gap or a repeat, both ways', async () => {
  await game.ask('burst 2500');
  await game.ask('flush');
  const numbers = async (order) =>
    (await game.list('/events', { source: 'Burst', limit: 700, order })).map(({ text }) => parseInt(text));
  const expected = Array.from({ length: 2500 }, (_, i) => i);
  assert.deepEqual(await numbers('asc'), expected);
  assert.deepEqual(await numbers('desc'), expected.reverse());
});

test('with the game asleep, history answers and a live snapshot says that it is not ticking', async () => {
  await waitUntil(async () => (await game.request('GET', '/snapshots')).status === 200, 'a snapshot');
  await game.ask('hang');
  await game.ask('text while hung');
  const live = await game.request('GET', '/snapshots');
  assert.equal(live.status, 503);
  assert.equal(live.json.error.code, 'not_ticking');
  assert.equal((await game.get('/worlds')).worlds[0].ticking, false);
  assert.equal((await game.list('/events', { q: 'while hung' })).length, 1);
  assert.equal((await game.list('/snapshots', { at: 'latest' }))[0].rows[0].value, 0.5);
  assert.equal((await game.request('GET', '/session.db')).bytes.toString('latin1', 0, 15), 'SQLite format 3');
  await game.ask('hang no');
  await waitUntil(async () => (await game.request('GET', '/snapshots')).status === 200, 'the game to answer again');
});

test('writes come newest first as the reverse of oldest first, whatever the filter and page size', async (t) => {
  const scene = await startProgram('trace_scene');
  t.after(() => scene.stop());
  await scene.ask('frames 30');
  await waitUntil(async () => (await scene.get('/frame', { world: 'client' })).frame?.frame === 29, 'the frames');
  const middle = (await scene.list('/writes'))[100].time_ns;
  for (const filter of [{}, { object: '2', field: 'position' }, { stage: 'movement' }, { frame: 12 }, { to: middle }]) {
    const oldestFirst = await scene.list('/writes', filter);
    assert.ok(oldestFirst.length > 1, JSON.stringify(filter));
    assert.deepEqual(await scene.list('/writes', { ...filter, order: 'desc', limit: 29 }), oldestFirst.reverse());
  }
});
