import type { Check } from '../output/checks.js';
import type { Diagnostic } from '../output/diagnostic.js';
import type { Observation } from '../output/observation.js';
import { detach } from '../output/output.js';
import type { Baseline } from './baseline.js';

const MOST_LINES = 20_000;
/** A count of findings, or a word on warnings, is part of a tool's report of them. */
const TALLY = /\bwarnings?\b|^\W*(?:found )?\d+ (?:problem|issue|finding|offen[cs]e|violation|note)|: In function /i;
/** A gate's last words, which it says whichever check failed. */
const CLOSING =
  /^\W*(?:(?:\d+(?: of \d+)?|some|the) )?(?:(?:check|step|gate|verify|verification|validation|ci)(?:s|\(s\))?:? )?(?:failed|fail)\W*$/i;
const DEATH =
  /(?<!\b(?:0|no) )(?:errors?|exception)\b(?!: 0)|\b(?:fatal|traceback|panic|abort|killed|segmentation|not found|no such|cannot|denied|failed)/i;
const JSON_LINE = /^\s*(?:"|[{[]\s*(?:["{[\]}]|$)|[\]}])/;

/** Times, counts and the paths of copies differ between trials. */
export const wordingOf = (line: string): string => detach(line.replace(/\S*[\d/]\S*/g, '#').trim(), 200);

const wordings = new WeakMap<Observation, Set<string>>();
const unexplained = new WeakMap<Observation, string | undefined>();

function wordingsOf(green: Observation): Set<string> {
  if (!wordings.has(green)) {
    const seen = new Set<string>();
    for (const line of green.unreadLines()) if (seen.add(wordingOf(line)).size >= MOST_LINES) break;
    wordings.set(green, seen);
  }
  return wordings.get(green)!;
}

/** A line that is new and that no reader knows. Beside a report, which holds every finding, it must tell of an error. */
function unexplainedLine({ reader, trial: green }: Baseline, trial: Observation): string | undefined {
  for (const line of trial.unreadLines()) {
    if (trial.isWrapperLine(line) || CLOSING.test(line) || (reader.format.document && JSON_LINE.test(line))) continue;
    const isAside = reader.format.document || /^\s/.test(line) || TALLY.test(line) || !/\p{L}/u.test(line);
    if ((!isAside || DEATH.test(line)) && !wordingsOf(green).has(wordingOf(line))) return detach(line);
  }
  return undefined;
}

/** A line which shows that something other than this complaint may have turned the gate red. */
export function otherCause(own: Check, baseline: Baseline, trial: Observation): string | undefined {
  // A tool's warning says that something is wrong, and a remark may not.
  const outweighs = ({ status, kind }: Diagnostic) =>
    status === 'failed' || (own.kind === 'remark' && kind !== 'remark');
  const isApart = (one: Diagnostic) => trial.checks.of(one) !== own && !own.within?.includes(one.check);
  const other = baseline.complaints(trial).find((one) => outweighs(one) && isApart(one));
  if (other) return other.text;
  if (!unexplained.has(trial)) unexplained.set(trial, unexplainedLine(baseline, trial));
  return unexplained.get(trial);
}
