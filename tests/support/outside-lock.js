// Another program that holds a lock on a running game's session.
import { Program } from './program.js';

/**
 * Opens the session in the `sqlite3` command, and resolves once that holds its lock. Stop it to let go.
 * @param {{sessionPath: string}} game
 * @param {'BEGIN' | 'BEGIN IMMEDIATE'} begin for a read, or for a write
 */
export async function holdInSqlite(game, begin) {
  const other = new Program('/usr/bin/env', { args: ['sqlite3', '-cmd', '.timeout 20000', game.sessionPath] });
  try {
    await other.ask(`${begin}; SELECT count(*) FROM session;`);
  } catch (error) {
    await other.stop();
    throw error;
  }
  return other;
}
