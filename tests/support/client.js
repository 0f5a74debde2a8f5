// A client for the REST API. Routes are given without /api/v1.
import assert from 'node:assert/strict';
import { setDefaultResultOrder } from 'node:dns';

// Node 18 tries only the first address of localhost, and the server has no IPv6.
setDefaultResultOrder('ipv4first');

/** @typedef {Record<string, unknown>} Query an array repeats its parameter, and undefined leaves it out */

export class Client {
  /** The server, with no trailing slash. */
  url = '';

  /**
   * Any request, whatever its status. An object as the body is sent as JSON.
   * @param {string} method
   * @param {string} route
   * @param {{query?: Query, body?: any, headers?: Record<string, string>}} [options]
   */
  async request(method, route, { query = {}, body, headers } = {}) {
    const url = new URL(`${this.url}/api/v1${route}`);
    for (const [name, values] of Object.entries(query)) {
      for (const value of [values].flat()) if (value !== undefined) url.searchParams.append(name, String(value));
    }
    const isRaw = body === undefined || typeof body === 'string' || body instanceof Uint8Array;
    const response = await fetch(url, { method, headers, body: isRaw ? body : JSON.stringify(body) });
    const bytes = Buffer.from(await response.arrayBuffer());
    const text = bytes.toString();
    const isJson = response.headers.get('content-type')?.startsWith('application/json') && text !== '';
    return { status: response.status, headers: response.headers, bytes, text, json: isJson ? JSON.parse(text) : null };
  }

  /**
   * The JSON answer. Fails on any status but 2xx.
   * @param {string} route
   * @param {Query} [query]
   */
  async get(route, query) {
    return jsonOf(route, await this.request('GET', route, { query }));
  }

  /**
   * The JSON answer. Fails on any status but 2xx.
   * @param {string} route
   * @param {any} [body]
   * @param {Query} [query]
   */
  async post(route, body = {}, query = {}) {
    return jsonOf(route, await this.request('POST', route, { body, query }));
  }

  /**
   * The rows of every page of a list.
   * @param {string} route
   * @param {Query} [query]
   */
  async list(route, query = {}) {
    const pages = [];
    let after;
    do {
      const page = await this.get(route, { ...query, after: after ?? query.after });
      pages.push(Object.values(page).find(Array.isArray));
      after = page.next;
    } while (after);
    return pages.flat();
  }
}

/**
 * @param {string} route
 * @param {{status: number, text: string, json: any}} response
 */
function jsonOf(route, { status, text, json }) {
  assert.ok(status >= 200 && status < 300, `${route} answered ${status}: ${text}`);
  return json;
}
