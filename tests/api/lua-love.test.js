// The example game in the real LÖVE, with its window on a display of its own.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { LUAJIT, findCommand, interpreter, script, textRows } from '../support/lua.js';
import { Program, ROOT, porthole, startProgram } from '../support/program.js';

const [LOVE, XVFB] = ['love', 'Xvfb'].map(findCommand);
const EXAMPLE = join(ROOT, 'server/bindings/lua/example/love');
const skip = LUAJIT.skip || (!(LOVE && XVFB) && 'LÖVE or Xvfb is not installed');

const lineWith = (text) =>
  readFileSync(join(EXAMPLE, 'main.lua'), 'utf8').split('\n').findIndex((line) => line.includes(text)) + 1;

test('a LÖVE game has its frames, prints, tables, shapes and script error recorded', { skip }, async (t) => {
  const display = new Program(XVFB, { args: ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', '800x600x24'] });
  t.after(() => display.kill('SIGTERM'));
  const options = interpreter(LUAJIT, [script('love')]);
  Object.assign(options.env, { EXAMPLE, HOME: options.dir, DISPLAY: `:${await display.readLine()}` });
  const game = await startProgram(LOVE, options);
  t.after(() => game.kill());
  const readUntil = async (pattern) => {
    for (;;) {
      const line = await game.readLine();
      if (pattern.test(line)) return line;
    }
  };

  // The game's transform doubles the shapes: a red line, a green rectangle, and nothing between them.
  assert.equal(await readUntil(/^pixels/), 'pixels\tff0000\t00ff00\t000000');
  await readUntil(/^handled/);
  const hunters = await game.get('/tracked', { layout: 'Hunter', frame: 5 });
  assert.equal(hunters.objects.length, 4);
  await game.kill('SIGTERM');

  const rows = (query) => textRows(game, query);
  assert.deepEqual(await rows('SELECT count(*) BETWEEN 10 AND 12 FROM frames'), ['1']);
  assert.deepEqual(await rows("SELECT line FROM logs WHERE text LIKE 'http%' AND file LIKE '%love/main.lua'"),
    [`${lineWith('print(ph.url())')}`]);
  assert.deepEqual(await rows('SELECT name FROM zones WHERE frame = 5 ORDER BY name'),
    ['hunt', ...Array(4).fill('hunter'), 'love.draw', 'love.graphics.present', 'love.timer.sleep', 'love.update',
      'roll']);
  assert.match((await rows('SELECT cause FROM crash'))[0], /^main\.lua:\d+: attempt to index field 'bag'/);
  const frames = await rows("SELECT file, line FROM error_frames WHERE kind = 'crash' ORDER BY depth");
  assert.deepEqual(frames.slice(0, 2).map((frame) => frame.replace(/^.*\//, '')),
    [`main.lua|${lineWith('hunter.bag')}`, `main.lua|${lineWith('feed(hunters[1])')}`]);
  const why = await porthole(['why', game.sessionPath, '--object', 'The ball', '--field', 'x', '--frame', '5']);
  assert.match(why.stdout, /roll took x from/);
});
