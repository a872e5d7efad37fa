// Once an edit trips a check, the same mistake is made for each other part of that check that could be removed unnoticed.
import { groupBy, unique } from '../base/collections.js';
import { messageHolds } from '../output/messages.js';
import type { Catalogue } from './edits/catalogue.js';
import { type Edit, type Kind, mistakeOf } from './edits/edit.js';
import { checkSites, type Clue, type Guard, pathIn, type Site } from './source/guard.js';

const MOST_PARTS = 40;
const MOST_SCOPES = 36;

/** Removing a text that holds one which the check demands shows nothing new. Planting `TODO(x)` beside `TODO` does not either. */
export function isNewPart(edit: Edit, found: Edit[]): boolean {
  const isInside = ({ file, subject }: Edit) =>
    file === edit.file && subject.startsWith('/') && edit.subject.startsWith(`${subject}/`);
  const isSameValue = ({ file, kind, was }: Edit) =>
    kind === 'wrong value' &&
    kind === edit.kind &&
    file === edit.file &&
    !edit.subject.startsWith('/') &&
    edit.was === was;
  // A common mistake, such as a dead link, stands for the plainest sample of a pattern that finds it.
  const isSampled = ({ hint, planted }: Edit) =>
    hint !== undefined && edit.clues.some(({ pattern, isPlainest }) => isPlainest && planted?.search(pattern!) === 0);
  const isImplied = (one: Edit) =>
    edit.kind === 'remove'
      ? one.kind === 'remove' && (edit.subject.includes(one.subject) || messageHolds(one.subject, edit.subject))
      : edit.kind.startsWith('plant') && one.kind.startsWith('plant') && messageHolds(edit.subject, one.subject);
  return !found.some(
    (one) =>
      mistakeOf(one) === mistakeOf(edit) || isImplied(one) || isSampled(one) || isInside(one) || isSameValue(one),
  );
}

/** Each other alternative of the check's pattern and item of its list, and then whatever else it names. */
export function otherParts(
  found: Edit[],
  site: Site | undefined,
  catalogue: Catalogue,
  all: Edit[],
): { likely: Edit[]; possible: Edit[] } {
  const [first] = found as [Edit];
  // An edit that any check of its kind would mind, such as an unknown key, stands for all the others.
  if (first.kind === 'touch' || first.kind === 'unknown key') return { likely: [], possible: [] };
  const own = first.clues.filter((clue) => site?.clues.has(clue));
  const lists = new Set((own.length > 0 ? own : first.clues).map(({ list }) => list));
  const isListed = ({ clues }: Edit) => clues.some(({ list }) => lists.has(list));
  const isNamed = ({ clues, limit }: Edit) => (limit ?? clues).some((clue) => site?.clues.has(clue));
  const inFile = catalogue.of(first.file);
  // Text that is forbidden is forbidden in this file too. What is demanded may be demanded of another.
  const elsewhere = first.planted === undefined ? all.filter(({ kind }) => kind === first.kind) : [];
  const alike = first.limit ? [] : [...inFile.filter(({ kind }) => kind === first.kind), ...elsewhere];
  // A condition often joins two tests, as in "it has no name, or the name is too long".
  const beside = inFile.filter(({ kind, subject }) =>
    kind === 'long value'
      ? subject === first.subject
      : first.kind.startsWith('plant') && kind.startsWith('plant') && kind !== first.kind,
  );
  const edits = [...alike, ...beside].filter(
    (edit) =>
      isNewPart(edit, found) && (isNamed(edit) || (isListed(edit) && !edit.limit)) && catalogue.mutationOf(edit),
  );
  // A key that is given a wrong value may be one of a list of keys that must all be there.
  const dropped = first.kind.endsWith('value')
    ? inFile.filter((edit) => edit.kind === 'drop key' && edit.subject !== first.subject && isListed(edit))
    : [];
  edits.push(...dropped.filter((edit) => isNewPart(edit, found) && catalogue.mutationOf(edit)));
  // `test -s` demands more than that the file is there.
  if (
    first.kind === 'delete' &&
    /empty|(test|\[) (! )?-s /i.test(site?.script.text.slice(Math.max(0, site.start - 120), site.end) ?? '')
  ) {
    edits.push(...inFile.filter((edit) => edit.kind === 'empty' && isNewPart(edit, found)));
  }
  const distinct = [...groupBy(edits, mistakeOf).values()];
  const likely = distinct.filter(([one]) => isListed(one!) && one!.kind === first.kind).map(([one]) => one!);
  const possible = distinct.flatMap((own) => (likely.includes(own[0]!) ? own.slice(1, 4) : own.slice(0, 4)));
  return { likely: likely.slice(0, MOST_PARTS), possible: possible.slice(0, 4 * MOST_PARTS) };
}

/** The folders, endings and files that a check searches. Where it names none itself, those that the script does. */
export function scopesOf(site: Site | undefined, first: Edit, catalogue: Catalogue, guard: Guard): Clue[] {
  const own = catalogue.scopes.filter((clue) => site?.clues.has(clue));
  const checks = checkSites(guard);
  const isShared = (clue: Clue) => !checks.some(({ clues }) => clues.has(clue));
  const scopes = own.some(({ names }) => names!(first.file)) ? own : [...own, ...catalogue.scopes.filter(isShared)];
  return [...groupBy(scopes, ({ text }) => pathIn(text)).values()].map(([one]) => one!).slice(0, MOST_SCOPES);
}

/** The same mistake in a file of another scope: first in the file that is most like the first edit's. */
export function inScope(scope: Clue, first: Edit, scopes: Clue[], catalogue: Catalogue, all: Edit[]): Edit[] {
  const isAlike = (kind: Kind) =>
    kind === first.kind || [kind, first.kind].every((one) => /^(number|wrong value)$/.test(one));
  const isSame = (edit: Edit) =>
    (mistakeOf(edit) === mistakeOf(first) ||
      (first.was !== undefined && edit.was === first.was && isAlike(edit.kind))) &&
    scope.names!(edit.file) &&
    catalogue.mutationOf(edit) !== undefined;
  const edits = unique([...catalogue.filesIn(scope).flatMap((file) => catalogue.of(file)), ...all]).filter(isSame);
  const likeness = ({ file }: Edit) =>
    scopes.filter(({ names }) => names!(file) && names!(first.file)).length +
    scopes.filter(({ names }) => names!(file)).length / 100;
  return edits.sort((a, b) => likeness(b) - likeness(a)).slice(0, 3);
}

/** The same text in a new file of each other ending that a check searches, where the project has no such file yet. */
export function inNewFiles(site: Site | undefined, first: Edit, catalogue: Catalogue, { clues }: Guard): Edit[] {
  const endingOf = ({ text }: Clue) => /^\*?(\.[a-z]\w{0,5})$/.exec(text)?.[1];
  const isOwn = (clue: Clue) => endingOf(clue) !== undefined && first.file.endsWith(endingOf(clue)!);
  const near = [[...(site?.clues ?? [])], clues].find((some) => some.some(isOwn)) ?? [];
  const folder = first.file.replace(/[^/]*$/, '').replace(/\/.*/, '/');
  const isUnused = (clue: Clue) => !catalogue.filesIn(clue).some((file) => file.startsWith(folder));
  const endings = unique(near.filter((clue) => endingOf(clue) && clue.names && isUnused(clue)).map(endingOf));
  return endings.flatMap((ending) => catalogue.withEnding(first, ending!)).filter((edit) => catalogue.mutationOf(edit));
}
