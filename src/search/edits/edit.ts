// An edit that the search may try, and the kinds that there are.
import { toText } from '../../base/bytes.js';
import { groupBy } from '../../base/collections.js';
import type { FileState } from '../../base/edit.js';
import { shorten } from '../../base/words.js';
import type { StepDefinition } from '../../table/schema.js';
import type { Clue } from '../source/guard.js';

/**
 * Each kind, with the words of a complaint that point to it. They are tried in this order, so that a check gets the
 * edit that is most like a real mistake: a key that is left out, before a file that is emptied.
 */
export const KINDS = {
  touch: /differ|drift|stale|sync|of date|hash|checksum/i,
  plant: undefined,
  'wrong value': /match|invalid|one of|!=|expect|differ|disagree/i,
  'drop key': /missing|required|lack|no /i,
  number: /count|version|number|says/i,
  'drop mention': /link|list|index|mention/i,
  'empty value': /empty|no value/i,
  'first line': /front|head|start/i,
  remove: /missing|must|lack|lost|no /i,
  delete: /missing|exist|found|no /i,
  create: /exist|commit|track|forbid/i,
  'unknown key': /unknown|unsupported|allow|depend/i,
  'add key': /allow|forbid|depend/i,
  'plant data': undefined,
  'long value': /long|exceed|max|char/i,
  sibling: /list|unknown|unexpected|orphan|index/i,
  folder: /folder|director/i,
  misname: /name|case/i,
  'create in folder': /exist|commit|track|forbid/i,
  'drop any key': /missing|required/i,
  'any wrong value': /invalid|match/i,
  'drop line': /missing/i,
  'repeat line': /duplicate|twice|unique/i,
  'swap lines': /sort|order/i,
  grow: /lines|long|exceed/i,
  'grow in bytes': /bytes|large|size|big|\b[km]i?b\b/i,
  'last line': /newline/i,
  syntax: /valid|pars|syntax/i,
  empty: /empty/i,
  chmod: /executable/i,
  'exit 1': undefined,
  'exit 0': undefined,
} satisfies Record<string, RegExp | undefined>;

export type Kind = keyof typeof KINDS;

export interface Edit {
  kind: Kind;
  /** Relative to the project root. */
  file: string;
  step: StepDefinition;
  /** A sentence for the row. */
  why: string;
  /** The word, key or name that it is about. With its kind, it makes edits of different files the same mistake. */
  subject: string;
  /** What in the gate's source speaks for it. */
  clues: Clue[];
  /** The text that it adds, where a gate may forbid that text. */
  planted?: string;
  /** Words of a complaint that point to it, in place of those of its kind. */
  hint?: RegExp;
  /** The value that it changes. Two files that must agree still do if both get the same edit, so those are tried apart. */
  was?: string;
  /** Where the source has the limit that it just exceeds. */
  limit?: Clue[];
  /** What its step appends, where that is a `filter`, which only a run may start. */
  padding?: () => string;
}

export const mistakeOf = ({ kind, subject }: Edit): string => `${kind.replace('plant data', 'plant')}\n${subject}`;

/** A file, as the functions that propose edits see it. */
export interface Subject {
  file: string;
  text: string;
  /** Nothing runs it, so its lines may be changed. */
  isData: boolean;
  /** The clues that hold a word. */
  cluesFor(word: string): Clue[];
  /** What may be appended to it so that it holds a text. */
  additions(planted: string): string[];
}

/** What those functions give. The file is the subject's, and there are no clues, unless they say otherwise. */
export type Proposal = Omit<Edit, 'file' | 'clues'> & Partial<Edit>;

/** A text as the `why` of a row shows it. */
export const shown = (text: string): string =>
  `\`${text.trim() ? shorten(text.trim().replace(/\s+/g, ' '), 50) : JSON.stringify(text).slice(1, -1)}\``;

export const occurrences = (text: string, part: string): number => text.split(part).length - 1;

/** The numbers in the gate's source that could be a limit, the lowest first, each with its clues. */
export function limitsIn(clues: Clue[], least: number, most: number): [number, Clue[]][] {
  const numbers = clues.filter(
    ({ kind, text }) => kind === 'number' && +text >= least && +text <= most && +text % 1 === 0,
  );
  return [...groupBy(numbers, ({ text }) => +text)].sort(([a], [b]) => a - b).slice(0, 8);
}

const texts = new WeakMap<FileState, string>();

/** A file's content as text. Thousands of edits start from the same one. */
export function textOf(state: FileState | null | undefined): string {
  if (state && !texts.has(state)) texts.set(state, toText(state.content));
  return state ? texts.get(state)! : '';
}
