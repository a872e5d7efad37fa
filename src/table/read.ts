import * as z from 'zod/mini';
import { asList, isRecord } from '../base/collections.js';
import { type Location, type Place, showPlace } from '../base/paths.js';
import { quote } from '../base/words.js';
import { readDocument } from './document.js';
import { toGate } from './gate.js';
import { checkGlobs } from './glob-limits.js';
import { type Gate, normalName, type Row, type Table } from './model.js';
import { type Complain, type KeyPath, Problems } from './problems.js';
import { assignIds, firstLabel, toRow } from './row.js';
import { gateOrCommand, type RowDefinition, rowSchema, tableSchema } from './schema.js';
import { type Document, validate } from './validate.js';

interface TableFile {
  file: string;
  document: Document;
  value: Record<string, unknown>;
}

/** A gate, a row or a file's settings, with the means to complain about it by name. */
function partOf({ file, document }: TableFile, base: KeyPath, title: string, problems: Problems) {
  const placeOf = (at: KeyPath): Place => ({ file, line: document.lineOf([...base, ...at]) });
  const complain: Complain = (at, message, about) => {
    const unknown = about === 'key';
    const keys = (unknown ? at.slice(0, -1) : at).map((key) => (typeof key === 'number' ? key + 1 : String(key)));
    const subject = [title, keys.length > 0 ? quote(keys.join('.')) : ''].filter(Boolean).join(': ');
    problems.add(placeOf(at), subject ? `${subject}${unknown ? ':' : ''} ${message}` : message);
  };
  return { document, base, complain, place: placeOf([]) };
}

async function readFiles(tableRoot: string, files: string[], problems: Problems): Promise<TableFile[]> {
  const read: TableFile[] = [];
  for (const file of files) {
    const document = await readDocument(tableRoot, file, problems);
    if (!document) continue;
    const { value } = document;
    if (isRecord(value) && Object.keys(value).length > 0) read.push({ file, document, value });
    else {
      const cause = (value ?? undefined) === undefined || isRecord(value) ? 'is empty' : 'is not a map';
      problems.add({ file, line: document.lineOf([]) }, `${cause}; a table has the keys "gate" and "rows"`);
    }
  }
  return read;
}

function readSettings(read: TableFile[], problems: Problems): Pick<Table, 'exclude' | 'keep' | 'jobs' | 'inPlace'> {
  const settings: ReturnType<typeof readSettings> = { exclude: [], keep: [] };
  for (const source of read) {
    const { gates, rows } = source.value;
    // Gates and rows are validated one by one, so that an error in one hides none in the others.
    const rest = { ...source.value, gate: undefined, gates: isRecord(gates) ? {} : gates };
    const part = partOf(source, [], '', problems);
    const own = validate(tableSchema, { ...rest, rows: Array.isArray(rows) ? [] : rows }, part) ?? {};
    checkGlobs(own, part.complain);
    settings.exclude.push(...asList(own.tree?.exclude));
    settings.keep.push(...asList(own.tree?.keep));
    for (const key of ['jobs', 'inPlace'] as const) {
      const [earlier, now] = [settings[key], own[key]];
      if (now === undefined) continue;
      if (earlier !== undefined && earlier !== now) part.complain([key], 'differs from an earlier file; set it once');
      Object.assign(settings, { [key]: now });
    }
  }
  return settings;
}

function readGates(read: TableFile[], location: Location, problems: Problems): Map<string, Gate | undefined> {
  const gates = new Map<string, Gate | undefined>();
  const places = new Map<string, Place>();
  for (const source of read) {
    const { gate, gates: named } = source.value;
    const entries = Object.entries(isRecord(named) ? named : {}).map(([key, value]) => ({ at: ['gates', key], value }));
    for (const { at, value } of gate === undefined ? entries : [{ at: ['gate'], value: gate }, ...entries]) {
      const name = normalName(at.at(-1)!);
      const part = partOf(source, at, at.length === 1 ? 'gate' : `gate ${quote(name)}`, problems);
      const earlier = places.get(name);
      if (earlier) part.complain([], `is already defined at ${showPlace(earlier)}; name each one under "gates"`);
      const written = validate(gateOrCommand, value ?? null, part);
      checkGlobs(written, part.complain);
      gates.set(name, written === undefined ? undefined : toGate(name, written, { ...part, location }));
      places.set(name, part.place);
    }
  }
  return gates;
}

const rowName = z.object({ id: z.optional(z.string()), label: rowSchema.shape.label });

function rowTitle(value: unknown, index: number): string {
  const { id, label } = rowName.safeParse(value).data ?? {};
  const name = id ?? firstLabel(label);
  return `row ${index + 1}${name ? ` (${name.trim()})` : ''}`;
}

export async function readTableFiles(location: Location, files: string[], tableRoot: string): Promise<Table> {
  const problems = new Problems();
  const read = await readFiles(tableRoot, files, problems);
  const allGatesKnown = read.length === files.length;
  const settings = readSettings(read, problems);
  const gates = readGates(read, location, problems);
  if (gates.size === 0 && allGatesKnown) {
    problems.add({ file: files[0]!, line: null }, 'no gate is defined; add one, such as "gate: ./verify.sh"');
  }
  const rows = new Map<Row, RowDefinition>();
  for (const source of read) {
    for (const [index, value] of (Array.isArray(source.value.rows) ? source.value.rows : []).entries()) {
      const part = partOf(source, ['rows', index], rowTitle(value, index), problems);
      const written = validate(rowSchema, value ?? null, part);
      checkGlobs(written, part.complain);
      if (written) rows.set(await toRow(written, { ...part, location, tableRoot, gates, allGatesKnown }), written);
    }
  }
  assignIds(rows, problems);
  problems.throwIfAny();
  return { files, gates: gates as Map<string, Gate>, rows: [...rows.keys()], ...settings };
}
