// The Sessions page: the runs in the viewer's folders or in the game's own, and what went wrong across them.
import { html, nothing } from '/vendor/lit.js';
import { segmented, spacer, toolbar } from '../../blocks/controls.js';
import { emptyHint, queryError } from '../../blocks/layout.js';
import { meter } from '../../blocks/marks.js';
import { View, loadStyles } from '../../blocks/view.js';
import { formatCount, plural } from '../../lib/format.js';
import { query } from '../../state/query.js';
import { param, setParams } from '../../state/route.js';
import { findingsView } from './findings.js';
import { listControls, listParams, listView } from './list.js';

await loadStyles(new URL('page.css', import.meta.url));

/** The server is not told when a folder changes, so the page asks this often. */
const POLL_MS = 3000;
/** While files are being read for the first time, each answer comes after this long with those read so far. */
const WITHIN_MS = 500;

const TABS = [{ value: 'runs', label: 'Runs' }, { value: 'findings', label: 'Across runs' }];
const shownTab = () => (param('tab') === 'findings' ? 'findings' : 'runs');

/** @param {{ files: number, pending: number }} reading */
const progress = ({ files, pending }) => html`
  <span class="sessions-progress muted" role="status">
    ${meter(1 - pending / files)} Read ${formatCount(files - pending)} of ${plural(files, 'file')}
  </span>`;

export default class SessionsPage extends View {
  #options = { everyMs: Infinity, whilePaused: true };
  #list = query(this, '/sessions',
    () => (shownTab() === 'runs' ? { ...listParams(), within_ms: WITHIN_MS } : null), this.#options);
  #findings = query(this, '/sessions/findings',
    () => (shownTab() === 'findings' ? { within_ms: WITHIN_MS } : null), this.#options);
  #timer = 0;

  #shown() {
    return shownTab() === 'runs' ? this.#list : this.#findings;
  }

  #poll() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (document.hidden) this.#poll();
      else this.#shown().loadMore();
    }, this.#shown().data?.pending ? 0 : POLL_MS);
  }

  updated() {
    if (this.isConnected) this.#poll();
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    clearTimeout(this.#timer);
  }

  render() {
    const reading = this.#shown().data;
    if (reading?.folders.length === 0) {
      return emptyHint('This server shows single files', 'To list and group many runs, open their folder with',
        'porthole view FOLDER');
    }
    const [list, findings] = [this.#list.data, this.#findings.data];
    return html`
      ${toolbar(
        segmented({ label: 'View', options: TABS, value: shownTab(), onChange: (tab) => setParams({ tab }) }),
        shownTab() === 'runs' ? listControls() : nothing,
        spacer(),
        reading?.pending ? progress(reading) : nothing,
        html`<span class="sessions-folder faint clip" title=${reading?.folders.join('\n') ?? nothing}>
          ${reading?.folders.map((folder) => folder.split('/').at(-1)).join(', ')}
        </span>`,
      )}
      ${queryError(this.#shown())}
      ${list ? listView(list) : nothing}
      ${findings ? findingsView(findings) : nothing}`;
  }
}
customElements.define('ph-sessions-page', SessionsPage);
