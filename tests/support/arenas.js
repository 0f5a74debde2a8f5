// The demo game as a server and two clients, in three processes that share a scratch runtime folder.
import { runProgram, scratchDir, startProgram, waitUntil } from './program.js';

const { stderr } = await runProgram('arena', { args: ['--server', '--help'] });
export const skip = stderr.includes('this build has no') && stderr.trim();

export async function startArenas() {
  const runtimeDir = scratchDir();
  const start = async (...args) => {
    const env = { XDG_RUNTIME_DIR: runtimeDir };
    const game = await startProgram('arena', { args: [...args, '--loss', '0'], env, stopSignal: 'SIGTERM' });
    await game.post('/variables', { name: 'ping.auto', value: false });
    await game.post('/variables', { name: 'bot.think', value: false });
    return game;
  };
  const server = await start('--server', '--port', '0');
  const [port] = (await server.readLine()).match(/\d+$/);
  const join = async (seat) => {
    const client = await start('--connect', '--port', port);
    await waitUntil(async () => (await client.list('/events', { q: `Joined in seat ${seat}` }))[0], 'a seat');
    return client;
  };
  const first = await join(1);
  const second = await join(2);
  const stop = () => Promise.all([server, first, second].map((game) => game.stop()));
  return { server, first, second, runtimeDir, stop };
}
