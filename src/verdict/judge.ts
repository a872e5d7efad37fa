// The verdict of one trial on one label. It depends on nothing but what it is given.
import { unique } from '../base/collections.js';
import { listed, quote } from '../base/words.js';
import type { Check } from '../output/checks.js';
import { cutShort, type Observation } from '../output/observation.js';
import type { Baseline } from './baseline.js';
import { collateralOf, failedAlone } from './collateral.js';
import { displacedCheck } from './coverage.js';
import { isDoubtful, whyControlRefutes } from './evidence.js';
import { whySurvived, whyUnnamed } from './hints.js';
import { rivalsOf } from './rivals.js';
import type { Verdict } from './verdicts.js';

export interface Judgement {
  verdict: Verdict;
  reason: string;
  /** The likely cause, or the way out. */
  hint?: string;
  collateral?: string[];
  /** No other check failed, expected or not. Set whenever the label was named. */
  alone?: boolean;
  /** The check whose line of success gave way to this failure, where the two are worded differently. */
  displaced?: string;
  /** The lines of the output that the verdict rests on. */
  lines?: string[];
}

/** What a mutation should make a gate do. A control has no labels. */
export interface Expectation {
  labels: string[];
  also: string[];
  says?: string;
}

export interface Case {
  expected: Expectation;
  baseline: Baseline;
  trial: Observation;
  /** A trial with a harmless edit of the same files. Without one, a doubtful line is no evidence. */
  harmless?: Observation;
  strict: boolean;
}

type Ruling = Pick<Judgement, 'verdict' | 'reason' | 'hint'>;

/** Whether the verdict on a label depends on what a harmless edit makes the gate print. */
export function needsHarmlessTrial(label: string, baseline: Baseline, trial: Observation): boolean {
  const evidence = cutShort(trial) ? undefined : baseline.weigh(label, trial).evidence;
  return evidence !== undefined && isDoubtful(evidence, baseline, trial);
}

/** Why a failure does not meet a row's `says`, if it does not. */
export function whyUnsaid(says: string | undefined, baseline: Baseline, trial: Observation): string | undefined {
  if (says === undefined) return undefined;
  if (baseline.trial.says(says)) return `the baseline says ${quote(says)} too`;
  if (trial.says(says)) return undefined;
  const isQuoted = trial.output.includes(says);
  return `the gate failed without saying ${quote(says)}${isQuoted ? ', which only occurs in source that it quotes' : ''}`;
}

function judgeControl({ expected, baseline, trial }: Case): Judgement {
  const collateral = collateralOf(expected.also, baseline, trial);
  const isNamed = collateral.some((name) => baseline.reader.labels.has(name));
  if (!baseline.isRed(trial, isNamed)) return { verdict: 'quiet', reason: 'the gate stayed green' };
  const hint = 'a gate that fails on anything proves nothing; mend the check, or make the control harmless';
  const lines = baseline.newFailures(trial).map(({ text }) => text);
  return { verdict: 'false-alarm', reason: 'the gate failed on a harmless change', hint, collateral, lines };
}

/** The gate has not said that the check failed. `doubt` tells why a complaint of that check did not count. */
function withoutEvidence(label: string, { baseline, trial }: Case, doubt?: string): Ruling {
  const own = baseline.reportsOf(label, trial);
  const killed = own.find(({ skip }) => skip === 'killed');
  if (killed) return { verdict: 'crashed', reason: `${quote(label)} died of a signal: ${killed.text.trim()}` };

  const isRed = baseline.isRed(trial, false);
  const skip = own.every(({ status }) => status === 'skipped') ? own[0] : undefined;
  // A check that runs in the baseline, and steps aside for the fault while the gate stays green, has let it through.
  const steppedAside = !isRed && baseline.checkOf(label)?.status === 'passed';
  // A runner reports a test whose set-up threw as failed. It is we who know that it never ran.
  const setUpFailed = skip?.kind === 'test' && skip.skip === 'blocked';
  if (skip && steppedAside) {
    const hint = 'the mutation makes the check skip itself; have it fail instead';
    return { verdict: 'survived', reason: `the gate stayed green, and printed ${quote(skip.text.trim())}`, hint };
  }
  if (skip && !setUpFailed) {
    return { verdict: 'skipped', reason: `the gate says that it did not run: ${skip.text.trim()}` };
  }

  if (!isRed) {
    return { verdict: 'survived', reason: 'the gate stayed green', hint: whySurvived(label, baseline, trial) };
  }
  const how = trial.unreadable?.why ?? trial.exception;
  const reason = `the gate failed without naming ${quote(label)}${how ? `: ${how}` : ''}`;
  return { verdict: 'wrong-red', reason, hint: doubt ?? whyUnnamed(label, baseline, trial) };
}

