// The WebSocket that pushes the game's status, reopened for as long as the tab lives.
/** @import { Status } from './types.js' */
import { apiUrl } from './api.js';

const RETRY_MS = 500;
const RETRY_REFUSED_MS = 5000;
/** The server sends at least twice a second, so this much silence means a stopped process or a dead link. */
const SILENCE_MS = 3000;

/**
 * @param {string} origin such as `http://localhost:7411`
 * @param {object} listener
 * @param {(status: Status) => void} listener.onStatus
 * @param {() => void} listener.onSilent
 * @param {(refusal: string | null) => void} listener.onClosed
 */
export function openLiveSocket(origin, listener) {
  const socket = new WebSocket(origin.replace(/^http/, 'ws') + apiUrl('/live', { topics: 'status' }));
  /** @type {string | null} */
  let refusal = null;
  let silence = 0;
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    clearTimeout(silence);
    silence = setTimeout(listener.onSilent, SILENCE_MS);
    if (message.type === 'status') listener.onStatus(message.status);
    if (message.type === 'error') refusal = message.error.message;
  };
  socket.onclose = () => {
    clearTimeout(silence);
    listener.onClosed(refusal);
    setTimeout(() => openLiveSocket(origin, listener), refusal ? RETRY_REFUSED_MS : RETRY_MS);
  };
}
