// Runs built programs as a user would, each in a scratch folder and on a port of its own.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Client } from './client.js';
import { BUILD_DIR, atExit, scratchDir } from './scratch.js';
import { PATIENCE_MS, waitUntil } from './wait.js';

export { BUILD_DIR, ROOT, scratchDir, sharedFile } from './scratch.js';
export { waitUntil };

const SANITIZER_REPORT = /(ERROR|WARNING|SUMMARY): \w+Sanitizer|: runtime error: /;

/**
 * @typedef {object} Options
 * @property {string[]} [args]
 * @property {Record<string, string | undefined>} [env] added to the environment; undefined removes a variable
 * @property {string} [dir] the working folder, under which sessions go. A new scratch folder by default
 */

export class Program extends Client {
  /** The session file. */
  sessionPath = '';
  stdout = '';
  stderr = '';
  /** @type {{code: number | null, signal: string | null} | null} */
  exit = null;
  /** @type {string[]} */
  #lines = [];
  #linesRead = 0;
  #wasKilled = false;
  /** @type {Set<string>} */
  #journals = new Set();

  /**
   * @param {string} name a program in the build's bin folder, or an absolute path
   * @param {Options} [options]
   */
  constructor(name, { args = [], env = {}, dir = scratchDir() } = {}) {
    super();
    this.name = name;
    this.dir = dir;
    const path = resolve(BUILD_DIR, 'bin', name);
    assert.ok(existsSync(path), `${path} is not built`);
    const defaults = {
      PORTHOLE_PORT: '0', PORTHOLE_DIR: undefined, PORTHOLE_OFF: undefined, PORTHOLE_TOKEN: undefined,
      XDG_RUNTIME_DIR: dir,
      PORTHOLE_HANG_SECONDS: '0', // Most of these programs stand still until the test tells them what to do.
    };
    this.child = spawn(path, args, { cwd: dir, env: { ...process.env, ...defaults, ...env } });
    this.pid = this.child.pid;
    this.child.stdin.on('error', () => {}); // A program that has ended is reported by its exit.
    this.child.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    createInterface(this.child.stdout).on('line', (line) => this.#lines.push(line));
    this.child.on('close', (code, signal) => (this.exit = { code, signal }));
    atExit(() => {
      this.#signal('SIGKILL');
      for (const journal of this.#journals) rmSync(journal, { force: true });
    });
  }

  /** Remembers the journal's file, which would outlive the test if the program were killed. */
  noteJournal() {
    if (this.child.exitCode !== null || this.child.signalCode !== null || process.platform !== 'linux') return;
    const mapped = readFileSync(`/proc/${this.pid}/maps`, 'utf8').match(/\/dev\/shm\/porthole-\S+/g);
    for (const journal of mapped ?? []) this.#journals.add(journal);
  }

  /** @param {NodeJS.Signals} signal */
  #signal(signal) {
    this.noteJournal();
    this.child.kill(signal);
  }

  /** The next line of stdout. */
  async readLine() {
    const hasLine = () => this.#linesRead < this.#lines.length;
    await waitUntil(() => hasLine() || this.exit, `a line from ${this.name}`);
    assert.ok(hasLine(), `${this.name} ended early: ${JSON.stringify(this.exit)}\n${this.stderr}`);
    return this.#lines[this.#linesRead++];
  }

  /** @param {string} line */
  send(line) {
    this.child.stdin.write(`${line}\n`);
  }

  /**
   * Sends a line, and resolves to the one that the program prints in answer.
   * @param {string} line
   */
  ask(line) {
    this.send(line);
    return this.readLine();
  }

  /** Waits for the program to end by itself. Fails on a sanitizer's report, and if it hangs. */
  async ended(timeoutMs = PATIENCE_MS) {
    try {
      await waitUntil(() => this.exit, `${this.name} to end`, timeoutMs);
    } finally {
      this.#signal('SIGKILL');
    }
    assert.ok(!SANITIZER_REPORT.test(this.stderr), `${this.name}:\n${this.stderr}`);
    return { ...this.exit, stdout: this.stdout, stderr: this.stderr };
  }

  /**
   * Closes stdin, sends `signal` if there is one, and fails unless the program then exits with 0.
   * @param {NodeJS.Signals} [signal]
   */
  async stop(signal = this.stopSignal) {
    if (this.#wasKilled) return;
    this.child.stdin.end();
    if (signal) this.#signal(signal);
    const { code } = await this.ended();
    assert.equal(code, 0, `${this.name} ended with ${JSON.stringify(this.exit)}\n${this.stderr}`);
  }

  /** @param {NodeJS.Signals} [signal] */
  kill(signal = 'SIGKILL') {
    this.#wasKilled = true;
    this.#signal(signal);
    return this.ended();
  }
}

/**
 * Starts a game that prints its URL and its session's path as its first two lines.
 * @param {string} name
 * @param {Options & {stopSignal?: NodeJS.Signals}} [options] `stopSignal` is for one that outlives its stdin
 */
export async function startProgram(name, options = {}) {
  const program = new Program(name, options);
  program.stopSignal = options.stopSignal;
  program.url = (await program.readLine()).match(/http:\/\/[\w.]+:\d+/)?.[0] ?? '';
  program.sessionPath = resolve(program.dir, await program.readLine());
  program.noteJournal();
  return program;
}

/**
 * Starts `porthole view`.
 * @param {string[]} args files and flags
 * @param {Options} [options]
 */
export async function startViewer(args, options = {}) {
  const viewer = new Program('porthole', { ...options, args: ['view', '--no-open', '--port', '0', ...args] });
  viewer.stopSignal = 'SIGTERM';
  viewer.url = await viewer.readLine();
  return viewer;
}

/**
 * Runs a program to its end, and resolves to its exit code and output.
 * @param {string} name
 * @param {Options & {input?: string | Uint8Array, timeoutMs?: number}} [options]
 */
export function runProgram(name, options = {}) {
  const program = new Program(name, options);
  program.child.stdin.end(options.input);
  return program.ended(options.timeoutMs);
}

/**
 * Runs the porthole command.
 * @param {string[]} args
 * @param {Options & {input?: string | Uint8Array}} [options]
 */
export function porthole(args, options = {}) {
  return runProgram('porthole', { ...options, args });
}
