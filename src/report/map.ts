// The map of an audit: what became of each probe in each file and folder, rolled up into a few rows.
import { groupBy, sumOf } from '../base/collections.js';
import type { ProbeMap } from '../results/audit.js';
import { folderOf } from './folders.js';
import type { Cell, Table, Tone } from './page.js';

/** A folder shows the first of these that any of its files is in. */
export const STATES = ['blind', 'unenforced', 'undecided', 'caught', 'excused'] as const;

type State = (typeof STATES)[number];
type Tally = Record<State, number>;

export const MARKS: Record<State, { sign: string; tone: Tone }> = {
  blind: { sign: '✗', tone: 'bad' },
  unenforced: { sign: '!', tone: 'bad' },
  undecided: { sign: '?', tone: 'warn' },
  caught: { sign: '✓', tone: 'good' },
  excused: { sign: '-', tone: 'soft' },
};

export interface MappedFile {
  path: string;
  /** One for each probe that suits the file, at that probe's index. */
  states: (State | undefined)[];
}

export interface FileMap {
  probes: string[];
  files: MappedFile[];
}

export function filesByState({ caught, missed, unenforced, undecided, excused }: ProbeMap): Record<State, string[]> {
  const pardoned = new Set(Object.values(excused).flat());
  const atFault = (files: string[]) => files.filter((file) => !pardoned.has(file));
  return { blind: atFault(missed), unenforced: atFault(unenforced), undecided, caught, excused: [...pardoned] };
}

/** Sorted by path. */
export function mappedFiles(probes: ProbeMap[]): MappedFile[] {
  const files = new Map<string, MappedFile['states']>();
  probes.map(filesByState).forEach((lists, index) => {
    for (const state of STATES) {
      for (const path of lists[state]) {
        const states = files.get(path) ?? probes.map(() => undefined);
        states[index] ??= state;
        files.set(path, states);
      }
    }
  });
  return [...files.keys()].sort().map((path) => ({ path, states: files.get(path)! }));
}

const tallyFrom = (countOf: (state: State) => number): Tally => ({
  blind: countOf('blind'),
  unenforced: countOf('unenforced'),
  undecided: countOf('undecided'),
  caught: countOf('caught'),
  excused: countOf('excused'),
});

const sizeOf = (tally: Tally): number => sumOf(STATES, (state) => tally[state]);

/** For each probe, how many of the files are in each state. There must be a file. */
function talliesOf(files: MappedFile[]): Tally[] {
  const tallies = files[0]!.states.map(() => tallyFrom(() => 0));
  for (const { states } of files) states.forEach((state, probe) => state && tallies[probe]![state]++);
  return tallies;
}

/** Such as "✗ 3/12": the worst state, the files that are in it, and where they are not all, how many there are. */
function cellOf(tally: Tally, withTotal: boolean): Cell {
  const state = STATES.find((one) => tally[one] > 0);
  if (!state) return { text: '·', tone: 'soft' };
  const total = withTotal && sizeOf(tally) > tally[state] ? `/${sizeOf(tally)}` : '';
  return { text: `${MARKS[state].sign} ${tally[state]}${total}`, tone: MARKS[state].tone };
}

export interface MapRow {
  name: string;
  folder: string;
  /** Those in the folder that no row of a deeper folder has. */
  files: MappedFile[];
}

/** A file's folders, from its own up to the root. */
function foldersAbove(path: string): string[] {
  const folder = folderOf(path.replace(/\/$/, ''));
  return folder === '' ? [''] : [folder, ...foldersAbove(folder)];
}

/** How mixed some counts are: their entropy times their sum, which is 0 if only one is above 0. */
function disorder(counts: number[]): number {
  const sum = counts.reduce((a, b) => a + b);
  return counts.reduce((total, part) => (part > 0 ? total + part * Math.log(sum / part) : total), 0);
}

/** Setting faults apart counts for far more than setting apart what is undecided or excused. */
function disorderOf(tally: Tally): number {
  const faults = tally.blind + tally.unenforced;
  return 1000 * disorder([faults, sizeOf(tally) - faults]) + disorder(STATES.map((state) => tally[state]));
}

const without = (whole: Tally[], part: Tally[]): Tally[] =>
  whole.map((tally, probe) => tallyFrom((state) => tally[state] - part[probe]![state]));

