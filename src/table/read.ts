import * as z from 'zod/mini';
import { asList, isRecord } from '../base/collections.js';
import { whyGlobIsTooLarge } from '../base/globs.js';
import { type Location, type Place, showPlace, whyForbidden } from '../base/paths.js';
import { quote } from '../base/words.js';
import { readDocument } from './document.js';
import { type FileLister, listOnDisk, memberOf } from './family.js';
import { type Reading, toGate } from './gate.js';
import { checkGlobs } from './glob-limits.js';
import { type Command, type Gate, normalName, type Row, type Table } from './model.js';
import { type Complain, type KeyPath, Problems } from './problems.js';
import { assignIds, firstLabel, toRow } from './row.js';
import { type GateDefinition, gateOrCommand, type RowDefinition, rowSchema, tableSchema } from './schema.js';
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

/** A gate as it is written. `written` is missing if it is not valid. */
interface Entry {
  name: string;
  written?: Command | GateDefinition;
  reading: Reading;
}

function gateEntries(read: TableFile[], location: Location, problems: Problems): Map<string, Entry> {
  const all = new Map<string, Entry>();
  for (const source of read) {
    const { gate, gates: named } = source.value;
    const entries = Object.entries(isRecord(named) ? named : {}).map(([key, value]) => ({ at: ['gates', key], value }));
    for (const { at, value } of gate === undefined ? entries : [{ at: ['gate'], value: gate }, ...entries]) {
      const name = normalName(at.at(-1)!);
      const part = partOf(source, at, at.length === 1 ? 'gate' : `gate ${quote(name)}`, problems);
      const earlier = all.get(name)?.reading.place;
      if (earlier) part.complain([], `is already defined at ${showPlace(earlier)}; name each one under "gates"`);
      const written = validate(gateOrCommand, value ?? null, part);
      checkGlobs(written, part.complain);
      all.set(name, { name, written, reading: { ...part, location } });
    }
  }
  return all;
}

async function filesOfFamily(each: string, reading: Reading, list: FileLister): Promise<string[]> {
  const why = whyForbidden(reading.location, each) ?? whyGlobIsTooLarge(each);
  const files = why ? [] : (await list(each)).sort();
  if (files.length === 0) {
    reading.complain(['each'], `${quote(each)} ${why ?? 'matches no file; mend it, or remove the gate'}`);
  }
  return files;
}

async function readGates(entries: Map<string, Entry>, list: FileLister): Promise<Map<string, Gate | undefined>> {
  const members = new Map<Entry, string[]>();
  for (const entry of entries.values()) {
    const { written, reading } = entry;
    if (isRecord(written) && written.each) members.set(entry, await filesOfFamily(written.each, reading, list));
  }
  const isMember = new Set([...members.values()].flat().map(normalName));
  const gates = new Map<string, Gate | undefined>();
  for (const entry of entries.values()) {
    const { name, written, reading } = entry;
    if (!members.has(entry) && !isMember.has(name)) {
      gates.set(name, written === undefined ? undefined : toGate(name, written, reading));
    }
    for (const file of members.get(entry) ?? []) {
      const member = normalName(file);
      if (gates.has(member)) reading.complain(['each'], `matches ${quote(file)}, as another "each" does; narrow one`);
      // A gate that is named after the file adds to the keys of its family.
      const own = entries.get(member);
      const keys = own?.written === undefined || isRecord(own.written) ? own?.written : { run: own.written };
      const definition = memberOf(written as GateDefinition, file, keys as GateDefinition | undefined);
      gates.set(member, { ...toGate(member, definition, own?.reading ?? reading), file });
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

export async function readTableFiles(
  location: Location,
  files: string[],
  tableRoot: string,
  list = listOnDisk(location.projectRoot),
): Promise<Table> {
  const problems = new Problems();
  const read = await readFiles(tableRoot, files, problems);
  const allGatesKnown = read.length === files.length;
  const settings = readSettings(read, problems);
  const entries = gateEntries(read, location, problems);
  const gates = await readGates(entries, list);
  if (entries.size === 0 && allGatesKnown) {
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
