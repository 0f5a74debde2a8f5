// Everything about the selected row: its whole text, where and when it was recorded, its payload and attachments.
/** @import { EventDetails } from '../../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { button, spacer } from '../../blocks/controls.js';
import { keyValueTree } from '../../blocks/key-value-tree.js';
import { banner } from '../../blocks/layout.js';
import { severityIcon, sourceChip } from '../../blocks/marks.js';
import { attachmentLink } from '../../blocks/note-card.js';
import { objectActions } from '../../blocks/object-actions.js';
import { sourceLink } from '../../blocks/source-link.js';
import { storedStack } from '../../blocks/stack.js';
import { formatDuration, formatObject, formatThread, formatTime } from '../../lib/format.js';
import { rowDuration } from '../../lib/timeline-rows.js';
import { runOf, wallClock } from '../../state/runs.js';
import { worldName } from '../../state/session.js';
import { deselect, hasEnded } from './filters.js';
import { openRowMenu } from './menus.js';
import { addNoteAction, notesOfRow } from './note-pins.js';

/** @param {EventDetails} row */
function facts(row) {
  const clock = wallClock(row.time_ns, runOf(row.world_id));
  const pairs = Object.entries({
    Time: html`${formatTime(row.time_ns, 6)} <span class="faint">${clock && `at ${clock}`}</span>`,
    'Since previous': row.previous_ns === null ? 'first row' : formatDuration(row.time_ns - row.previous_ns),
    Duration: rowDuration(row, hasEnded),
    'Call site': row.file && html`<span class="tl-site">${sourceLink(row.file, row.line, { whole: true })}</span>`,
    Frame: html`${row.frame} <span class="faint">in ${worldName(row.world_id)}, on ${formatThread(row)}</span>`,
  });
  const known = pairs.filter(([, value]) => value);
  return html`<dl>${known.map(([name, value]) => html`<dt>${name}</dt><dd class="clip">${value}</dd>`)}</dl>`;
}

const closeButton = () => button({ label: 'Close the details', icon: 'close', iconOnly: true, onClick: deselect });

/** @param {EventDetails} row */
const heading = (row) => html`
  <header>
    ${severityIcon(row.severity)}${sourceChip(row.source)}
    <span class="muted clip">${row.category}</span>
    ${spacer()}
    ${row.object === null ? nothing : html`
      <b class="clip" title="Object ${row.object}">${formatObject(row)}</b>
      <span class="faint clip">${row.object_class}</span>`}
    ${objectActions(row, { timeNs: row.time_ns, without: 'Note' })}
    ${button({ ...addNoteAction(row), onClick: addNoteAction(row).run })}
    ${button({ label: 'Row menu', icon: 'more', iconOnly: true, menu: true, onClick: (at) => openRowMenu(at, row) })}
    ${closeButton()}
  </header>`;

/** @param {{ data?: EventDetails, error: Error | null }} selected */
export function detailPane({ data: row, error }) {
  if (error) return html`<header>${banner('error', error.message)}${spacer()}${closeButton()}</header>`;
  if (!row) return nothing;
  return html`
    ${heading(row)}
    <div class="tl-detail-body" tabindex="0" role="group" aria-label="Details">
      <div class="tl-content">
        <pre>${row.text}</pre>
        ${row.end_text ? html`<pre><span class="faint">→ </span>${row.end_text}</pre>` : nothing}
        ${(row.payload ?? null) === null ? nothing : keyValueTree(row.payload)}
        ${storedStack(row.stack_id)}
        ${row.attachments?.map(attachmentLink)}
        ${notesOfRow(row)}
      </div>
      ${facts(row)}
    </div>`;
}
