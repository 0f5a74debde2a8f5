// The dashboard's frame: sidebar, world bar, the current page, console and time bar.
import { html, nothing } from '/vendor/lit.js';
import { button } from '../blocks/controls.js';
import { severityIcon } from '../blocks/marks.js';
import { View } from '../blocks/view.js';
import { dismiss, notices } from '../state/notices.js';
import '../state/runs.js';
import { connect } from '../state/session.js';
import { consoleIsOpen } from './commands.js';
import './health.js';
import { acceptDroppedFiles, isDraggingFiles } from './import.js';
import './page-host.js';
import { startOnLargeFolder } from './run-picker.js';
import { listenForShortcuts } from './shortcuts.js';
import './sidebar.js';
import './time-bar.js';
import './world-bar.js';

class App extends View {
  render() {
    return html`
      <ph-sidebar></ph-sidebar>
      <div class="workspace">
        <header><ph-world-bar></ph-world-bar><ph-health></ph-health></header>
        <ph-page-host role="main"></ph-page-host>
        <ph-console role="region" aria-label="Console" ?hidden=${!consoleIsOpen.value}></ph-console>
        <footer><ph-time-bar></ph-time-bar></footer>
      </div>
      <div class="notices" role="status">
        ${notices.value.map((notice) => html`
          <div class="notice">
            ${severityIcon(notice.severity)}<span>${notice.text}</span>
            ${button({ label: 'Dismiss', icon: 'close', iconOnly: true, onClick: () => dismiss(notice) })}
          </div>`)}
      </div>
      ${isDraggingFiles.value ? html`<div class="drop-target">Drop to import</div>` : nothing}`;
  }
}
customElements.define('ph-app', App);

acceptDroppedFiles();
listenForShortcuts();
startOnLargeFolder();
connect();
