// Writes the public headers' enums, structs and functions as C#, for scripts/generate-from-headers.js.
import { flatFunctions, headers } from './public-api.js';

/** The access and the name of each enum in C#. */
const ENUMS = {
  ph_status: 'internal Status',
  ph_type: 'internal FieldType',
  ph_link: 'internal LinkKind',
  ph_position: 'internal PositionKind',
  ph_shape_kind: 'internal ShapeKind',
  ph_modifier_kind: 'internal ModifierKind',
  ph_variable_type: 'internal VariableType',
  ph_when_full: 'public WhenFull',
  ph_report_policy: 'public ReportPolicy',
  ph_switch: 'public RecordingKind',
  ph_role: 'public WorldRole',
  ph_severity: 'public Severity',
  ph_seen_kind: 'public SeenKind',
  ph_state: 'public RowState',
  ph_result: 'public ReportResult',
};

/** The C# type of each C type that is not a struct of Native. The last five are public structs with the same layout. */
const TYPES = {
  void: 'void', bool: 'byte', char: 'byte', int: 'int', float: 'float', double: 'double', size_t: 'UIntPtr',
  uint8_t: 'byte', int32_t: 'int', uint32_t: 'uint', int64_t: 'long', uint64_t: 'ulong',
  ph_ref: 'Ref', ph_vec3: 'Vec3', ph_quat: 'Quat', ph_transform: 'Placement', ph_rgba: 'Rgba',
};

/** The structs that the library hands over, and the public structs that are copies of them. */
const COPIES = {
  ph_event_info: 'TimelineEvent', ph_report_info: 'ReportInfo', ph_provider_info: 'ProviderInfo',
  ph_row_info: 'RowInfo', ph_answer: 'CommandAnswer', ph_completion: 'CommandCompletion', ph_log_entry: 'LogLine',
  ph_draw_line: 'DrawLine', ph_draw_triangle: 'DrawTriangle', ph_draw_text: 'DrawText',
};

/** These neither block nor call back, so .NET may skip the collector's handshake. */
const BRIEF = ['ph_zone_begin', 'ph_zone_end'];
const KEYWORDS = ['base', 'object', 'params', 'string'];

const blocksOf = (/** @type {string} */ kind) =>
  [...headers.matchAll(new RegExp(`^typedef ${kind} (ph_\\w*[a-z\\d]) \\{([^}]*)\\}`, 'gm'))];
const structs = blocksOf('struct').filter(([, name]) => !(name in TYPES));
const pascalCase = (/** @type {string[]} */ words) =>
  words.map((word) => word[0].toUpperCase() + word.slice(1).toLowerCase()).join('');
const escaped = (/** @type {string} */ name) => (KEYWORDS.includes(name) ? `@${name}` : name);

/** @param {string} type in C */
function typeOf(type) {
  const name = type.replace(/\b(const|volatile)\b|[*\s]/g, '');
  const integer = headers.match(new RegExp(`^typedef (\\w+) ${name};`, 'm'))?.[1] ?? '';
  const struct = structs.find((it) => it[1] === name)?.[1];
  const known = TYPES[name] ?? TYPES[integer] ?? ENUMS[name]?.split(' ')[1] ?? struct;
  if (type.includes('*')) return known && name !== 'void' ? `${known}*` : 'IntPtr';
  if (!known) throw new Error(`${name} has no C# type. Add it to scripts/lib/csharp-declarations.js.`);
  return known;
}

/**
 * Splits a declaration such as "const char *name" or "float values[10]". A function pointer becomes a void pointer.
 * @param {string} text
 */
function parse(text) {
  const callback = text.match(/\(\*(\w+)\)/);
  if (callback) return { type: 'void *', name: callback[1], count: 0 };
  const [, type, name, count = 0] = text.replace('PH_ZERO_', '').trim().match(/^([^]*?) ?(\w+)(?:\[(\d+)\])?$/) ?? [];
  return { type, name: escaped(name), count: Number(count) };
}

/** @param {string} list of parameters or declarators, in which those of a function pointer do not count */
const split = (list) => list.replace(/(\(\*\w+\))\([^)]*\)/g, '$1').split(',');

/**
 * How C# code sees a value from C: its type, the expression that converts it, and what stands for none.
 * @param {string} type in C
 * @param {string} raw
 */
function resultOf(type, raw) {
  return {
    'void': ['void'],
    'const char *': ['string', `Utf8.Read(${raw})`, '""'],
    'bool': ['bool', `${raw} != 0`, 'false'],
    'size_t': ['int', `(int)${raw}`, '0'],
  }[type] ?? [typeOf(type), raw, `default(${typeOf(type)})`];
}

/** @param {string[]} block */
function enumOf([, name, body]) {
  const members = [...body.matchAll(/PH_(\w+) = (\d+)/g)]
    .map(([, words, value]) => ({ words: words.split('_'), value }));
  while (members.every(({ words }) => words.length > 1 && words[0] === members[0].words[0])) {
    for (const member of members) member.words = member.words.slice(1);
  }
  const [access, title] = ENUMS[name]?.split(' ') ?? [typeOf(name)];
  const lines = members.map(({ words, value }) => `        ${pascalCase(words)} = ${value},`);
  return `    /// <summary>This is ${name} in porthole.h.</summary>
    ${access} enum ${title}
    {
${lines.join('\n')}
    }`;
}

