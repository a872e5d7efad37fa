import { pushTo } from '../base/collections.js';
import { detached, type Diagnostic, isComplaint } from '../output/diagnostic.js';
import type { Observation } from '../output/observation.js';

/** A complaint, and how often a trial made it of one check in one file. */
export interface Counted {
  diagnostic: Diagnostic;
  times: number;
}

/** A sweep that gives more of them names the remaining files in its next trial. */
const MOST = 100_000;

const MOST_FOLDERS = 30;

/** The same for a complaint in any trial. A remark's status depends on what is broken, and a warning's on its tool. */
function topicOf({ check, id = check, kind, status, warning }: Diagnostic): string {
  return `${id}\n${kind === 'remark' || warning === 'fatal' ? 'warned' : status}`;
}

/** A scope is a package's name, or a folder in the workspace at hand. */
function placeOf({ place, scope = '' }: Diagnostic): string {
  const file = place?.file ?? '';
  return file.startsWith('/') || !file ? file : `${scope}/${file}`;
}

export function countComplaints(trial: Observation): Counted[] {
  const counted = new Map<string, Counted>();
  const keyOf = (one: Diagnostic) => `${topicOf(one)}\n${one.status}\n${placeOf(one)}`;
  for (const diagnostic of trial.diagnostics()) {
    if (!isComplaint(diagnostic)) continue;
    const known = counted.get(keyOf(diagnostic));
    if (known) known.times++;
    else if (counted.size < MOST) {
      const kept = detached(diagnostic);
      counted.set(keyOf(kept), { diagnostic: kept, times: 1 });
    }
  }
  return [...counted.values()];
}

/** Longest first. Trials run in different copies, so only the end of an absolute path is the same in both. */
function endsOf(diagnostic: Diagnostic): string[] {
  const parts = placeOf(diagnostic).split('/').slice(-MOST_FOLDERS);
  return parts.map((_, index) => `${topicOf(diagnostic)}\n${parts.length}\n${parts.slice(index).join('/')}`);
}

/** The complaints that are left when each of the baseline's has cancelled the one that is most like it. */
export function withoutOld(made: Counted[], old: Counted[]): Diagnostic[] {
  const topics = new Set(old.map(({ diagnostic }) => topicOf(diagnostic)));
  const left = made.map((one) => (topics.has(topicOf(one.diagnostic)) ? { ...one } : one));
  const byEnd = new Map<string, Counted[]>();
  for (const one of left) {
    if (topics.has(topicOf(one.diagnostic))) for (const end of endsOf(one.diagnostic)) pushTo(byEnd, end, one);
  }
  for (const { diagnostic, times } of old) {
    const alike = byEnd.get(endsOf(diagnostic).find((end) => byEnd.has(end)) ?? '') ?? [];
    while (alike.length > 0 && alike.at(-1)!.times <= 0) alike.pop();
    if (alike.length > 0) alike.at(-1)!.times -= times;
  }
  return left.filter(({ times }) => times > 0).map(({ diagnostic }) => diagnostic);
}
