// The words of a script's message that a row uses for it.
import { messageHolds } from '../output/messages.js';
import type { Guard, Site } from './source/guard.js';
import { FAILING_LEAD } from './source/messages.js';
import { escapeRegex } from './source/patterns.js';

const LONGEST = 70;
const CLAUSE_END = /(?=: | [—–-] |; | \(|\. |, |[，。：（])|$/g;
/** Values that stand side by side, with their quotes and brackets, as in `[${id}] "${folder}/${file}"`. */
const VALUES = /["'`[]?\0\w*\0(?:[\s"'`\]/:.,-]*\0\w*\0)*(?::?["'`\]])?/g;

const LONG_PATH_FIRST = /^ ?(?=\S*\/)\S{30,} /;

/** A Chinese or Japanese word has about two characters. */
const wordsIn = (text: string): number => text.match(/\p{Lo}{2}|[^\s\p{Lo}]*[\p{Ll}\p{Lu}][^\s\p{Lo}]*/gu)?.length ?? 0;

/** The message from its first word on, with `…` for each value. */
const templateOf = ({ sentence }: Site): string =>
  sentence
    .replace(/^(\0\w*\0)+(?=\W{0,2}[A-Z]{4})/, '')
    .replace(/^\s*::error\b.*?::/, '')
    .replace(FAILING_LEAD, '')
    .replace(VALUES, '…')
    .replace(/\s+/g, ' ')
    .replace(LONG_PATH_FIRST, '')
    .replace(/^(?:[\])]|\.(?!\w)|[^\p{L}\d"'`.@#[(])+/u, '');

/** The first clauses of a message, as many as tell it from the others: `status … is not one of …`. */
export function phraseOf(site: Site, { sites }: Guard): string {
  const whole = templateOf(site);
  const text = whole.length > LONGEST ? whole.slice(0, LONGEST).replace(/\s\S*$/, '') : whole;
  const others = sites.filter((one) => one !== site && one.role !== 'listed').map(templateOf);
  const starts = Array.from(text.matchAll(CLAUSE_END), ({ index }) =>
    text.slice(0, index).replace(/(?<=\S{3}):? …$(?<=: …)|[\s.:,;!。—–-]+$/, ''),
  ).filter((start) => start.split('(').length === start.split(')').length);
  const isTelling = (start: string) => wordsIn(start) > 1 && !others.some((other) => messageHolds(other, start));
  return (starts.find(isTelling) ?? starts.at(-1) ?? text) || site.pieces[0]!;
}

/** A `says` has no `…`. It takes the values from a line, as far as the script spells those out, and then the longest stretch. */
export function saysOf(site: Site, guard: Guard, lines: string[]): string {
  const fixed = phraseOf(site, guard).split('…');
  const pattern = new RegExp(fixed.map(escapeRegex).join('(.+?)') + (fixed.at(-1) === '' ? '$' : ''));
  const [, ...values] = lines.map((line) => pattern.exec(line)).find(Boolean) ?? [];
  const isWritten = (value = '') =>
    /\p{L}/u.test(value) && value.length <= LONGEST && site.script.text.includes(value.replace(/^["'`]|["'`.]+$/g, ''));
  const filled = fixed.reduce((text, piece, at) => text + (isWritten(values[at - 1]) ? values[at - 1]! : '…') + piece);
  if (!filled.includes('…')) return filled.trim();
  const pieces = filled.split('…');
  // A crash on a file would print its path too.
  const weight = (piece: string) => piece.replace(/\S*\/\S*/g, '').length;
  const [longest = ''] = pieces.sort((a, b) => weight(b) - weight(a));
  return longest.replace(/^[^\p{L}\d"'`.@#[]+|[\s:,(—–-]+$/gu, '').replace(/(?<= .*) (in|for|to|at|from|with)$/, '');
}
