import fs from 'node:fs';
import path from 'node:path';
import { Document, isMap, isScalar, isSeq, parseDocument, visit } from 'yaml';
import { toBytes, toText } from '../base/bytes.js';
import { fingerprint, readState } from '../base/edit.js';
import { UsageError } from '../base/errors.js';
import { resolveLinks } from '../base/paths.js';
import { indent } from '../base/words.js';
import { json } from '../mutate/json-syntax.js';
import { TextView } from '../mutate/line-ends.js';
import { editAt } from '../mutate/pointer.js';
import { lineEnd, lineStart } from '../mutate/syntax.js';
import { yaml } from '../mutate/yaml-syntax.js';
import { TABLE_FOLDER } from '../table/find.js';
import type { Table } from '../table/model.js';
import type { RowDefinition } from '../table/schema.js';
import { create } from '../workspace/files.js';

/** A row as an entry of a YAML list, with each step on a line. */
export function rowText(row: RowDefinition): string {
  const document = new Document([row]);
  visit(document, {
    Map: (_key, node, ancestors) => void (node.flow = ancestors.length > 2),
    Seq: (_key, node, ancestors) => void (node.flow = ancestors.length > 1 && !isMap(node.items[0])),
    Scalar(key, node, ancestors) {
      if (key === 'value' && ancestors.filter(isMap).length > 1 && typeof node.value === 'string') {
        node.type = 'QUOTE_DOUBLE';
      }
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }).trimEnd();
}

const withInlineRow = (content: string, file: string, row: RowDefinition, hasRows: boolean): Promise<string> =>
  editAt(content, file, hasRows ? '/rows/-' : '/rows', hasRows ? row : [row]);

async function withYamlRow(content: string, file: string, row: RowDefinition): Promise<string> {
  const view = new TextView(content);
  const { text } = view;
  const contents = parseDocument(text).contents;
  const pair = isMap(contents) ? contents.items.find(({ key }) => isScalar(key) && key.value === 'rows') : undefined;
  const rows = pair?.value;
  const filled = isSeq(rows) && rows.items.length > 0;
  if (isMap(contents) && (contents.flow || (filled && rows.flow))) return withInlineRow(content, file, row, filled);

  const entry = indent(rowText(row), filled ? text.slice(lineStart(text, rows.range[0]), rows.range[0]) : '  ');
  const isLast = !pair || (isMap(contents) && pair === contents.items.at(-1) && !/^\.\.\.\s*$/m.test(text));
  const end = isLast
    ? text.length
    : Math.min(text.length, lineEnd(text, text.slice(0, (rows ?? pair.key).range[1]).trimEnd().length) + 1);
  const emptied =
    rows && !filled && rows.range[0] < rows.range[1]
      ? [{ start: text.slice(0, rows.range[0]).trimEnd().length, end: rows.range[1], text: '' }]
      : [];
  const added = `${end === 0 || text[end - 1] === '\n' ? '' : '\n'}${pair ? '' : 'rows:\n'}${entry}\n`;
  return view.replace([...emptied, { start: end, end, text: added }]);
}

/** Where a gate's next row goes: beside its last one, unless that is in code. */
export function tableFileFor({ gates, rows, files }: Table, gate: string): string {
  const beside = rows.filter((row) => row.targets.has(gate)).map((row) => row.place.file);
  return (
    [...files, gates.get(gate)!.place.file, ...beside].findLast((file) => /\.(ya?ml|json)$/i.test(file)) ??
    `${TABLE_FOLDER}/added.yaml`
  );
}

async function withRow(content: string, file: string, row: RowDefinition): Promise<string> {
  const isJson = /\.json$/i.test(file);
  const dataOf = (text: string) => (isJson ? json : yaml).parse(new TextView(text).text) as { rows?: unknown[] } | null;
  const before = dataOf(content);
  const edited = await (isJson
    ? withInlineRow(content, file, row, Boolean(before?.rows))
    : withYamlRow(content, file, row));
  const expected = JSON.stringify({ ...before, rows: [...(before?.rows ?? []), row] });
  if (JSON.stringify(dataOf(edited)) !== expected) throw new Error('it would change more than the rows');
  return edited;
}

type Format = (before: string, after: string) => Promise<string>;

/** The text of a table file with a row appended and every other byte as it is, and a function that saves it. */
export async function draftRow(
  projectRoot: string,
  file: string,
  row: RowDefinition,
  format: Format,
): Promise<{ text: string; write(): void }> {
  const byHand = (cause: string) =>
    new UsageError(`The row is proven, but ${file} ${cause}. Add it by hand:\n${indent(rowText(row))}`);
  const real = resolveLinks(path.resolve(projectRoot, file));
  const state = readState(real);
  const content = state ? toText(state.content) : '';
  const edited = await withRow(content, file, row).catch(() =>
    Promise.reject(byHand('is laid out so that it cannot be appended')),
  );
  const text = await format(content, edited);
  const write = () => {
    fs.mkdirSync(path.dirname(real), { recursive: true });
    const temporary = `${real}.${process.pid}.tmp`;
    try {
      create(temporary, { kind: 'file', mode: state?.mode ?? 0o644, content: toBytes(text) }, true);
      if (fingerprint(readState(real)) !== fingerprint(state)) throw byHand('has just been edited');
      fs.renameSync(temporary, real);
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  };
  return { text, write };
}
