// Turns the response schemas of openapi.json into the JSDoc types of web/lib/types.js.

/**
 * As much of JSON Schema as the server uses.
 * @typedef {{ $ref?: string, type?: string, anyOf?: Schema[], enum?: string[], items?: Schema, maxItems?: number,
 *   properties?: Record<string, Schema>, required?: string[], additionalProperties?: Schema,
 *   description?: string }} Schema
 */

const MAX_COLUMNS = 120;
const HEAD = '// What the REST API sends. scripts/generate-types makes this file from the routes\' declarations.';
const ANSWER = `/**
 * @template {string} Path
 * @typedef {Path extends keyof Routes ? Routes[Path] : any} Answer
 */`;

/**
 * @param {Schema} schema
 * @returns {string}
 */
function typeOf(schema) {
  if (schema.$ref) return schema.$ref.slice(schema.$ref.lastIndexOf('/') + 1);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' | ');
  if (schema.enum) return schema.enum.map((choice) => `'${choice}'`).join(' | ');
  if (schema.additionalProperties) return `Record<string, ${typeOf(schema.additionalProperties)}>`;
  if (schema.items) {
    const item = typeOf(schema.items);
    if (schema.maxItems) return `[${Array(schema.maxItems).fill(item).join(', ')}]`;
    return schema.items.anyOf || schema.items.enum ? `(${item})[]` : `${item}[]`;
  }
  if (schema.properties) {
    const members = Object.entries(schema.properties)
      .map(([name, field]) => `${name}${schema.required?.includes(name) ? '' : '?'}: ${typeOf(field)}`);
    return `{ ${members.join(', ')} }`;
  }
  return schema.type === 'integer' ? 'number' : schema.type ?? 'unknown';
}

/** @param {string[]} lines which are broken at spaces where they are too long */
function comment(lines) {
  if (lines.length === 1 && `/** ${lines[0]} */`.length <= MAX_COLUMNS) return `/** ${lines[0]} */`;
  const broken = [];
  for (const line of lines) {
    const [first, ...rest] = line.split(/(?<=\S) /);
    broken.push(` * ${first}`);
    for (const piece of rest) {
      if (`${broken.at(-1)} ${piece}`.length <= MAX_COLUMNS) broken[broken.length - 1] += ` ${piece}`;
      else broken.push(` *     ${piece}`);
    }
  }
  return ['/**', ...broken, ' */'].join('\n');
}

/** @param {[string, Schema]} entry */
function typedef([name, schema]) {
  if (!schema.properties) return comment([`@typedef {${typeOf(schema)}} ${name}`]);
  const properties = Object.entries(schema.properties).map(([key, field]) => {
    const shownKey = schema.required?.includes(key) ? key : `[${key}]`;
    return `@property {${typeOf(field)}} ${shownKey} ${field.description ?? ''}`.trimEnd();
  });
  return comment([`@typedef {object} ${name}`, ...properties]);
}

/**
 * The text of web/lib/types.js.
 * @param {{ components: { schemas: Record<string, Schema> }, paths: Record<string, any> }} openapi
 */
export function dashboardTypes({ components, paths }) {
  const routes = Object.entries(paths).flatMap(([path, { get }]) => {
    const schema = get?.responses[200].content['application/json']?.schema;
    return schema ? [`  '${path}': ${typeOf(schema)},`] : [];
  });
  const typedefs = Object.entries(components.schemas).sort(([a], [b]) => (a < b ? -1 : 1)).map(typedef);
  const routeTable = comment(['What each GET route answers.', '@typedef {{', ...routes, '}} Routes']);
  return `${[HEAD, ...typedefs, routeTable, ANSWER, 'export {};'].join('\n\n')}\n`;
}
