import { listed, nearest, quote } from '../base/words.js';
import type { Observation } from '../output/observation.js';
import type { Baseline } from './baseline.js';
import { holdsWord } from './mention.js';

const TELLTALES: [format: string, sign: RegExp][] = [
  ['make', /^\S*make(\[\d+\])?: \*\*\* \[/m],
  ['pre-commit', /\.{3}Failed$/m],
  ['junit', /<testsuites?[\s>]/m],
  ['sarif', /"runs"\s*:\s*\[/m],
  ['eslint', /"filePath"\s*:/m],
  ['tap', /^TAP version/m],
];

function closeName(label: string, names: string[]): string | undefined {
  return nearest(label, names) ?? names.find((name) => name.toLowerCase().includes(label.toLowerCase()));
}

/** What to say of a label that the baseline's checks do not include. */
function unknownLabel(label: string, baseline: Baseline, trial: Observation): string | undefined {
  if (baseline.checkOf(label)) return undefined;
  const names = [...baseline.newFailures(trial), ...baseline.trial.checks.all].map(({ name }) =>
    baseline.knownName(name),
  );
  const close = closeName(label, names);
  return close === undefined ? undefined : `no check is named ${quote(label)}; ${quote(close)} is close`;
}

export function whySurvived(label: string, baseline: Baseline, trial: Observation): string {
  const [failure] = baseline.newFailures(trial);
  if (failure) {
    return `the gate exits 0 after printing ${quote(failure.line.trim())}; a pipe or "|| true" may lose its exit code`;
  }
  return (
    unknownLabel(label, baseline, trial) ??
    'either the check does not read this file or cannot fail, or the mutation is harmless to it'
  );
}

export function whyUnnamed(label: string, baseline: Baseline, trial: Observation): string {
  const { gate } = baseline.reader;
  if (trial.unreadable) return `${trial.unreadable.why}, so it is no evidence`;
  const plain = gate.format === 'text' && !gate.patterns.failed;
  const format = plain ? TELLTALES.find(([, sign]) => trial.output.has(sign))?.[0] : undefined;
  if (format) return `the output looks like ${format}; set "format: ${format}" on the gate`;
  const misspelt = unknownLabel(label, baseline, trial);
  if (misspelt) return misspelt;
  const own = baseline.reportsOf(label, trial)[0];
  const others = listed(baseline.newFailures(trial).map(({ name }) => quote(baseline.knownName(name))));
  if (own) {
    return `${quote(label)} ${own.status === 'passed' ? 'passed' : 'was skipped'}${others && `, and ${others} failed`}; aim the mutation at what it alone checks`;
  }
  if (others) return `${others} failed instead; if the gate stops there, make the mutation pass that`;
  if (gate.patterns.failed) return 'the gate\'s "fail" pattern matches no line of the output';
  if (!plain) return `the ${gate.format} report holds no failure; a warning or a TODO is none`;
  const keys = 'give the gate a "fail" pattern, or use "format: exit" and give the row "says"';
  if (baseline.holds(label)) {
    return `the baseline prints ${quote(label)} too, so only a marked line can name it; ${keys}`;
  }
  if (holdsWord(trial.output, label)) {
    return `${quote(label)} appears only as a warning, or in a quote of the broken file`;
  }
  return `${quote(label)} never appears in the output; if the gate names no checks, ${keys}`;
}
