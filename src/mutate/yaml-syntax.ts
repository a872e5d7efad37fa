import {
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  parse,
  parseDocument,
  Scalar,
  stringify,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import {
  addMember,
  type Keys,
  lineEnd,
  lineStart,
  removeMember,
  type Span,
  startsLine,
  type Syntax,
} from './syntax.js';

const OPTIONS = { stringKeys: true, uniqueKeys: false, logLevel: 'error' } as const;

/** A value on one line, which is valid at any indentation and inside brackets. It keeps the single quotes of what it replaces. */
function inline(value: unknown, old?: unknown): string {
  if (isScalar(old) && old.type === 'QUOTE_SINGLE' && typeof value === 'string' && /^[ -~]*$/.test(value)) {
    return `'${value.replaceAll("'", "''")}'`;
  }
  const plain = typeof value === 'string' && /^[\w./@ -]+$/.test(value);
  return plain ? stringify(value, { lineWidth: 0, version: '1.1' }).trimEnd() : JSON.stringify(value);
}

function spanOf(text: string, item: unknown): Span {
  const nodes = (isPair(item) ? [item.key, item.value] : [item]).filter(isNode);
  const start = nodes[0]!.range![0];
  return { start, end: start + text.slice(start, nodes.at(-1)!.range![1]).trimEnd().length };
}

function locate(text: string, keys: Keys) {
  const parent = parseDocument(text, OPTIONS).getIn(keys.slice(0, -1), true) as YAMLMap | YAMLSeq;
  const key = keys.at(-1)!;
  const index = isMap(parent)
    ? parent.items.findIndex((pair) => isScalar(pair.key) && pair.key.value === key)
    : Number(key);
  const members = parent.items.map((item) => spanOf(text, item));
  return { parent, members, index, item: parent.items[index], open: parent.range![0] };
}

// Printing the document again would restyle all of it, so the text is spliced at the parser's offsets.
export const yaml: Syntax = {
  name: 'YAML',

  parse: (text) => parse(text, OPTIONS) as unknown,

  aliases: {
    parse(text) {
      const document = parseDocument(text, OPTIONS);
      // Throws for an alias that has lost its anchor.
      parse(text, OPTIONS);
      visit(document, { Alias: (_key, { source }) => new Scalar(`*${source}`) });
      return document.toJS() as unknown;
    },

    writeOut(text, keys) {
      const document = parseDocument(text, OPTIONS);
      const alias = keys.map((_, last) => document.getIn(keys.slice(0, last + 1), true)).find(isAlias);
      return alias && { ...spanOf(text, alias), text: JSON.stringify(alias.toJS(document)) };
    },
  },

  set(text, keys, value) {
    const { parent, members, index, item, open } = locate(text, keys);
    if (item !== undefined && !isPair(item)) return [{ ...members[index]!, text: inline(value, item) }];
    if (item !== undefined) {
      const [key, old] = [spanOf(text, item.key), spanOf(text, item.value ?? item.key)];
      const beside = old.start < old.end && old.start > key.end && old.start < lineEnd(text, key.end);
      const end = Math.max(old.end > old.start ? old.end : 0, text.indexOf(':', key.end) + 1);
      if (beside) return [{ ...old, text: inline(value, item.value) }];
      const anchor = isNode(item.value) && item.value.anchor ? `&${item.value.anchor} ` : '';
      return [{ start: key.end, end, text: `: ${anchor}${inline(value)}` }];
    }
    const member = isMap(parent) ? `${inline(keys.at(-1))}: ${inline(value)}` : inline(value);
    if (parent.flow) return addMember(text, open, members, member);
    const end = lineEnd(text, members.at(-1)!.end);
    const indent = ' '.repeat(open - lineStart(text, open));
    return [{ start: end, end, text: `\n${indent}${isMap(parent) ? '' : '- '}${member}` }];
  },

  unset(text, keys) {
    const { parent, members, index, open } = locate(text, keys);
    if (parent.flow) return removeMember(text, members, index);
    const startOf = ({ start }: Span) => (isMap(parent) ? start : text.lastIndexOf('-', start - 1));
    const [start, end] = [startOf(members[index]!), lineEnd(text, members[index]!.end)];
    if (members.length === 1) {
      const indent = keys.length > 1 && !isMap(parent) && startsLine(text, open) ? '  ' : '';
      return [{ start, end, text: indent + (isMap(parent) ? '{}' : '[]') }];
    }
    if (!startsLine(text, start)) return [{ start, end: startOf(members[index + 1]!), text: '' }];
    return [{ start: lineStart(text, start), end: Math.min(text.length, end + 1), text: '' }];
  },
};
