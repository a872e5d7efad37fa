// New gates and rows as text, and that text added to a table file with every other byte kept.
import { isDeepStrictEqual } from 'node:util';
import { Document, isMap, isScalar, isSeq, parseDocument, visit, type YAMLSeq } from 'yaml';
import { indent } from '../base/words.js';
import { json } from '../mutate/json-syntax.js';
import { TextView } from '../mutate/line-ends.js';
import { editAt, pointerTo } from '../mutate/pointer.js';
import { lineEnd, lineStart } from '../mutate/syntax.js';
import { yaml } from '../mutate/yaml-syntax.js';
import type { GateDefinition, RowDefinition } from '../table/schema.js';

export interface Additions {
  gates?: Record<string, GateDefinition>;
  rows: RowDefinition[];
}

/** Lets an editor check the table. It needs gate-mutate in the project's own node_modules. */
export const SCHEMA_LINE = '# yaml-language-server: $schema=../node_modules/gate-mutate/dist/schema.json\n';

const HEADER = `# Each row breaks what one check watches, and the gate must then fail and name that check.
# To find rows: npx gate-mutate add --auto. To write one: npx gate-mutate add FILE
`;

const COMMENTS: Record<string, string> = {
  sources: "The gate's own code. When it or any tool's settings change, --staged and --changed run all of its rows.",
  checks: 'Which checks need a row.',
  exempt: 'Checks that need no row, and why.',
};

/** Stands before a character that is to be written as an escape. See disguise.ts. */
export const ESCAPE_NEXT = '\uf8ff';

const LONGEST_INLINE_LIST = 90;

const fitsOnALine = (list: YAMLSeq): boolean =>
  !isMap(list.items[0]) && list.items.join(', ').length <= LONGEST_INLINE_LIST;

/** A row as an entry of a YAML list, with each step on a line. */
export function rowText(row: RowDefinition): string {
  const document = new Document([row], { aliasDuplicateObjects: false });
  visit(document, {
    Map: (_key, node, ancestors) => void (node.flow = ancestors.length > 2),
    Seq: (_key, node, ancestors) => void (node.flow = ancestors.length > 1 && fitsOnALine(node)),
    Scalar(key, node, ancestors) {
      if (key !== 'value' || typeof node.value !== 'string') return;
      const isOfStep = ancestors.filter(isMap).length > 1;
      // A regex reads best with no second backslash.
      if (isOfStep && /\\|"/.test(node.value) && /^[ -&(-~]*$/.test(node.value)) node.type = 'QUOTE_SINGLE';
      else if (isOfStep || node.value.includes(ESCAPE_NEXT)) node.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }).trimEnd();
}

/** Gates as entries of a YAML map. A key is explained where it first stands. */
function gatesText(gates: Record<string, GateDefinition>): string {
  const document = new Document(gates, { aliasDuplicateObjects: false });
  const explained = new Set<string>();
  visit(document, {
    Pair(_key, pair, ancestors) {
      const name = String(pair.key);
      if (isSeq(pair.value)) pair.value.flow = fitsOnALine(pair.value);
      if (ancestors.filter(isMap).length !== 2 || !COMMENTS[name] || explained.has(name)) return;
      explained.add(name);
      pair.key = Object.assign(document.createNode(name), { commentBefore: ` ${COMMENTS[name]}` });
    },
  });
  return document.toString({ flowCollectionPadding: false, lineWidth: 0 }).trimEnd();
}

/** The text of a table file that holds only these. */
export function tableText({ gates = {}, rows }: Additions): string {
  const names = Object.keys(gates).join();
  const head = names === '' ? [] : names === 'gate' ? [gatesText(gates)] : ['gates:', indent(gatesText(gates))];
  return `${HEADER}${[...head, 'rows:', ...rows.map((row) => indent(rowText(row)))].join('\n')}\n`;
}

/** Adds entries to the list or map under a top-level key. Gives nothing where that is written in brackets. */
function withBlockEntries(content: string, key: string, entries: string): string | undefined {
  const view = new TextView(content);
  const { text } = view;
  const top = parseDocument(text).contents;
  const pair = isMap(top) ? top.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
  const old = pair?.value;
  const filled = (isSeq(old) || isMap(old)) && old.items.length > 0;
  if (isMap(top) && (top.flow || (filled && old.flow))) return undefined;

  const margin = filled ? text.slice(lineStart(text, old.range[0]), old.range[0]) : '  ';
  const isLast = !pair || (isMap(top) && pair === top.items.at(-1) && !/^\.\.\.\s*$/m.test(text));
  const end = isLast
    ? text.length
    : Math.min(text.length, lineEnd(text, text.slice(0, (old ?? pair.key).range[1]).trimEnd().length) + 1);
  const emptied =
    old && !filled && old.range[0] < old.range[1]
      ? [{ start: text.slice(0, old.range[0]).trimEnd().length, end: old.range[1], text: '' }]
      : [];
  const opening = `${end === 0 || text[end - 1] === '\n' ? '' : '\n'}${pair ? '' : `${key}:\n`}`;
  return view.replace([...emptied, { start: end, end, text: `${opening}${indent(entries, margin)}\n` }]);
}

/** Throws where the file is laid out so that more than the additions would change. */
export async function withAdditions(content: string, file: string, { gates = {}, rows }: Additions): Promise<string> {
  const isJson = /\.json$/i.test(file);
  const dataOf = (text: string) => ((isJson ? json : yaml).parse(new TextView(text).text) ?? {}) as Partial<Additions>;
  const before = dataOf(content);
  let edited = content;

  async function add(key: keyof Additions, all: object, block: string): Promise<void> {
    if (Object.keys(all).length === 0) return;
    const asBlock = isJson ? undefined : withBlockEntries(edited, key, block);
    if (asBlock !== undefined) edited = asBlock;
    else if (!before[key]) edited = await editAt(edited, file, `/${key}`, all);
    else {
      for (const [name, value] of Object.entries(all)) {
        edited = await editAt(edited, file, pointerTo([key, key === 'rows' ? '-' : name]), value);
      }
    }
  }
  await add('gates', gates, gatesText(gates));
  await add('rows', rows, rows.map(rowText).join('\n'));

  const expected = {
    ...before,
    ...(Object.keys(gates).length > 0 && { gates: { ...before.gates, ...gates } }),
    ...(rows.length > 0 && { rows: [...(before.rows ?? []), ...rows] }),
  };
  const plain = (data: object): unknown => JSON.parse(JSON.stringify(data));
  if (!isDeepStrictEqual(plain(dataOf(edited)), plain(expected))) throw new Error('more than the additions changed');
  return edited;
}
