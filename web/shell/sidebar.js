// The list of pages, each with its count of unseen problems.
/** @import { ProblemCounts } from '../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { button } from '../blocks/controls.js';
import { icon } from '../blocks/icon.js';
import { problemCounts } from '../blocks/marks.js';
import { openMenu } from '../blocks/menu.js';
import { openEditorSettings } from '../blocks/source-link.js';
import { View } from '../blocks/view.js';
import { formatName } from '../lib/format.js';
import { PAGES } from '../pages/registry.js';
import { markSeen, totalsQuery, unseenCounts } from '../state/problems.js';
import { currentPage, pageHref } from '../state/route.js';
import { chosenRun } from '../state/runs.js';
import { session } from '../state/session.js';
import { themeChoice } from '../state/theme.js';
import { isViewPaused } from '../state/time.js';
import { plugins } from './plugins.js';
import { showShortcuts } from './shortcuts.js';

const THEMES = { system: 'As the system', dark: 'Dark', light: 'Light' };

/** @param {MouseEvent} event */
const chooseTheme = (event) => openMenu(event, 'Theme', Object.entries(THEMES).map(([name, label]) => (
  { label, checked: themeChoice.value === name, run: () => (themeChoice.value = name) })));

/**
 * @param {{ id: string, title: string, icon: string }} page
 * @param {(Partial<ProblemCounts> & { text?: string }) | null} badge
 */
const pageLink = (page, badge) => html`
  <a href=${pageHref(page.id)} aria-current=${currentPage.value === page.id ? 'page' : nothing}>
    ${icon(page.icon)}<span class="clip">${formatName(page.title)}</span>
    ${badge?.text ? html`<span class="chip">${badge.text}</span>` : nothing}
    ${problemCounts({ warnings: badge?.warnings ?? 0, errors: badge?.errors ?? 0 })}
  </a>`;

/** @param {import('../state/session.js').Run} [run] */
function describeRun(run) {
  if (!run) return 'Nothing is being recorded';
  return run.kind === 'import' ? run.name : `${run.path}\n${run.platform}, Porthole ${run.version}`;
}

class Sidebar extends View {
  #totals = totalsQuery(this, { whilePaused: true });

  render() {
    const about = chosenRun();
    const totals = this.#totals.data ?? [];
    const shownTopic = isViewPaused() ? undefined : PAGES.find((page) => page.id === currentPage.value)?.topic;
    markSeen(totals, shownTopic);
    return html`
      <nav aria-label="Pages">
        <div class="brand" title=${session.value ? describeRun(about) : nothing}>
          <img src="/icon.svg" alt="" width="20" height="20">
          <div class="clip"><b>${about?.app || 'Porthole'}</b> <span class="faint">${about?.build}</span></div>
        </div>
        <div class="page-links">
          ${PAGES.filter((page) => !page.secondary).map((page) => pageLink(page, unseenCounts(totals, page.topic)))}
          ${plugins.value.length ? html`<div class="menu-heading">Game pages</div>` : nothing}
          ${plugins.value.map((plugin) => pageLink({ ...plugin.entry, id: plugin.route }, plugin.badge.value))}
          <span class="spacer"></span>
          ${PAGES.filter((page) => page.secondary).map((page) => pageLink(page, null))}
        </div>
        <div class="sidebar-foot">
          <span class="faint spacer">Porthole</span>
          ${button({ label: 'Editor', icon: 'open', iconOnly: true, menu: true, onClick: openEditorSettings })}
          ${button({ label: 'Theme', icon: 'theme', iconOnly: true, menu: true, onClick: chooseTheme })}
          ${button({ label: 'Keyboard shortcuts', icon: 'help', iconOnly: true, menu: true, onClick: showShortcuts })}
        </div>
      </nav>`;
  }
}
customElements.define('ph-sidebar', Sidebar);
