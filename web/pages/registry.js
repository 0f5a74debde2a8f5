// The built-in pages. Each is the default export of `page.js` in its folder: a View, loaded when first shown.

/**
 * @typedef {object} PageEntry
 * @property {string} id as the URL has it
 * @property {string} [folder] Default: the id.
 * @property {string} title
 * @property {string} icon
 * @property {string} [topic] whose unseen problems the sidebar counts, as `/totals` names it
 * @property {boolean} [secondary] listed at the foot of the sidebar
 */

/** @type {PageEntry[]} */
export const PAGES = [
  { id: 'overview', title: 'Overview', icon: 'overview' },
  { id: 'timeline', title: 'Timeline', icon: 'timeline', topic: 'events' },
  { id: 'profile', title: 'Profile', icon: 'profile' },
  { id: 'live', folder: 'snapshots', title: 'Live', icon: 'live', topic: 'snapshots' },
  { id: 'world', folder: 'drawing', title: 'World', icon: 'world' },
  { id: 'reports', title: 'Reports', icon: 'reports', topic: 'reports' },
  { id: 'logs', title: 'Logs', icon: 'logs', topic: 'logs' },
  { id: 'objects', title: 'Objects', icon: 'grid' },
  { id: 'trace', title: 'Trace', icon: 'trace' },
  { id: 'catches', title: 'Catches', icon: 'target' },
  { id: 'sql', title: 'SQL', icon: 'database' },
  { id: 'notes', title: 'Notes', icon: 'note' },
  { id: 'sessions', title: 'Sessions', icon: 'folder' },
  { id: 'gallery', title: 'Blocks', icon: 'blocks', secondary: true },
];
