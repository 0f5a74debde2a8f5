// The built-in pages. Each is the default export of `pages/<id>/page.js`, a View, loaded when it is first shown.

/**
 * @typedef {object} PageEntry
 * @property {string} id
 * @property {string} title
 * @property {string} icon
 * @property {string} [topic] whose unseen problems the sidebar counts, as `/totals` names it
 * @property {boolean} [secondary] listed at the foot of the sidebar
 */

/** @type {PageEntry[]} */
export const PAGES = [
  { id: 'overview', title: 'Overview', icon: 'overview' },
  { id: 'timeline', title: 'Timeline', icon: 'timeline', topic: 'events' },
  { id: 'live', title: 'Live', icon: 'live', topic: 'snapshots' },
  { id: 'world', title: 'World', icon: 'world' },
  { id: 'reports', title: 'Reports', icon: 'reports', topic: 'reports' },
  { id: 'logs', title: 'Logs', icon: 'logs', topic: 'logs' },
  { id: 'trace', title: 'Trace', icon: 'trace' },
  { id: 'sql', title: 'SQL', icon: 'database' },
  { id: 'notes', title: 'Notes', icon: 'note' },
  { id: 'gallery', title: 'Blocks', icon: 'blocks', secondary: true },
];
