import { unique } from '../base/collections.js';
import { listed, quote } from '../base/words.js';
import { cutShort, type Observation } from '../output/observation.js';
import type { Baseline } from './baseline.js';
import { collateralOf, failedAlone } from './collateral.js';
import { whySurvived, whyUnnamed } from './hints.js';
import type { Verdict } from './verdicts.js';

export interface Judgement {
  verdict: Verdict;
  reason: string;
  /** The likely cause, or the way out. */
  hint?: string;
  collateral?: string[];
  /** No other check failed, expected or not. Set whenever the label was named. */
  alone?: boolean;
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
  strict: boolean;
}

/** Why a failure does not meet the row's `says`, if it does not. */
function unsaid({ says }: Expectation, baseline: Baseline, trial: Observation): string | undefined {
  if (says === undefined) return undefined;
  const holds = ({ output, report }: Observation) => output.includes(says) || report?.includes(says);
  if (holds(baseline.trial)) return `the baseline says ${quote(says)} too`;
  return holds(trial) ? undefined : `the gate failed without saying ${quote(says)}`;
}

function judgeControl({ expected, baseline, trial }: Case): Judgement {
  const collateral = collateralOf(expected.also, baseline, trial);
  const isNamed = collateral.some((name) => baseline.reader.labels.has(name));
  if (!baseline.isRed(trial, isNamed)) return { verdict: 'quiet', reason: 'the gate stayed green' };
  const hint = 'a gate that fails on anything proves nothing; mend the check, or make the control harmless';
  const lines = baseline.newFailures(trial).map(({ text }) => text);
  return { verdict: 'false-alarm', reason: 'the gate failed on a harmless change', hint, collateral, lines };
}

/** The verdict of one trial on one label, which is null for a control. */
export function judge(label: string | null, subject: Case): Judgement {
  const { expected, baseline, trial, strict } = subject;
  const cut = cutShort(trial);
  if (cut) return { ...cut, hint: cut.verdict === 'timeout' ? 'if it is only slow, raise "timeout"' : undefined };
  if (label === null) return judgeControl(subject);

  const { evidence, doubt } = baseline.weigh(label, trial);
  const own = baseline.reportsOf(label, trial);
  const reports = [...(evidence ? [evidence] : []), ...own.slice(0, 5), ...baseline.newFailures(trial).slice(0, 5)];
  const facts = {
    collateral: collateralOf([...expected.labels, ...expected.also], baseline, trial),
    lines: unique(reports.map(({ text }) => text)).slice(0, 5),
    ...(evidence && { alone: failedAlone(label, evidence, baseline, trial) }),
  };
  const killed = !evidence && own.find((check) => check.skip === 'killed');
  if (killed) {
    return { ...facts, verdict: 'crashed', reason: `${quote(label)} died of a signal: ${killed.text.trim()}` };
  }
  if (!baseline.isRed(trial, evidence !== undefined)) {
    if (evidence === undefined) {
      return {
        ...facts,
        verdict: 'survived',
        reason: 'the gate stayed green',
        hint: whySurvived(label, baseline, trial),
      };
    }
    const hint =
      'a pipe, "|| true" or a mere warning may lose the exit code; if it is a hook that always exits 0, set "red: output"';
    const how = evidence.status === 'warned' ? 'in a warning' : 'as failed';
    return { ...facts, verdict: 'unenforced', reason: `the gate named ${quote(label)} ${how}, and exited 0`, hint };
  }
  if (evidence === undefined) {
    const reason = `the gate failed without naming ${quote(label)}${trial.unreadable ? `: ${trial.unreadable.why}` : ''}`;
    return { ...facts, verdict: 'wrong-red', reason, hint: doubt ?? whyUnnamed(label, baseline, trial) };
  }
  const reason = unsaid(expected, baseline, trial);
  if (reason) {
    return { ...facts, verdict: 'wrong-red', reason, hint: '"says" needs text that only this failure prints' };
  }
  if (strict && facts.collateral.length > 0) {
    const hint = 'narrow the mutation, or list them under "also"';
    return { ...facts, verdict: 'too-broad', reason: `${listed(facts.collateral.map(quote))} failed too`, hint };
  }
  return { ...facts, verdict: 'proven', reason: `the gate failed, naming ${quote(label)}` };
}

const CAUGHT: Verdict[] = ['proven', 'too-broad', 'false-alarm'];

/** One judgement from those of a row's trials, and the index of the trial that is best to show. */
export function overTrials(judgements: Judgement[]): Judgement & { caught: number; shown: number } {
  const verdicts = unique(judgements.map(({ verdict }) => verdict));
  const caught = judgements.filter(({ verdict }) => CAUGHT.includes(verdict)).length;
  const collateral = unique(judgements.flatMap((one) => one.collateral ?? []));
  const named = judgements.filter(({ alone }) => alone !== undefined);
  const facts = { collateral, caught, ...(named.length > 0 && { alone: named.some(({ alone }) => alone) }) };
  if (verdicts.length === 1) return { ...judgements[0]!, ...facts, shown: 0 };
  const shown = judgements.findIndex(({ verdict }) => verdict !== 'proven' && verdict !== 'quiet');
  const tally = verdicts.map((verdict) => `${judgements.filter((one) => one.verdict === verdict).length} ${verdict}`);
  const reason = `caught in ${caught} of ${judgements.length} trials (${tally.join(', ')})`;
  const hint = 'the check depends on something beside the files, such as time, order or chance';
  return { ...judgements[shown]!, ...facts, verdict: 'flaky', reason, hint, shown };
}