/**
 * C# has fixed arrays only of numbers, so an array of structs becomes a field for each element.
 * @param {string} body of a struct
 */
function fieldsOf(body) {
  return body.split(';').filter((text) => text.trim()).flatMap((text) => {
    const [first, ...others] = split(text);
    const field = parse(first);
    if (field.count > 0 && field.type.startsWith('ph_')) {
      return Array.from({ length: field.count }, (_, i) => ({ ...field, name: field.name + i, count: 0 }));
    }
    return [field, ...others.map((name) => ({ ...field, name: name.trim() }))];
  });
}

/** @param {string[]} block */
function structOf([, name, body]) {
  const lines = fieldsOf(body).map((it) =>
    (it.count > 0 ? `fixed ${typeOf(it.type)} ${it.name}[${it.count}]` : `${typeOf(it.type)} ${it.name}`));
  return `    internal unsafe struct ${name}\n    {\n${lines.map((line) => `        public ${line};\n`).join('')}    }`;
}

/** @param {string[]} block */
function copyOf([, name, body]) {
  const members = fieldsOf(body).map((it) => {
    const [type, value] = resultOf(it.type, `given->${it.name}`);
    return { type, value, title: pascalCase(it.name.replace('@', '').split('_')) };
  });
  return `    /// <summary>This is a copy of a ${name}, whose members porthole.h describes.</summary>
    public readonly unsafe struct ${COPIES[name]}
    {
        internal ${COPIES[name]}(${name}* given)
        {
${members.map(({ title, value }) => `            ${title} = ${value};`).join('\n')}
        }

${members.map(({ type, title }) => `        public ${type} ${title} { get; }`).join('\n')}
    }`;
}

const parametersOf = (/** @type {string} */ list) => (list === 'void' ? [] : split(list).map(parse));

/** @param {import('./public-api.js').Declaration} declaration */
function importOf({ type, name, parameters = '' }) {
  const formal = parametersOf(parameters).map((it) => `${typeOf(it.type)} ${it.name}`);
  const brief = BRIEF.includes(name) ? '#if NET\n            [SuppressGCTransition]\n#endif\n' : '';
  return `${brief}            [DllImport(Library.Name, CallingConvention = CallingConvention.Cdecl)] ` +
    `public static extern ${typeOf(type)} ${name}(${formal.join(', ')});`;
}

/**
 * A function with C#'s strings and bools, and without the lengths and sizes that follow from its other parameters.
 * @param {import('./public-api.js').Declaration} declaration
 */
function wrapperOf({ type, name, parameters = '' }) {
  const all = parametersOf(parameters);
  const formal = [];
  const actual = all.map((it) => {
    if (it.name === 'length') return 'utf8.LastLength';
    if (it.name.endsWith('_size')) {
      const sized = all.find((other) => other.name.startsWith(it.name.replace(/_size$/, '')));
      return `(UIntPtr)sizeof(${typeOf(sized?.type.replace('*', '') ?? '')})`;
    }
    const [given, passed] = {
      'const char *': ['[AllowNull] string', `utf8.Of(${it.name})`],
      'bool': ['bool', `${it.name} ? (byte)1 : (byte)0`],
      'size_t': ['int', `(UIntPtr)Math.Max(${it.name}, 0)`],
    }[it.type] ?? [typeOf(it.type), it.name];
    formal.push(`${given} ${it.name}`);
    return passed;
  });
  const call = `Imports.${name}(${actual.join(', ')})`;
  const [result, value, otherwise] = resultOf(type, call);
  const scope = call.includes('utf8.') ? 'using (var utf8 = Utf8.Begin()) ' : '';
  const signature = `        public static ${result} ${name}(${formal.join(', ')})`;
  const statement = value ? `return ${value};` : `${call};`;
  const last = value ? ` return ${otherwise};` : '';
  return {
    on: `${signature} { if (Library.IsLoaded) { ${scope}${statement} }${last} }`,
    off: `${signature} {${last} }`,
  };
}

/** @param {string} notice says that the file is generated */
export function csharpDeclarations(notice) {
  const copies = structs.filter(([, name]) => name in COPIES).map(copyOf);
  const wrappers = flatFunctions.map(wrapperOf);
  return `// <auto-generated>
// The C library's enums, structs and functions. Without PORTHOLE or the library, each function does nothing.
// ${notice}
// </auto-generated>
#pragma warning disable 0649, 1591
using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.InteropServices;

namespace Porthole
{
${[...blocksOf('enum').map(enumOf), ...structs.map(structOf), ...copies].join('\n\n')}

    internal static unsafe class Native
    {
#if PORTHOLE
${wrappers.map(({ on }) => on).join('\n')}

        internal static class Imports
        {
${flatFunctions.map(importOf).join('\n')}
        }
#else
${wrappers.map(({ off }) => off).join('\n')}
#endif
    }
}
`;
}
