// Writing notes, trimming, and what the session file keeps.
/** @import { ReactiveControllerHost } from 'lit' */
/** @import { Params } from '../lib/api.js' */
/** @import { Range } from '../lib/timeline-markers.js' */
/** @import { Note, Status } from '../lib/types.js' */
import { getAll, getFile, post, remove } from '../lib/api.js';
import { Signal } from '../lib/signal.js';
import { attempt } from './notices.js';
import { Query } from './query.js';
import { mainWorld } from './selection.js';
import { connection, session, status } from './session.js';

/** @typedef {{ at?: number | null, seq?: number, world?: number, object?: string }} NotePlace */

const REVOKE_AFTER_MS = 60000;

/** Counts this tab's changes, which should show at once. */
const edits = new Signal(0);
export const isTrimming = new Signal(false);
export const retention = new Signal(
  /** @type {Pick<Status, 'pinned' | 'cuts' | 'begin_ns'>} */ ({ pinned: false, cuts: [], begin_ns: 0 }));

function updateRetention() {
  const { pinned = false, cuts = [], begin_ns = 0 } = status.peek() ?? {};
  retention.setIfDifferent({ pinned, cuts, begin_ns });
}
status.subscribe(updateRetention);
updateRetention();

/** Unlike the game's controls, notes work in a viewer too. */
export const canWriteNotes = () => connection.value.state === 'open' && !session.value?.read_only;

/**
 * @param {ReactiveControllerHost} host
 * @param {() => Params} readParams
 * @returns {Query<{ params: Params, edits: number }, Note[]>}
 */
export const notesQuery = (host, readParams) => new Query(host, () => ({ params: readParams(), edits: edits.value }),
  async ({ params }) => (await getAll('/notes', params)).notes, { everyMs: 1000, whilePaused: true });

/** @param {Promise<unknown>} change */
const counted = (change) => change.finally(() => (edits.value = edits.peek() + 1));

/**
 * @param {NotePlace} place
 * @param {string} text
 */
export const addNote = (place, text) => counted(post('/notes', { ...place, text }));

/**
 * @param {Note} note
 * @param {string} text
 */
export const changeNote = ({ id }, text) => counted(post(`/notes/${id}`, { text }));

/** @param {Note} note */
export const deleteNote = ({ id }) => counted(remove(`/notes/${id}`));

/**
 * @param {Note} note
 * @param {File} file
 */
export const attachFile = ({ id }, file) => counted(post('/attachments', file, { note: id, name: file.name }));

/**
 * Downloads a range of the main world's file. It is fetched first, since a plain link cannot show why it failed.
 * @param {Range} range
 */
export async function trimToFile(range) {
  isTrimming.value = true;
  const file = await attempt('Trim', getFile('/trim', { ...range, world: mainWorld()?.id }));
  isTrimming.value = false;
  if (!file) return;
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_AFTER_MS);
}