/** The gate has said that the check failed. Each step down is a stronger verdict. */
function withEvidence(label: string, evidence: Check, collateral: string[], subject: Case): Ruling {
  const { expected, baseline, trial, strict } = subject;
  if (!baseline.isRed(trial, true)) {
    const hint =
      'a pipe, "|| true" or a mere warning may lose the exit code; if it is a hook that always exits 0, set "red: output"';
    const how = evidence.status === 'warned' ? 'in a warning' : 'as failed';
    return { verdict: 'unenforced', reason: `the gate named ${quote(label)} ${how}, and exited 0`, hint };
  }
  const rivals = rivalsOf(label, evidence, baseline, trial);
  const byException =
    trial.exception && !rivals.includes(trial.exception) ? `, by an exception: ${trial.exception}` : '';
  const unsaid = whyUnsaid(expected.says, baseline, trial);
  if (unsaid) {
    return {
      verdict: 'wrong-red',
      reason: unsaid + byException,
      hint: '"says" needs text that only this failure prints',
    };
  }
  if (strict && collateral.length > 0) {
    const hint = 'narrow the mutation, or list them under "also"';
    return { verdict: 'too-broad', reason: `${listed(collateral.map(quote))} failed too`, hint };
  }
  if (rivals.length > 0) {
    const reason = `${quote(label)} failed${byException}, and so did ${listed(rivals.map(quote))}, which may be what turned the gate red`;
    return { verdict: 'noticed', reason };
  }
  return { verdict: 'proven', reason: `the gate failed, naming ${quote(label)}${byException}` };
}

/** `label` is null for a control. */
export function judge(label: string | null, subject: Case): Judgement {
  const { expected, baseline, trial, harmless } = subject;
  const cut = cutShort(trial);
  if (cut) return { ...cut, hint: cut.verdict === 'timeout' ? 'if it is only slow, raise "timeout"' : undefined };
  if (label === null) return judgeControl(subject);

  const weighed = baseline.weigh(label, trial);
  const refuted = needsHarmlessTrial(label, baseline, trial)
    ? whyControlRefutes(label, weighed.evidence!, baseline, harmless)
    : undefined;
  const evidence = refuted ? undefined : weighed.evidence;
  const own = baseline.reportsOf(label, trial).slice(0, 5);
  const reports = [...(evidence ? [evidence] : []), ...own, ...baseline.newFailures(trial).slice(0, 5)];
  const collateral = collateralOf([...expected.labels, ...expected.also], baseline, trial);
  const facts = { collateral, lines: unique(reports.map(({ text }) => text)).slice(0, 5) };
  if (!evidence) return { ...facts, ...withoutEvidence(label, subject, refuted ?? weighed.doubt) };
  const alone = failedAlone(label, evidence, baseline, trial);
  const displaced = displacedCheck(baseline, trial, label);
  return { ...facts, alone, ...(displaced && { displaced }), ...withEvidence(label, evidence, collateral, subject) };
}

export const isCaught = (verdict: Verdict): boolean => verdict === 'proven' || verdict === 'noticed';

/** One judgement from those of a row's trials, and the index of the trial that is best to show. */
export function overTrials(judgements: Judgement[]): Judgement & { caught: number; shown: number } {
  const verdicts = unique(judgements.map(({ verdict }) => verdict));
  const wentRed = ({ verdict }: Judgement) => isCaught(verdict) || verdict === 'too-broad' || verdict === 'false-alarm';
  const caught = judgements.filter(wentRed).length;
  const collateral = unique(judgements.flatMap((one) => one.collateral ?? []));
  const named = judgements.filter(({ alone }) => alone !== undefined);
  const facts = { collateral, caught, ...(named.length > 0 && { alone: named.some(({ alone }) => alone) }) };
  if (verdicts.length === 1 || verdicts.every(isCaught)) {
    // Of `proven` and `noticed`, the weaker is what all the trials showed.
    const shown = Math.max(
      0,
      judgements.findIndex(({ verdict }) => verdict === 'noticed'),
    );
    return { ...judgements[shown]!, ...facts, shown };
  }
  const shown = judgements.findIndex(({ verdict }) => !isCaught(verdict) && verdict !== 'quiet');
  const tally = verdicts.map((verdict) => `${judgements.filter((one) => one.verdict === verdict).length} ${verdict}`);
  const reason = `caught in ${caught} of ${judgements.length} trials (${tally.join(', ')})`;
  const hint = 'the check depends on something beside the files, such as time, order or chance';
  return { ...judgements[shown]!, ...facts, verdict: 'flaky', reason, hint, shown };
}
