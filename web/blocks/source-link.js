// A file and line as a link that opens the user's editor, and the settings for that.
/** @import { EditorSettings } from '../lib/source-urls.js' */
/** @import { Anchor } from './popover.js' */
import { html, live, nothing } from '/vendor/lit.js';
import { EDITOR_PRESETS, localPath, patternProblem, sourceUrl } from '../lib/source-urls.js';
import { preference } from '../state/preferences.js';
import { copyText } from '../state/transfer.js';
import { banner } from './layout.js';
import { openMenu } from './menu.js';
import { openPopover } from './popover.js';
import { inputValue, loadStyles } from './view.js';

await loadStyles(new URL('../styles/source.css', import.meta.url));

const pattern = preference('editor-pattern', EDITOR_PRESETS['VS Code']);
const mappings = preference('editor-mappings', '');

/** @returns {EditorSettings} */
const settings = () => ({ pattern: pattern.value, mappings: mappings.value });

/**
 * What the settings make of the file that the user asked for.
 * @param {string} file
 * @param {number | null | undefined} line
 */
function outcome(file, line) {
  const href = sourceUrl(settings(), file, line);
  if (href) return html`<p>${anchor(href, `Open ${localPath(file, mappings.value)}`)}</p>`;
  if (patternProblem(pattern.value)) return nothing;
  let example = `${file.replace(/[\\/][^\\/]*$/, '')} = /path/on/this/machine`;
  if (file.startsWith('~')) example = '~ = /home/you';
  else if (!/^[\\/]/.test(file)) example = '. = /path/to/the/build/folder';
  return html`
    <p class="muted">To open <span class="mono">${file}</span>, add a line such as <code>${example}</code></p>`;
}

/**
 * @param {Anchor} at
 * @param {{ file: string, line?: number | null }} [site] the one that the user is trying to open
 */
export const openEditorSettings = (at, site) => openPopover(at, 'Editor', () => {
  const problem = patternProblem(pattern.value);
  const isPreset = Object.values(EDITOR_PRESETS).includes(pattern.value);
  return html`
    <div class="editor-settings">
      <label>Open source files in
        <select @change=${(/** @type {Event} */ event) => (pattern.value = inputValue(event))}>
          ${Object.entries(EDITOR_PRESETS).map(([name, value]) => html`
            <option value=${value} .selected=${live(value === pattern.value)}>${name}</option>`)}
          <option disabled .selected=${live(!isPreset)}>Your own pattern</option>
        </select>
      </label>
      <label>URL pattern
        <input class="mono" spellcheck="false" .value=${live(pattern.value)}
          @input=${(/** @type {Event} */ event) => (pattern.value = inputValue(event).trim())}>
      </label>
      ${problem ? banner('warning', problem) : nothing}
      <label>Folders, as built = on this machine
        <textarea class="mono" rows="3" spellcheck="false" placeholder="~ = /home/you" .value=${live(mappings.value)}
          @input=${(/** @type {Event} */ event) => (mappings.value = inputValue(event))}></textarea>
      </label>
      ${site ? outcome(site.file, site.line) : nothing}
    </div>`;
});

/**
 * An editor's URL leaves the page as it is. A web page's would replace it, so that gets a tab.
 * @param {string} href
 * @param {unknown} content
 */
const anchor = (href, content) => html`
  <a class="link" href=${href} target=${/^https?:/i.test(href) ? '_blank' : nothing} rel="noreferrer">${content}</a>`;

/**
 * A link to a file and line, or nothing without a file. Where the file's place on this machine is not known, a click
 * asks for it. A right click offers to copy the path.
 * @param {string | null | undefined} file
 * @param {number | null} [line]
 * @param {{ whole?: boolean }} [appearance] `whole` shows the file's folders too
 */
export function sourceLink(file, line, { whole = false } = {}) {
  if (!file) return nothing;
  const site = line ? `${file}:${line}` : file;
  const label = html`<bdi>${whole ? site : site.split(/[\\/]/).at(-1)}</bdi>`;
  const href = sourceUrl(settings(), file, line);
  /** @param {MouseEvent} event */
  const showMenu = (event) => {
    const link = /** @type {Element} */ (event.currentTarget);
    event.stopPropagation();
    openMenu(event, 'Source', [
      { label: 'Copy the path', icon: 'copy', run: () => copyText(site) },
      { label: 'Editor settings…', icon: 'open', run: () => openEditorSettings(link, { file, line }) },
    ]);
  };
  /** @param {MouseEvent} event */
  const askForFolder = (event) => openEditorSettings(event, { file, line });
  return html`<span class="source-link" title=${site} @contextmenu=${showMenu}
    @click=${(/** @type {Event} */ event) => event.stopPropagation()}>${href
    ? anchor(href, label)
    : html`<button type="button" class="link" @click=${askForFolder}>${label}</button>`}</span>`;
}
