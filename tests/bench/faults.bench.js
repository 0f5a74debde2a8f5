// The game's pace and memory while things go wrong around it. The tests say what happens; this says what it costs.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { percentile } from '../support/bench.js';
import { holdInSqlite } from '../support/outside-lock.js';
import { startProgram } from '../support/program.js';
import { HANDSHAKE, LiveClient, openSocket, send } from '../support/wire.js';

const FRAME_MS = 1000 / 60;
const EVENTS_A_FRAME = 2000;
const HALF_MS = 5000;
const MAX_VIEWERS = 16;

const holding = (begin) => (game) => holdInSqlite(game, begin).then((other) => () => other.stop());

/** Repeats a request until the function that it returns is called. */
function keepAsking(request) {
  let isOver = false;
  const done = (async () => {
    while (!isOver) await Promise.all([request().catch(() => {}), sleep(20)]);
  })();
  return () => ((isOver = true), done);
}

/** Each starts a fault, and gives what ends it. */
const FAULTS = {
  async 'viewers that have stopped reading, and more that are turned away'(game) {
    const download = await openSocket(game);
    download.write('GET /api/v1/session.db HTTP/1.1\r\nHost: localhost\r\n\r\n');
    const sockets = [download];
    for (let i = 0; i < MAX_VIEWERS; i++) sockets.push((await LiveClient.open(game, 'topics=events')).socket.pause());
    const stop = keepAsking(async () => (await send(game, '/api/v1/live', { headers: HANDSHAKE })).socket?.destroy());
    return () => stop().then(() => sockets.forEach((socket) => socket.destroy()));
  },
  'a write lock': holding('BEGIN IMMEDIATE'),
  'a long read': holding('BEGIN'),
  'requests past the limits': (game) =>
    keepAsking(() => send(game, '/api/v1/markers', { method: 'POST', body: Buffer.alloc(2 << 20) })),
};

const residentMib = ({ pid }) => Number(readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmRSS:\s*(\d+)/)[1]) / 1024;

async function measure(name, startFault) {
  const game = await startProgram('busy_game', { args: ['0', `${EVENTS_A_FRAME}`] });
  await sleep(2000);
  const endFault = await startFault(game);
  await game.ask('report');
  await sleep(HALF_MS);
  const halfwayMib = residentMib(game);
  await sleep(HALF_MS);
  const { framesMs } = JSON.parse(await game.ask('report'));
  const endMib = residentMib(game);
  await endFault();
  await game.stop();
  return { name, frameMs: percentile(framesMs, 0.99), halfwayMib, endMib };
}

export default async function (report) {
  for (const fault of Object.entries(FAULTS)) {
    const { name, frameMs, halfwayMib, endMib } = await measure(...fault);
    report({
      measure: `With ${name}: the 99th-percentile frame`,
      unit: 'ms',
      ours: frameMs,
      baseline: FRAME_MS,
      against: 'a 60 Hz frame',
      atMost: 0.05,
    });
    report({ measure: 'Its memory', unit: 'MiB', ours: endMib, baseline: halfwayMib, against: 'halfway', atMost: 1.1 });
  }
}
