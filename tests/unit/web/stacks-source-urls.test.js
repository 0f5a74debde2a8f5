// The URLs that open a session's files in an editor.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { EDITOR_PRESETS, patternProblem, sourceUrl } from '../../../web/lib/source-urls.js';

const inCode = (file, mappings = '') => sourceUrl({ pattern: EDITOR_PRESETS['VS Code'], mappings }, file, 12);

test('each kind of absolute path opens as its editor spells it', () => {
  assert.equal(inCode('/src/my game/a.c'), 'vscode://file/src/my%20game/a.c:12');
  assert.equal(inCode('C:\\game\\build\\..\\a.c'), 'vscode://file/C:/game/a.c:12');
  const url = (name) => sourceUrl({ pattern: EDITOR_PRESETS[name], mappings: '' }, '/src/a.c', 12);
  assert.equal(url('CLion'), 'clion://open?file=/src/a.c&line=12');
  assert.match(url('Rider, through Toolbox'), /&path=\/src\/a.c:11$/);
  assert.deepEqual(Object.values(EDITOR_PRESETS).filter(patternProblem), []);
});

test('a file that was built elsewhere goes by the longest folder that is mapped', () => {
  const mappings = '~ = /home/kim\n ~/ci/ = /work \nD:\\Build = /mnt/d\n. = /work/build\nnonsense';
  const paths = { '~/a.c': '/home/kim/a.c', '~/ci/a.c': '/work/a.c', '~/city/a.c': '/home/kim/city/a.c',
    'd:\\build\\a.c': '/mnt/d/a.c', '../src/a.c': '/work/src/a.c', '/usr/a.c': '/usr/a.c' };
  for (const [built, local] of Object.entries(paths)) assert.equal(inCode(built, mappings), `vscode://file${local}:12`);
  for (const unknown of ['~/a.c', 'src/a.c']) assert.equal(inCode(unknown), null);
});

test('a session\'s text cannot choose the scheme, the host, a parameter or another machine\'s share', () => {
  for (const file of ['javascript:alert(1)', '//host/share/a.c', '\\\\host\\share\\a.c', '/a\n.c', '/\ud800']) {
    assert.equal(inCode(file), null, file);
  }
  const pattern = 'https://code.example/game/{path}?line={line}';
  const texts = ['/../../x', '../../x', '/a?b=1&c#d', '/%2e%2e/x', '/{line}$&', 'javascript:alert(1)'];
  for (const file of texts) {
    const url = new URL(sourceUrl({ pattern, mappings: '. = src' }, file, '1&x=2'));
    assert.deepEqual([url.origin, url.pathname.split('/')[1], url.search, url.hash],
      ['https://code.example', 'game', '?line=1', ''], file);
  }
});

test('a pattern that would leave those to the session, or run a script, is refused', () => {
  for (const pattern of ['{path}', 'https://{path}', 'https://a{path}', 'x:{path}', 'JavaScript://a/{path}', 'a://b/']) {
    assert.ok(patternProblem(pattern), pattern);
    assert.equal(sourceUrl({ pattern, mappings: '' }, '/a.c', 1), null);
  }
});
