// One frame of one object: a row for each stage, and a column for each field.
/** @import { Finding, Stage, Story } from '../../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { severityIcon } from '../../blocks/marks.js';
import { formatDuration, formatName, formatSite } from '../../lib/format.js';
import { changeText, digitsToTellApart, hasNan, readingText, readingWithRaw } from '../../lib/traced-values.js';

const CELL_DIGITS = 6;

/** @param {Finding} finding */
export function severityOf({ finding }) {
  if (finding === 'first_nan') return 'error';
  return finding === 'did_not_change' ? 'warning' : 'info';
}

/**
 * @param {string} sign
 * @param {string} meaning
 */
const mark = (sign, meaning) =>
  html`<span class="faint" role="img" aria-label=${meaning} title=${meaning}>${sign}</span>`;

/**
 * @param {Stage} stage
 * @param {string} field
 * @param {number} [digits]
 */
function cell(stage, field, digits) {
  const writes = stage.writes.filter((write) => write.field === field);
  const last = writes.at(-1);
  if (last) {
    const title = writes.map((write) => `${changeText(write, readingWithRaw)} ${formatSite(write)}`.trim()).join('\n');
    return html`
      <span class="trace-write ${hasNan(last.new) ? 'tone-error' : 'tone-busy'}" title=${title}>
        ${readingText(last, 'new', digits)}${writes.length > 1 ? html` <small>×${writes.length}</small>` : nothing}
      </span>`;
  }
  if (stage.kind !== 'stage') return nothing;
  if (stage.may_have_written.includes(field)) return mark('?', 'Ran beside other stages, and may have written it');
  return stage.is_complete ? mark('·', 'Ran and did not write it') : mark('?', 'Not known');
}

/**
 * @param {Story} story
 * @param {Finding[]} findings
 * @param {string | null} chosen
 * @param {(field: string) => unknown} choose
 */
export function storyGrid({ fields, stages }, findings, chosen, choose) {
  /** @param {(field: Story['fields'][0]) => unknown} content */
  const cells = (content) => fields.map((it) => html`
    <td class="number ${it.field === chosen ? 'chosen' : ''}">${content(it)}</td>`);
  const digits = new Map(fields.map(({ field, before, after }) => {
    const written = stages.flatMap(({ writes }) => writes).filter((write) => write.field === field);
    return [field, digitsToTellApart([before, after, ...written.map((write) => write.new)], CELL_DIGITS)];
  }));
  /** @param {'before' | 'after'} key */
  const states = (key) =>
    cells((it) => html`<span title=${readingWithRaw(it, key)}>${readingText(it, key, digits.get(it.field))}</span>`);
  /** @param {string} field */
  const heading = (field) => {
    const finding = findings.find((it) => it.field === field);
    return html`
      <th scope="col" class="number ${field === chosen ? 'chosen' : ''}">
        <button type="button" aria-label=${field} aria-pressed=${field === chosen} title=${finding?.text ?? nothing}
          @click=${() => choose(field)}>${finding ? severityIcon(severityOf(finding)) : nothing}${field}</button>
      </th>`;
  };
  return html`
    <div class="trace-grid" role="region" aria-label="Stages and fields" tabindex="0">
      <table>
        <thead>
          <tr>
            <th scope="col">Stage</th><th scope="col" class="number">Time</th>
            ${fields.map(({ field }) => heading(field))}<td class="filler"></td>
          </tr>
        </thead>
        <tbody>
          <tr class="state"><th scope="row">Before</th><td></td>${states('before')}<td></td></tr>
          ${stages.map((stage) => html`
            <tr class=${stage.kind === 'stage' ? '' : 'aside'}>
              <th scope="row" class="clip" title=${stage.stage}>${formatName(stage.stage)}</th>
              <td class="number faint">${stage.duration_ns === null ? '' : formatDuration(stage.duration_ns)}</td>
              ${cells((it) => cell(stage, it.field, digits.get(it.field)))}<td></td>
            </tr>`)}
          <tr class="state"><th scope="row">After</th><td></td>${states('after')}<td></td></tr>
        </tbody>
      </table>
    </div>`;
}
