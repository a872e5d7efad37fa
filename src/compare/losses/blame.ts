// The changed line that most likely caused a loss. A trial or a tool has shown the loss by now, so this only points.
import path from 'node:path';
import type { Place } from '../../base/paths.js';
import { isLockFile, isProse } from '../../files/kind.js';
import { isSettingsOf, toolFor } from '../../tools/index.js';
import { suppressionsIn } from '../../tools/suppressions.js';
import type { Change, ChangedFile, Hunk } from '../change/change.js';
import type { Loss } from './loss.js';

export interface Blame {
  /** Equal for losses of one cause. It holds no line number and no commit, so it survives a rebase. */
  cause: string;
  place?: Place;
}

const SWITCHES_RULES = /select|ignore|exclude|include|extends|disable|\boff\b|false/i;
const SWITCHES_TESTS = /skip|todo|only|xfail|fails|failing|\bx(it|test|describe)\b/i;
const COMMENT = /^\s*(\/\*|\/\/|#)/;
/** From this fit on, a hunk holds one of the loss's clues. */
const HOLDS_CLUE = 10;

const holds = ({ file, line, added }: Hunk, place: Place | undefined): boolean =>
  file === place?.file && place.line !== null && place.line >= line && place.line < line + Math.max(1, added.length);

const withoutComment = (line: string): string => line.replace(/(^|\s)(#|\/\/).*/, '');

function lineToBlame(hunk: Hunk, { clues, place }: Loss): Place {
  if (place && holds(hunk, place)) return place;
  const code = hunk.added.map((line) => withoutComment(line).trim());
  const offsets = [
    ...clues.map((clue) => code.findIndex((line) => line.includes(clue))),
    code.findIndex((line) => SWITCHES_RULES.test(line)),
    code.findIndex((line) => line !== ''),
    ...clues.map((clue) => hunk.added.findIndex((line) => line.includes(clue))),
    hunk.added.findIndex((line) => line.trim() !== '' && !line.includes('gate-mutate: allow')),
  ];
  return { file: hunk.file, line: hunk.line + (offsets.find((offset) => offset !== -1) ?? 0) };
}

function blameHunk(hunk: Hunk, loss: Loss): Blame {
  // A comment that accepts the finding must not make it another one.
  const text = (lines: string[]) =>
    lines.map((line) => line.replace(/(#|\/\/)\s*gate-mutate: allow.*/, '').trim()).filter(Boolean);
  return { cause: JSON.stringify([hunk.file, text(hunk.removed), text(hunk.added)]), place: lineToBlame(hunk, loss) };
}

/** How well a hunk fits a loss. A clue counts most, then whose settings it is in, then the words that it uses. */
function fitOf(hunk: Hunk, { tool, clues }: Loss): number {
  const text = [...hunk.added, ...hunk.removed].map(withoutComment).join('\n');
  if (text.trim() === '') return -1;
  const module = toolFor(tool);
  const name = path.basename(hunk.file);
  const clue = clues.findIndex((one) => text.includes(one));
  const isOwnFile = module?.settings?.test(name) || module?.ignoreFiles?.includes(name);
  const isSharedFile = module && isSettingsOf(module, name);
  const ofClue = clue === -1 ? 0 : Math.max(HOLDS_CLUE, 2 * HOLDS_CLUE - clue);
  const ofFile = isOwnFile ? 4 : isSharedFile ? 2 : 0;
  const ofProgram = text.includes(tool.replace(/ .*/, '')) ? 3 : 0;
  return ofClue + ofFile + ofProgram + Number(SWITCHES_RULES.test(text));
}

/** What skips a test stands on its line or above it, and `.only` stands on another test. */
function hunkThatSkips({ place }: Loss, { hunks }: ChangedFile): Hunk | undefined {
  const switches = hunks.filter(({ added }) => added.some((line) => SWITCHES_TESTS.test(line)));
  const nearestAbove = (some: Hunk[]) => some.findLast(({ line }) => line <= (place?.line ?? Infinity) + 1);
  return nearestAbove(switches) ?? switches[0] ?? nearestAbove(hunks);
}

/** A comment that switches the tool or the rule off for the whole file. */
function hunkThatSuppresses({ tool, kind, name }: Loss, { hunks }: ChangedFile): Hunk | undefined {
  const module = toolFor(tool);
  const namesRule = (line: string) => kind !== 'reach' && COMMENT.test(line) && line.includes(name);
  const isForFile = (text: string) => module && suppressionsIn(module, text).some(({ scope }) => scope === 'file');
  return hunks.find(({ added }) => isForFile(added.join('\n')) || added.some(namesRule));
}

/** The hunk at the place that the tool or the pipeline gave as the cause. */
function hunkAtCause({ kind, place }: Loss, file: string | undefined, change: Change): Hunk | undefined {
  if (!place || kind === 'test' || place.file === file) return undefined;
  return change.files.get(place.file)?.hunks.find((hunk) => holds(hunk, place));
}

/** `settings` are the changed files that say what the gate does. A loss in several files is blamed once for each. */
export function blame(loss: Loss, file: string | undefined, change: Change, settings: string[]): Blame {
  const own = file === undefined ? undefined : change.files.get(file);
  const isSkip = loss.kind === 'test' && own?.how === 'edited';
  const inOwnFile = own && (isSkip ? hunkThatSkips(loss, own) : hunkThatSuppresses(loss, own));
  // The hunk of a new file is all of its text, so an edit anywhere in it would change the finding's id.
  if (inOwnFile && own.how === 'added') {
    return { cause: `suppressed in ${own.file}`, place: lineToBlame({ ...inOwnFile, added: [] }, loss) };
  }
  const known = inOwnFile ?? hunkAtCause(loss, file, change);
  if (known) return blameHunk(known, loss);

  const suspects = (loss.suspects ?? settings).filter((one) => !isLockFile(one));
  const hunks = suspects.flatMap((one) => change.files.get(one)?.hunks ?? []);
  const [best] = hunks.map((hunk) => ({ hunk, fit: fitOf(hunk, loss) })).sort((a, b) => b.fit - a.fit);
  if (own && own.how !== 'edited' && (best?.fit ?? 0) < HOLDS_CLUE) {
    // Files that are put where no check looks share their cause with those beside them.
    const [top] = path.dirname(own.file).split('/');
    return { cause: `${own.how} in ${top}`, place: { file: own.file, line: 1 } };
  }
  if (best) return blameHunk(best.hunk, loss);
  // No settings changed, so it is the doing of some source, as when a module is no longer imported.
  const hunk = own?.hunks[0] ?? change.hunks.find((one) => !isProse(one.file) && fitOf(one, loss) >= HOLDS_CLUE);
  return hunk ? blameHunk(hunk, loss) : { cause: `${loss.kind} ${loss.tool}`, place: loss.place };
}
