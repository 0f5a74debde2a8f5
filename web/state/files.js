// Files to and from the user's disk.

const REVOKE_AFTER_MS = 60000;

/**
 * @param {string} url of a route that answers with an attachment
 * @param {string} [name] in place of the one that the server gives
 */
export function download(url, name = '') {
  Object.assign(document.createElement('a'), { href: url, download: name }).click();
}

/** @param {File} file */
export function saveFile(file) {
  const url = URL.createObjectURL(file);
  download(url, file.name);
  setTimeout(() => URL.revokeObjectURL(url), REVOKE_AFTER_MS);
}

/** @param {(files: File[]) => unknown} onPicked */
export function pickFiles(onPicked) {
  const input = Object.assign(document.createElement('input'), { type: 'file', multiple: true });
  input.onchange = () => onPicked([...input.files ?? []]);
  input.click();
}
