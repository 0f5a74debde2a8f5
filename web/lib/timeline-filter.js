// The timeline's filter, whose fields are the parameters of the REST API.
/** @import { Params } from './api.js' */

/**
 * @typedef {object} Filter
 * @property {number[]} world
 * @property {string[]} [source]
 * @property {string[]} [hide_source]
 * @property {string[]} [category]
 * @property {string[]} [hide_category]
 * @property {string | null} [severity]
 * @property {string | null} [object]
 * @property {number | null} [alive]
 * @property {string | null} [q]
 * @property {number | null} [thread]
 * @property {number | null} [min_duration]
 * @property {boolean} [by_thread] for the track: each thread is counted apart
 * @property {number | null} [from]
 * @property {number | null} [to]
 * @property {true | null} [crossing]
 * @property {true | null} [cleared]
 */

/** @typedef {(path: string, params: Params) => Promise<any>} Get */

export const ALL_KINDS = 'event,marker,span';

/**
 * Whether the server has to read rows one by one for this filter, which it does a step at a time.
 * @param {Filter} filter
 */
export const needsScan = (filter) =>
  Boolean(filter.q || filter.object || filter.min_duration || filter.by_thread) || typeof filter.thread === 'number';

/**
 * Drops the parts of a filter that need a scan. What is left is fast in a session of any size.
 * @param {Filter} filter
 * @returns {Filter}
 */
export const withoutScan = (filter) =>
  ({ ...filter, q: null, object: null, alive: null, thread: null, min_duration: null });

/**
 * @param {string} name
 * @param {string[]} [only]
 * @param {string[]} [hidden]
 */
export const isNameShown = (name, only = [], hidden = []) =>
  (!only.length || only.includes(name)) && !hidden.includes(name);
