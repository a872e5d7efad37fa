// How much speaks for an edit being the cause of a complaint. It only decides what is tried first.
import path from 'node:path';
import { cached } from '../base/cached.js';
import { messageHolds } from '../output/messages.js';
import type { Complaint, Target } from './complaints.js';
import { type Edit, KINDS } from './edits/edit.js';
import type { Guard } from './source/guard.js';

const IS_NEW_FILE = /stray|Bad_Name/;

function weigher({ lines, near, site, label }: Complaint): (edit: Edit) => number {
  const said = lines.join('\n');
  const withoutPaths = (text: string) => text.replace(/[\w.-]*\/[\w./-]*/g, '');
  const values = (site?.pieces ?? []).reduce((text, piece) => text.replaceAll(piece, ' '), said);
  const [valuesApart, nearApart] = [withoutPaths(values), withoutPaths(near)];
  const scopes = [...(site?.clues ?? [])].filter(({ names }) => names);

  /** The gate names the file, or the check searches it. */
  const ofFile = cached((file: string) => {
    const isNear = said.includes(file.split('/').slice(-2).join('/')) || near.includes(file);
    const isSearched = scopes.some(({ names }) => names!(file));
    return (
      6 * +said.includes(file) + 3 * +isNear + 3 * +isSearched + 2 * +(IS_NEW_FILE.test(file) && IS_NEW_FILE.test(said))
    );
  });
  /** The gate shows the planted text, in its complaint or beside it. */
  const ofPlanted = cached((text: string) => {
    const [own, around] = text.includes('/') ? [values, near] : [valuesApart, nearApart];
    return 2 * +(text.length > 2 && (own.includes(text) || (around.includes(text) && !said.includes(text))));
  });
  /** The gate names the key. */
  const ofSubject = cached((subject: string) => {
    const word = /[^/]*$/.exec(subject)![0].replace(/\W+$|^\W+/g, '');
    return word.length < 2 ? 0 : 2 * +messageHolds(said, word) + 2 * +valuesApart.includes(word);
  });

  return ({ file, kind, subject, planted, clues, hint, limit }) => {
    const own = clues.filter((clue) => site?.clues.has(clue));
    // The name of a folder that a check searches is seldom what it searches for.
    const isScope = planted !== undefined && own.some(({ names, pattern }) => !pattern && names?.(file));
    const ofClues =
      3 * +(own.length > 0) +
      2 * +own.some(({ pattern }) => pattern) +
      2 * +own.some((clue) => limit?.includes(clue)) -
      2 * +isScope;
    const ofWords = (hint?.test(said) ? 8 : 0) + (KINDS[kind]?.test(said) ? 1 : 0);
    if (planted !== undefined && planted === label) return 0;
    return ofFile(file) + ofClues + ofWords + (planted === undefined ? ofSubject(subject) : ofPlanted(planted));
  };
}

const weighers = new WeakMap<Complaint, (edit: Edit) => number>();

export const likelihoodFor = (complaint: Complaint): ((edit: Edit) => number) =>
  weighers.get(complaint) ?? weighers.set(complaint, weigher(complaint)).get(complaint)!;

/**
 * The edits that a reviewer would sooner take for the mistake than one that tripped a check by chance. Any added line
 * breaks "versions differ", but a wrong version is what that check is for.
 */
export function likelierThan(edit: Edit, complaint: Complaint, candidates: Edit[]): Edit[] {
  const { site, label = '', lines } = complaint;
  const said = [label, ...(site && site.role !== 'target' ? site.pieces : lines.slice(0, 1))].join(' ');
  const placeOf = ({ kind, hint }: Edit) => (hint ?? KINDS[kind])?.exec(said)?.index ?? Infinity;
  if (edit.clues.some((clue) => site?.clues.has(clue) ?? true)) return [];
  const isNear = ({ file }: Edit) =>
    file === edit.file || (edit.step.create && path.dirname(file) === path.dirname(edit.file));
  const weigh = likelihoodFor(complaint);
  return candidates
    .filter((one) => isNear(one) && placeOf(one) < placeOf(edit))
    .sort((a, b) => placeOf(a) - placeOf(b) || weigh(b) - weigh(a));
}

/** The edits in the order of how near they come to what these checks name. */
export function nearestFirst(edits: Edit[], checks: Target[], guard: Guard): Edit[] {
  const sites = checks.flatMap((one) =>
    typeof one === 'string' ? guard.sites.filter(({ pieces }) => pieces[0] === one) : one,
  );
  const named = new Set(sites.flatMap(({ clues }) => [...clues]));
  const isSearched = cached((file: string) => [...named].some(({ names }) => names?.(file)));
  const nearness = cached(({ clues, file }: Edit) => 2 * +clues.some((clue) => named.has(clue)) + +isSearched(file));
  return edits.toSorted((a, b) => nearness(b) - nearness(a));
}
