// The dashboard's icons: one stroked path each, on a 16 by 16 grid.
import { html } from '/vendor/lit.js';

const RING = 'M8 1.8a6.2 6.2 0 1 0 0 12.4A6.2 6.2 0 0 0 8 1.8z';

/** @type {Record<string, string>} */
export const ICONS = {
  overview: 'M2.5 2.5h4.5v5H2.5zM9.5 2.5h4v3h-4zM9.5 8h4v5.5h-4zM2.5 10H7v3.5H2.5z',
  timeline: 'M2 4h6M11 4h.5M5 8h9M2 8h.5M2 12h3M8 12h4',
  profile: 'M2 2.5h12v3.5H2zM2 6h8v3.7H2zM4.5 9.7H10v3.8H4.5z',
  live: 'M1.5 8.5h3l2-5.5 3 10 2-4.5h3',
  reports: 'M3.5 1.8h6l3 3v9.4h-9zM6 8h4M6 11h4',
  logs: 'M2.5 3.5h11M2.5 6.5h7M5 9.5h8.5M5 12.5h5',
  world: 'M8 1.8l5.5 3v6.4l-5.5 3-5.5-3V4.8zM2.5 4.8L8 8l5.5-3.2M8 8v6.2',
  trace: 'M2.5 2.5h11v11h-11zM2.5 6.2h11M2.5 9.8h11M6.5 2.5v11',
  database: 'M3 4c0-2.7 10-2.7 10 0S3 6.7 3 4v8c0 2.7 10 2.7 10 0V4M3 8c0 2.7 10 2.7 10 0',
  note: 'M2.5 2.5h11v8H7l-3 3v-3H2.5z',
  folder: 'M2 3.5h4.2l1.5 1.7H14v7.3H2z',
  blocks: 'M2.5 9h4.5v4.5H2.5zM9 9h4.5v4.5H9zM5.8 2.5h4.5V7H5.8z',
  people: 'M6 2.8a2.3 2.3 0 1 0 0 4.6 2.3 2.3 0 0 0 0-4.6zM1.5 13.5c0-5 9-5 9 0'
    + 'M10.5 3c2.4.5 2.4 3.7 0 4.2M12.3 9.9c1.4.6 2.2 1.8 2.2 3.6',
  camera: 'M1.5 4.5h9v7h-9zM10.5 7l4-2v6l-4-2',
  globe: `${RING}M2 8h12M8 1.8c-3.4 3.4-3.4 9 0 12.4 3.4-3.4 3.4-9 0-12.4`,
  info: `${RING}M8 7.5V11M8 5v.1`,
  warning: 'M8 2l6.5 11.5h-13zM8 6.5v3.2M8 11.6v.1',
  error: `${RING}M5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4`,
  success: `${RING}M5.3 8.2l1.9 1.9 3.5-4`,
  help: `${RING}M6.2 6.4c0-2.3 3.6-2.3 3.6 0C9.8 7.7 8 7.6 8 9.2M8 11.3v.1`,
  clock: `${RING}M8 4.5V8l2.3 1.5`,
  theme: `${RING}M8 2v12M10.2 3v10M12.2 4.5v7`,
  record: `${RING}M8 6.2a1.8 1.8 0 1 0 0 3.6 1.8 1.8 0 0 0 0-3.6zM8 7.5v1`,
  target: 'M8 3.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM8 1v4M8 11v4M1 8h4M11 8h4',
  check: 'M3 8.5l3.2 3.2L13 4.5',
  close: 'M4 4l8 8M12 4l-8 8',
  plus: 'M8 3v10M3 8h10',
  down: 'M4.5 6.3L8 9.8l3.5-3.5',
  right: 'M6.3 4.5L9.8 8l-3.5 3.5',
  more: 'M3.2 8h.6M7.7 8h.6M12.2 8h.6',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.4 10.4L14 14',
  filter: 'M2 3h12L9.5 8.5V13l-3-1.5v-3z',
  play: 'M4.5 3l8 5-8 5z',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  previous: 'M12 3.5L6 8l6 4.5zM3.8 3.5v9',
  next: 'M4 3.5L10 8l-6 4.5zM12.2 3.5v9',
  marker: 'M3.5 14V2.5h9l-2 3 2 3h-9',
  download: 'M8 2v8M4.8 7L8 10.2 11.2 7M2.5 11v2.5h11V11',
  upload: 'M8 10.2V2.2M4.8 5.2L8 2l3.2 3.2M2.5 11v2.5h11V11',
  copy: 'M5.5 5.5h8v8h-8zM2.5 10.5v-8h8',
  clear: 'M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9',
  reset: 'M2.8 2.8V6H6M3 6a5.4 5.4 0 1 1-.3 3',
  grid: 'M2 6h12M2 10h12M6 2v12M10 2v12',
  fit: 'M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10',
  edit: 'M2.5 13.5l.7-3 8-8 2.3 2.3-8 8zM9.7 4l2.3 2.3',
  pin: 'M5.5 2h5M6.3 2v4.5L4 9.5h8l-2.3-3V2M8 9.5V14',
  open: 'M9 2.5h4.5V7M13.5 2.5l-6 6M6.5 3.5h-4v10h10v-4',
  compare: 'M2 3h4.5v10H2zM9.5 3H14v10H9.5z',
  follow: 'M2.5 4l4 4-4 4M8.5 4l4 4-4 4',
  console: 'M2.5 4l4 4-4 4M8.5 12.5h5',
  sliders: 'M2 4.5h12M2 11.5h12M5.5 2.5v4M10.5 9.5v4',
  plot: 'M2 2.5v11h12M4.5 10.5l3-4 2.5 2 3.5-4.5',
  breakpoint: 'M5.5 2h5L14 5.5v5L10.5 14h-5L2 10.5v-5zM8 5v3.6M8 11v.1',
  stop: 'M4 4h8v8H4z',
};

/**
 * An icon by name. Any other text, such as an emoji, stands for itself.
 * @param {string} name
 */
export const icon = (name) => (Object.hasOwn(ICONS, name)
  ? html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${ICONS[name]}></path></svg>`
  : html`<span class="icon" aria-hidden="true">${[...name][0] ?? ''}</span>`);
