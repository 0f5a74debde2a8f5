// Which worlds to show, and how to name worlds and their runs.
/** @import { Run, World } from './types.js' */
import { formatName, formatRunClock } from './format.js';

export const ROLE_LABELS = {
  standalone: 'Standalone',
  server: 'Server',
  listen_server: 'Listen server',
  client: 'Client',
};

const ROLE_RANKS = { server: 3, listen_server: 3, standalone: 2, client: 1 };
const STATE_RANKS = { running: 20, ended: 10, imported: 0 };

/**
 * The world that someone most likely wants to see: the newest running server, or the nearest thing to one.
 * @param {World[]} worlds
 */
export function preferredWorld(worlds) {
  /** @param {World} world */
  const rank = (world) => STATE_RANKS[world.state] + (world.name === 'default' ? 0 : ROLE_RANKS[world.role]);
  return [...worlds].sort((a, b) => rank(b) - rank(a) || b.id - a.id).at(0);
}

/**
 * The worlds that a URL's `worlds` value stands for, the main one first: `all` running ones, or a list of ids and
 * names, where a name means the newest world of that name. With no match, the preferred world, or all of an import's.
 * @param {string | null} choice
 * @param {World[]} worlds
 * @returns {World[]}
 */
export function resolveWorlds(choice, worlds) {
  const preferred = preferredWorld(worlds);
  if (!preferred) return [];
  const chosen = choice === 'all'
    ? [preferred, ...worlds.filter((world) => world.state === preferred.state)]
    : (choice?.split(',') ?? []).flatMap((key) => findByKey(worlds, key) ?? []);
  if (chosen.length) return [...new Set(chosen)];
  return preferred.state === 'imported' ? worlds.filter((world) => world.file === preferred.file) : [preferred];
}

/**
 * @param {World[]} worlds
 * @param {string} key an id, or a name, which means the newest world of that name
 */
export const findByKey = (worlds, key) =>
  worlds.find(({ id }) => String(id) === key) ?? worlds.findLast(({ name }) => name === key);

/**
 * A world's name, with a number where the name repeats.
 * @param {World} world
 * @param {World[]} worlds
 */
export function worldLabel(world, worlds) {
  const namesakes = worlds.filter((other) => other.name === world.name);
  const number = namesakes.findIndex((other) => other.id === world.id) + 1;
  return formatName(world.name) + (namesakes.length > 1 ? ` #${number}` : '');
}

/** Each run has a range of this many ids. */
export const IDS_PER_RUN = 2 ** 40;

/**
 * The id of the run that a world, row, provider or report belongs to.
 * @param {number} id
 */
export const runIdOf = (id) => id - (id % IDS_PER_RUN);

/** @param {World} world */
export const idWithinFile = (world) => world.id % IDS_PER_RUN;

/**
 * A world's name with its id, for when some namesakes are not listed and so cannot be numbered. A running world
 * whose name is unique needs no id.
 * @param {World} world
 * @param {World[]} worlds
 */
export function worldLabelById(world, worlds) {
  const isAlone = world.state === 'running' && !worlds.some(({ id, name }) => name === world.name && id !== world.id);
  return formatName(world.name) + (isAlone ? '' : ` · ${idWithinFile(world)}`);
}

/**
 * The name that the game gave a world. An import puts its file's name in front.
 * @param {World} world
 */
export function recordedName({ name, file, state }) {
  const prefix = `${file}: `;
  return state === 'imported' && name.startsWith(prefix) ? name.slice(prefix.length) : name;
}

/** The end of the name that Porthole gives a session file: its date, time and id. */
const GENERATED_FILE_NAME = /_\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d_[0-9a-f]+\.db$/;

/**
 * What to call a run where its start is shown beside it: the app and its build, unless someone has named its file.
 * @param {Pick<Run, 'kind' | 'name' | 'app' | 'build'>} run
 */
export const runTitle = ({ kind, name, app, build }) =>
  formatName(kind === 'file' && GENERATED_FILE_NAME.test(name) ? [app, build].filter(Boolean).join(' ') : name);

/**
 * When a run began, or '' if its file does not tell.
 * @param {Pick<Run, 'clock' | 'started_unix_ms'>} run
 */
export const runStart = (run) => formatRunClock(run.clock, run.started_unix_ms);

/**
 * A short name that tells a run from the others.
 * @param {Pick<Run, 'kind' | 'name' | 'app' | 'build' | 'clock' | 'started_unix_ms'>} run
 */
export const runLabel = (run) => (runTitle(run) === run.name ? run.name : `${runTitle(run)} ${runStart(run)}`.trim());

const ENDING_WORDS = {
  clean: 'stopped', crashed: 'crashed', killed: 'killed', copied: 'copy', imported: 'imported', trimmed: 'trimmed',
};

/**
 * A run's state, or how it ended, in a word or three.
 * @param {Pick<Run, 'state' | 'ended'>} run
 */
export function runState({ state, ended }) {
  if (state === 'running') return 'running';
  if (state === 'not_answering') return 'does not answer';
  return ended ? ENDING_WORDS[ended] : 'ending unknown';
}
