// Sets keys of a gate that is in a table already, and keeps every other byte.
import { Document, isMap, parseDocument, visit } from 'yaml';
import { isRecord } from '../../base/collections.js';
import { indent } from '../../base/words.js';
import { json } from '../../mutate/json-syntax.js';
import { TextView } from '../../mutate/line-ends.js';
import { editAt, pointerTo } from '../../mutate/pointer.js';
import { lineEnd, lineStart } from '../../mutate/syntax.js';
import { yaml } from '../../mutate/yaml-syntax.js';
import type { GateKeys } from '../../search/naming.js';
import { withAdditions } from '../table-text.js';

function keysText(keys: object): string {
  const document = new Document(keys);
  visit(document, {
    Pair(_key, pair) {
      if (!/^(fail|pattern)$/.test(String(pair.key))) return;
      pair.value = Object.assign(document.createNode(String(pair.value)), { type: 'QUOTE_SINGLE' });
    },
  });
  return document.toString({ lineWidth: 0 }).trimEnd();
}

/** Adds lines after the `run` of a gate that is written as a block. Gives nothing for any other. */
function withLines(content: string, at: string[], keys: object): string | undefined {
  const view = new TextView(content);
  const gate = parseDocument(view.text).getIn(at, true);
  if (!isMap(gate) || gate.flow || !gate.range) return undefined;
  const [first] = gate.items as { value: { range: number[] } | null }[];
  const margin = view.text.slice(lineStart(view.text, gate.range[0]), gate.range[0]);
  if (!first?.value || margin.trim()) return undefined;
  const end = lineEnd(view.text, view.text.slice(0, first.value.range[1]).trimEnd().length);
  return view.replace([{ start: end, end, text: `\n${indent(keysText(keys), margin)}` }]);
}

/** `format: text` is the default, so it is written by taking the key away, unless the gate has it from its family. */
export async function withGateKeys(
  content: string,
  file: string,
  name: string,
  keys: GateKeys,
  isOfFamily: boolean,
): Promise<string> {
  if (Object.keys(keys).length === 0) return content;
  const isJson = /\.json$/i.test(file);
  const data = (isJson ? json : yaml).parse(new TextView(content).text) as {
    gate?: unknown;
    gates?: Record<string, unknown>;
  };
  const at = name === 'gate' && data.gate !== undefined ? ['gate'] : ['gates', name];
  const written = at.length === 1 ? data.gate : data.gates?.[name];
  if (written === undefined) return withAdditions(content, file, { gates: { [name]: keys }, rows: [] });
  if (!isRecord(written)) return editAt(content, file, pointerTo(at), { run: written, ...keys });

  const entries = Object.entries(keys);
  const fresh = entries.filter(([key]) => !(key in written));
  const added = isJson || fresh.length === 0 ? undefined : withLines(content, at, Object.fromEntries(fresh));
  let text = added ?? content;
  for (const [key, value] of entries.filter((entry) => added === undefined || !fresh.includes(entry))) {
    text = await editAt(text, file, pointerTo([...at, key]), value === 'text' && !isOfFamily ? undefined : value);
  }
  return text;
}