/** How much plainer a row becomes if a part of it gets its own. Nothing, if both would have the same states. */
function gainOf(whole: Tally[], part: Tally[]): number {
  return without(whole, part).reduce((gain, rest, probe) => {
    const own = part[probe]!;
    const differs = STATES.some((state) => own[state] > 0 !== rest[state] > 0);
    return differs ? gain + disorderOf(whole[probe]!) - disorderOf(own) - disorderOf(rest) : gain;
  }, 0);
}

/** The largest top folders always get a row, so that the project can be recognised. */
const LANDMARKS = 8;

/** Picks the folders that get a row: one by one, that which differs most from the row that holds it so far. */
function pickFolders(files: MappedFile[], most: number): Set<string> {
  const below = groupBy(
    files.flatMap((file) => foldersAbove(file.path).map((folder) => ({ folder, file }))),
    ({ folder }) => folder,
  );
  /** For each folder, the tallies of those of its files that no deeper row has. */
  const left = new Map(Array.from(below, ([folder, own]) => [folder, talliesOf(own.map(({ file }) => file))]));
  const picked = new Set(['']);
  const holderOf = (folder: string) => foldersAbove(folder).find((above) => picked.has(above))!;
  const hasFiles = (folder: string) => left.get(folder)!.some((tally) => sizeOf(tally) > 0);
  const hasRoom = () => [...picked].filter(hasFiles).length < most;
  const pick = (folder: string) => {
    if (picked.has(folder) || !hasRoom()) return;
    const above = foldersAbove(folder);
    for (const outer of above.slice(0, above.indexOf(holderOf(folder)) + 1)) {
      left.set(outer, without(left.get(outer)!, left.get(folder)!));
    }
    picked.add(folder);
  };

  const tops = [...below.keys()]
    .filter((folder) => /^[^/]+\/$/.test(folder))
    .sort((a, b) => below.get(b)!.length - below.get(a)!.length);
  tops.slice(0, Math.min(LANDMARKS, most >> 1)).forEach(pick);
  // Of folders that hold the same files, the deepest says most.
  const deepestFirst = [...below.keys()].sort((a, b) => b.length - a.length);
  while (hasRoom()) {
    let best = { folder: '', gain: 1e-6 };
    for (const folder of deepestFirst) {
      const gain = picked.has(folder) ? 0 : gainOf(left.get(holderOf(folder))!, left.get(folder)!);
      if (gain > best.gain) best = { folder, gain };
    }
    if (best.folder === '') break;
    pick(best.folder);
  }
  tops.forEach(pick);
  return picked;
}

/** At most `most` rows, which have each file once. A folder's row follows those of the folders in it. */
export function rollUp(files: MappedFile[], most = 20): MapRow[] {
  if (files.length === 0) return [];
  const picked = pickFolders(files, most);
  const rows = groupBy(files, ({ path }) => foldersAbove(path).find((folder) => picked.has(folder))!);
  const folders = [...rows.keys()].sort((a, b) => (`${a}\uffff` < `${b}\uffff` ? -1 : 1));
  return folders.map((folder) => {
    const own = rows.get(folder)!;
    const isSplit = folders.some((other) => other !== folder && other.startsWith(folder));
    const isFlat = own.every(({ path }) => folderOf(path) === folder);
    return { name: (folder || './') + (!isSplit ? '' : isFlat ? '*' : ' (rest)'), folder, files: own };
  });
}

/** Without `withTotals`, a cell says "✗ 3" for "✗ 3/12", which makes the table narrower. */
export const tableOfMap = (probes: string[], rows: MapRow[], withTotals = true): Table => ({
  head: ['Folder', ...probes],
  rows: rows.map(({ name, files }) => [{ text: name }, ...talliesOf(files).map((tally) => cellOf(tally, withTotals))]),
});

/** The signs that a map holds, and how to read its numbers. */
export function legendOf({ files }: FileMap): Cell[] {
  const held = new Set(files.flatMap(({ states }) => states));
  const signs = STATES.filter((state) => held.has(state)).map((state) => ({
    text: `${MARKS[state].sign} ${state}`,
    tone: MARKS[state].tone,
  }));
  return [...signs, { text: 'Numbers count files; 3/12 is 3 of 12.', tone: 'soft' }];
}
