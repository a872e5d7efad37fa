// The changed line that most likely caused a loss. A trial or a tool has shown the loss by now, so this only points.
import type { Place } from '../base/paths.js';
import { isLockFile, isProse } from '../files/kind.js';
import { isSettingsOf, toolFor } from '../tools/index.js';
import { suppressionsIn } from '../tools/suppressions.js';
import type { Change, Hunk } from './change.js';
import type { Loss } from './loss.js';

export interface Blame {
  /** Equal for losses of one cause. It holds no line number and no commit, so it survives a rebase. */
  cause: string;
  place?: Place;
}

const holds = ({ file, line, added }: Hunk, place: Place | undefined): boolean =>
  file === place?.file && place.line !== null && place.line >= line && place.line < line + Math.max(1, added.length);

function blameHunk(hunk: Hunk, { clues, place }: Pick<Loss, 'clues' | 'place'>): Blame {
  const { file, line, added, removed } = hunk;
  const offsets = clues.map((clue) => added.findIndex((text) => text.includes(clue)));
  const at =
    place && holds(hunk, place) ? place : { file, line: line + (offsets.find((offset) => offset !== -1) ?? 0) };
  // A comment that accepts the finding must not make it another one.
  const text = (lines: string[]) =>
    lines.map((one) => one.replace(/(#|\/\/)\s*gate-mutate: allow.*/, '').trim()).filter(Boolean);
  return { cause: JSON.stringify([file, text(removed), text(added)]), place: at };
}

/** How well a hunk of the settings fits a loss. */
function fitOf(hunk: Hunk, { tool, clues }: Loss): number {
  const module = toolFor(tool);
  const text = [...hunk.added, ...hunk.removed].join('\n');
  const clue = clues.findIndex((one) => text.includes(one));
  const isItsOwn =
    module?.settings?.test(hunk.file.replace(/.*\//, '')) ||
    module?.ignoreFiles?.some((name) => hunk.file.endsWith(name));
  const isComment = text.split('\n').every((line) => /^\s*(#|\/\/|$)/.test(line));
  return (
    (clue === -1 ? 0 : 20 - Math.min(clue, 10)) +
    (isItsOwn ? 4 : module && isSettingsOf(module, hunk.file) ? 2 : 0) +
    (text.includes(tool.replace(/ .*/, '')) ? 3 : 0) +
    (/select|ignore|exclude|include|extends|disable|\boff\b|false/i.test(text) ? 1 : 0) -
    (isComment ? 30 : 0)
  );
}

/** The part of a file's own change that can have caused a loss in that file. */
function inOwnFile(loss: Loss, file: string, change: Change): Blame | undefined {
  const own = change.files.get(file);
  const module = toolFor(loss.tool);
  if (!own) return undefined;
  if (loss.kind === 'test' && own.how === 'edited') {
    // What skips a test stands on its line or above it, and `.only` stands on another test.
    const switches = own.hunks.filter(({ added }) =>
      added.some((line) => /skip|todo|only|xfail|fails|failing|\bx(it|test|describe)\b/i.test(line)),
    );
    const above = (hunks: Hunk[]) => hunks.findLast(({ line }) => line <= (loss.place?.line ?? Infinity) + 1);
    const hunk = above(switches) ?? switches[0] ?? above(own.hunks);
    return hunk && blameHunk(hunk, loss);
  }
  const switchesOff = ({ added }: Hunk) =>
    module && suppressionsIn(module, added.join('\n')).some(({ scope }) => scope === 'file');
  const isComment = (line: string) =>
    /^\s*(\/\*|\/\/|#)/.test(line) &&
    loss.clues.slice(0, 1).some((clue) => loss.kind !== 'reach' && line.includes(clue));
  const hunk = own.how === 'added' ? undefined : own.hunks.find((one) => switchesOff(one) || one.added.some(isComment));
  return hunk && blameHunk(hunk, loss);
}

/** `settings` are the changed files that say what the gate does. A loss in several files is blamed once for each. */
export function blame(loss: Loss, file: string | undefined, change: Change, settings: string[]): Blame {
  const own = file === undefined ? undefined : change.files.get(file);
  const fromOwnFile = file === undefined ? undefined : inOwnFile(loss, file, change);
  if (fromOwnFile) return fromOwnFile;
  const hunks = (loss.suspects ?? settings)
    .filter((one) => !isLockFile(one))
    .flatMap((one) => change.files.get(one)?.hunks ?? []);
  const told =
    loss.kind === 'test' || loss.place?.file === file
      ? undefined
      : change.files.get(loss.place?.file ?? '')?.hunks.find((hunk) => holds(hunk, loss.place));
  if (told) return blameHunk(told, loss);

  const fits = hunks.map((hunk) => ({ hunk, fit: fitOf(hunk, loss) })).sort((a, b) => b.fit - a.fit);
  const [best] = fits;
  // Files that are put where no check looks share their cause with those beside them.
  if (file !== undefined && own && own.how !== 'edited' && (best?.fit ?? 0) < 10) {
    return { cause: `${own.how} in ${file.includes('/') ? file.split('/')[0] : '.'}`, place: { file, line: 1 } };
  }
  if (best) return blameHunk(best.hunk, loss);
  // No settings changed, so it is the doing of some source, as when a module is no longer imported.
  const elsewhere = change.hunks.filter((hunk) => !isProse(hunk.file)).find((hunk) => fitOf(hunk, loss) >= 10);
  const hunk = own?.hunks[0] ?? elsewhere;
  return hunk ? blameHunk(hunk, loss) : { cause: `${loss.kind} ${loss.tool}`, place: loss.place };
}
