// A report as plain data. Each command has a describer that makes a page, and each format has a renderer that writes it.
import type { Finding } from '../results/finding.js';
import type { FileMap } from './map.js';

export type Tone = 'good' | 'warn' | 'bad' | 'soft';

export const SIGNS: Record<Tone, string> = { good: '✓', warn: '-', bad: '✗', soft: '·' };

export interface Cell {
  text: string;
  tone?: Tone;
}

export interface Table {
  head: string[];
  /** The first cell of a row is its name. */
  rows: Cell[][];
}

/** The rows of one gate against the checks that each tripped. Only HTML has room for it. */
export interface Grid {
  gate: string;
  rows: { name: string; tone: Tone; outcome: string; link?: string; marks: Mark[] }[];
}

export interface Mark {
  check: string;
  tone: Tone;
  sign: string;
  meaning: string;
}

/** A labelled piece of text. A `path` is of this machine, so it stays out of the pages that travel. */
export interface Field {
  type: 'text' | 'command' | 'path' | 'diff' | 'output';
  label: string;
  text: string;
}

export type Block =
  | Field
  | { type: 'files'; files: string[] }
  | { type: 'entry'; entry: Entry }
  /** Entries that take one line each, under the names of their kind, title and remark. Only HTML opens them. */
  | { type: 'list'; head: [string, string, string]; entries: Entry[] }
  | ({ type: 'table' } & Table)
  | { type: 'grids'; grids: Grid[] }
  | ({ type: 'map' } & FileMap);

/** A heading that opens to its details. */
export interface Entry {
  tone: Tone;
  kind: string;
  title: string;
  remark?: string;
  /** It stays in sight while the entry is closed. */
  reason?: string;
  body: Block[];
  /** It matters less, so only HTML and `--verbose` give its details. */
  folded?: boolean;
  /** What a grid links to. */
  id?: string;
}

/** One finding, or several of one check or cause, of which `finding` is the first. */
export type FindingEntry = Entry & { finding: Finding };

export interface Section {
  id: string;
  title: string;
  blocks: Block[];
  /** The terminal leaves it out, as it has told the same while the command ran. */
  wasLive?: boolean;
}

/** A part of a report, as a test runner sees it. */
export interface TestCase {
  suite: string;
  name: string;
  outcome: 'passed' | 'skipped' | 'failure' | 'error';
  kind?: string;
  message?: string;
  details?: Block[];
  durationMs?: number;
}

export interface Page {
  command: 'run' | 'audit' | 'ci' | 'compare';
  /** The outcome in a few words, and the numbers behind it. */
  headline: string;
  tone: Tone;
  totals: string;
  /** Such as how long it took. */
  aside: string;
  error: string | null;
  exitCode: number;
  /** The command ended before it had anything but its error to tell. */
  isEmpty: boolean;
  /** The project root, relative to the repository root. */
  root: string;
  /** Where, when and how the report was made. */
  origin: string;
  versions: string;
  facts: Field[];
  findings: FindingEntry[];
  notices: FindingEntry[];
  accepted: FindingEntry[];
  notes: string[];
  sections: Section[];
  cases: TestCase[];
}

export const nameOfPage = ({ command }: Page): string => (command === 'run' ? 'gate-mutate' : `gate-mutate ${command}`);

/** The page's own cases and one for its error, so that at least one fails exactly when the command does. */
export function testCasesOf({ cases, error, exitCode }: Page): TestCase[] {
  if (error === null) return cases;
  const [kind, message] = [`exit ${exitCode}`, error.split('\n')[0]];
  const details: Block[] = [{ type: 'text', label: '', text: error }];
  return [...cases, { suite: 'gate-mutate', name: 'the run', outcome: 'error', kind, message, details }];
}

/** The three lists of findings, as sections. */
export const findingSections = ({ findings, notices, accepted }: Page): Section[] =>
  Object.entries({ Findings: findings, Notices: notices, Accepted: accepted }).map(([title, entries]) => ({
    id: title.toLowerCase(),
    title,
    blocks: entries.map((entry) => ({ type: 'entry', entry })),
  }));

export const headingOf = ({ kind, title, remark }: Entry): string => `${kind}: ${title}${remark ? ` · ${remark}` : ''}`;
