// Says in one or a few sentences what the losses of one finding come to.
import { groupBy, unique } from '../../base/collections.js';
import { count, listed, quote } from '../../base/words.js';
import type { Loss } from './loss.js';

const MOST_SENTENCES = 5;

const NOUNS = { reach: 'fault', rule: 'rule', threshold: 'limit', test: 'test', pipeline: 'check', row: 'check' };

/** For losses that differ only in their names, as in `3 rules are turned off in 2 files: no-alert, no-eval, no-with`. */
function sentenceOf([first, ...others]: [Loss, ...Loss[]], files: string[]): string {
  const { kind, what, group } = first;
  const isQuoted = kind === 'test' || kind === 'row';
  const names = unique([first, ...others].map(({ name }) => (isQuoted ? quote(name) : name)));
  const hasFiles = kind !== 'pipeline' && files.length > 0;
  const where = hasFiles ? ` in ${files.length === 1 ? files[0] : count(files.length, 'file')}` : '';
  if (names.length === 1) return `${names[0]} ${what[0]}${where}`;
  if (kind === 'pipeline' || names.length === 2) {
    return `${listed(names.slice(0, -1), 10)} and ${names.at(-1)} ${what[1]}${where}`;
  }
  const ofGroup = group !== undefined && others.every((loss) => loss.group === group) ? ` of ${group}` : '';
  return `${count(names.length, NOUNS[kind])}${ofGroup} ${what[1]}${where}: ${listed(names, 10)}`;
}

/** `filesOf` gives the files that some of the losses touch. */
export function reasonFor(losses: Loss[], filesOf: (some: Loss[]) => string[]): string {
  const groups = groupBy(losses, ({ what }) => what[0]).values();
  const sentences = Array.from(groups, (alike) => sentenceOf(alike as [Loss, ...Loss[]], filesOf(alike)));
  const rest = sentences.length - MOST_SENTENCES;
  return [...sentences.slice(0, MOST_SENTENCES), ...(rest > 0 ? [`and ${rest} more`] : [])].join('; ');
}
