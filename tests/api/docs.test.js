// The manual's samples are real, and its links lead somewhere.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { ROOT, porthole, runProgram, startProgram, waitUntil } from '../support/program.js';

const filesUnder = (folder) =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesUnder(join(folder, entry.name)) : join(folder, entry.name),
  );
const pages = [join(ROOT, 'README.md'), ...filesUnder(join(ROOT, 'docs')).filter((path) => path.endsWith('.md'))];
const read = (path) => readFileSync(path, 'utf8');
const blocksOf = (path, language) =>
  [...read(path).matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map((match) => match[1]);
const squeezed = (code) => code.replace(/\s+/g, '');

test('each C sample is an excerpt from an example', () => {
  // These pages' own tests compile their samples.
  const own = ['plugin-pages.md', 'pings.md'];
  const examples = filesUnder(join(ROOT, 'server/examples')).map((path) => squeezed(read(path)));
  const samples = pages
    .filter((page) => !own.some((name) => page.endsWith(name)))
    .flatMap((page) => blocksOf(page, 'c'));
  assert.ok(samples.length > 30);
  assert.deepEqual(
    samples.filter((sample) => !examples.some((example) => example.includes(squeezed(sample)))),
    [],
  );
});

test('each link leads to a file and a heading, and the README lists every page', () => {
  const anchorsOf = (path) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map((match) =>
      match[1]
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\(([\w./-]*)(?:#([\w-]+))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
  assert.deepEqual(
    pages.slice(1).filter((page) => !read(pages[0]).includes(`(${page.slice(ROOT.length + 1)})`)),
    [],
  );
});

async function rowsAfter(example, query) {
  const { code, stdout, stderr } = await runProgram(example);
  assert.equal(code, 0, stderr);
  return JSON.parse((await porthole(['sql', stdout.trim(), query, '--json'])).stdout).map((row) =>
    Object.values(row).join('|'),
  );
}

test('the examples record what the manual says', async () => {
  assert.deepEqual(await rowsAfter('first_steps', 'SELECT text, count(*) FROM events GROUP BY text'), [
    'Goblin hit for 7|14',
  ]);
  assert.deepEqual(await rowsAfter('recording', 'SELECT text FROM events GROUP BY text ORDER BY min(seq)'), [
    'The fight begins',
    'Goblin hit for 7 at 2.5 m',
    'Combat.Damage.Fire from Goblin to Hero, amount 7 [burn]',
    'The gate opens',
    'slot1.sav',
  ]);
  assert.deepEqual(await rowsAfter('reports', 'SELECT title, result FROM reports'), [
    'Load slot 1|warning',
    'Pickup: 3 entries|success',
  ]);
  assert.deepEqual(await rowsAfter('snapshots', 'SELECT DISTINCT json_array_length(rows) FROM snapshots ORDER BY 1'),
    ['4', '7']);
});

test('the curl samples work', async (t) => {
  const game = await startProgram('arena', { stopSignal: 'SIGINT' });
  t.after(() => game.stop());
  await waitUntil(async () => (await game.get('/worlds')).worlds.some(({ frame }) => frame > 0), 'the first frames');
  const script = blocksOf(join(ROOT, 'docs/rest.md'), 'sh')[0].replace('http://localhost:7411', game.url);
  const { code, stdout, stderr } = await runProgram('/bin/sh', { args: ['-ec', script], dir: game.dir });
  assert.equal(code, 0, stderr);
  assert.match(stdout, /"source":"Marker","n":/);
  assert.ok(existsSync(join(game.dir, 'session.db')));
});
