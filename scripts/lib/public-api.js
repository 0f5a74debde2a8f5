// Reads the declarations in the public headers, for the files that are generated from them and the tests of bindings.
import { readFileSync, readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const INCLUDE = fileURLToPath(new URL('../../server/include/', import.meta.url));

/** The text of porthole.h and its parts, without comments. */
export const headers = ['porthole.h', ...readdirSync(`${INCLUDE}porthole`).sort().map((name) => `porthole/${name}`)]
  .map((name) => readFileSync(INCLUDE + name, 'utf8').replace(/\/\*[^]*?\*\//g, ''))
  .join('\n');

/**
 * A variable has no parameters.
 * @typedef {{ type: string, name: string, parameters: string | undefined }} Declaration
 */

/**
 * All that the library exports, by name.
 * @type {Declaration[]}
 */
export const declarations = [...headers.matchAll(/^PH_API ([^(;]*?) ?\b(ph_\w+)(?:\(([^;]*)\))?;/gm)]
  .map(([, type, name, parameters]) => ({ type, name, parameters }))
  .sort((a, b) => (a.name < b.name ? -1 : 1));

/** The functions that are for games to use. */
export const functions = declarations.filter(({ name, parameters }) => parameters !== undefined && !name.endsWith('_'));

/** Those that another language can call. */
export const flatFunctions = functions.filter(({ parameters }) => !/\.\.\.|va_list/.test(parameters ?? ''));

/** The forms whose names do not follow from what they do. */
const IRREGULAR_FORMS = {
  ph_snap_text: 'ph_snap_plain',
  ph_report_entry_with: 'ph_report_entry',
  ph_report_entry_with_sized: 'ph_report_entry',
  ph_zone_printf: 'ph_zone_text',
  ph_zone_text: 'ph_zone_text',
  ph_zone_object_id: 'ph_zone_object',
  ph_wrote_bits_at: 'ph_wrote',
  ph_shape_printf: 'ph_draw',
};

/**
 * What the forms of one call have in common. ph_log, ph_log_at, ph_log_v and ph_log_text are all "ph_log".
 * @param {string} name of a function, or of the macro that passes a size to one
 * @returns {string}
 */
export const callOf = (name) => IRREGULAR_FORMS[name] ?? name.replace(/_(at|v|text|sized)$/, '');
