// Turns a file and line from a session into the URL that opens them in the user's editor.
//
// Only the user's own pattern decides where a link leads. A session's text goes in percent-encoded, after the scheme
// and the host, and never names another machine's share.

/** @typedef {{ pattern: string, mappings: string }} EditorSettings `mappings` has a line "FROM = TO" for each folder */

export const EDITOR_PRESETS = {
  'VS Code': 'vscode://file/{path}:{line}',
  VSCodium: 'vscodium://file/{path}:{line}',
  Cursor: 'cursor://file/{path}:{line}',
  Zed: 'zed://file/{path}:{line}',
  CLion: 'clion://open?file={path}&line={line}',
  Rider: 'rider://open?file={path}&line={line}',
  'CLion, through Toolbox': 'jetbrains://clion/navigate/reference?project=PROJECT&path={path}:{line0}',
  'Rider, through Toolbox': 'jetbrains://rd/navigate/reference?project=PROJECT&path={path}:{line0}',
  'Sublime Text': 'subl://open?url=file:///{path}&line={line}',
};

const SCHEMES_THAT_RUN = ['javascript', 'vbscript', 'data', 'blob'];

/**
 * Says what is wrong with a pattern, or gives null.
 * @param {string} pattern
 */
export function patternProblem(pattern) {
  const scheme = pattern.match(/^([a-z][a-z\d+.-]*):/i)?.[1].toLowerCase();
  if (!scheme) return 'The pattern must start with a scheme, such as vscode:';
  if (SCHEMES_THAT_RUN.includes(scheme)) return `A ${scheme}: URL opens no editor`;
  if (!pattern.includes('{path}')) return 'The pattern needs {path}';
  if (!/^[^:]+:\/\/[^/?#{}\\\s]+[/?]/.test(pattern)) return 'The pattern needs a host before {path}, as in vscode://file/';
  return null;
}

/**
 * The path with forward slashes, and with ".." only at the start of a relative one.
 * @param {string} path
 */
function normalized(path) {
  const slashed = path.replaceAll('\\', '/');
  const root = slashed.match(/^(\/\/[^/]*\/?|\/|[a-z]:\/|~\/)/i)?.[0] ?? '';
  const parts = [];
  for (const part of slashed.slice(root.length).split('/')) {
    if (part === '' || part === '.') continue;
    if (part !== '..') parts.push(part);
    else if (parts.length > 0 && parts.at(-1) !== '..') parts.pop();
    else if (root === '') parts.push(part);
  }
  return root + parts.join('/');
}

/** @param {string} path */
const isRelative = (path) => !/^(\/|[a-z]:\/|~\/)/i.test(path);

/**
 * What follows a folder in a path, or null if the path is elsewhere. The folder "" has every relative path.
 * @param {string} folder
 * @param {string} path
 */
function pathWithin(folder, path) {
  if (folder === '') return isRelative(path) ? path : null;
  const start = folder.endsWith('/') ? folder : `${folder}/`;
  const ignoresCase = /^[a-z]:/i.test(folder);
  const isInside = ignoresCase ? path.toLowerCase().startsWith(start.toLowerCase()) : path.startsWith(start);
  return isInside ? path.slice(start.length) : null;
}

/**
 * The file's path on this machine, by the longest folder that is mapped. It is null where that cannot be known.
 * @param {string} file
 * @param {string} mappings
 */
export function localPath(file, mappings) {
  const path = normalized(file);
  const rules = mappings.split('\n').map((line) => line.match(/^\s*(.+?)\s*=\s*(.+?)\s*$/)).filter((rule) => rule !== null)
    .map(([, from, to]) => ({ from: normalized(from), to }))
    .sort((a, b) => b.from.length - a.from.length);
  for (const { from, to } of rules) {
    const rest = pathWithin(from, path);
    if (rest === null) continue;
    // A folder with no root, as for a repository's page, gets one so that ".." cannot leave it.
    const folder = normalized(to).replace(/\/$/, '');
    return normalized(`${isRelative(`${folder}/`) ? '/' : ''}${folder}/${rest}`);
  }
  return /^(\/(?!\/)|[a-z]:\/)/i.test(path) ? path : null;
}

/**
 * The URL for a file and line, or null if the settings give none.
 * @param {EditorSettings} settings
 * @param {string} file
 * @param {number | null} [line]
 */
export function sourceUrl({ pattern, mappings }, file, line) {
  const path = localPath(file, mappings);
  if (path === null || patternProblem(pattern) || /[\p{Cc}\p{Cs}]/u.test(path)) return null;
  const encoded = path.split('/').map(encodeURIComponent).join('/').replace(/^([a-z])%3A/i, '$1:');
  const number = Number.isSafeInteger(line) ? Math.max(Number(line), 1) : 1;
  /** @type {Record<string, string | number>} */
  const values = {
    '/{path}': `/${encoded.replace(/^\//, '')}`, '{path}': encoded, '{line}': number, '{line0}': number - 1,
  };
  return pattern.replace(/\/?\{path\}|\{line0?\}/g, (field) => String(values[field]));
}
