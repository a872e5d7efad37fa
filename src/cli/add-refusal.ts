import { listed, quote, shellWord } from '../base/words.js';
import type { Screen } from '../report/screen.js';
import { oneLine } from '../report/text.js';
import type { Refused } from '../setup/add.js';
import type { Reaction } from '../setup/probe.js';
import type { StepDefinition } from '../table/schema.js';

export interface Refusal extends Refused {
  /** As the user wrote it. */
  file: string;
  steps: StepDefinition[];
  namesGate: boolean;
}

/** The flags that give the same mutation again, where there are any. */
function flagsFor([step, ...more]: StepDefinition[]): string[] {
  const { append, create, replace, delete: deletes } = more.length > 0 ? ({} as StepDefinition) : step!;
  if (replace) return ['--find', replace.find!, '--with', replace.with];
  if (append !== undefined) return ['--append', append];
  if (create !== undefined) return ['--create', create];
  return deletes ? ['--delete'] : [];
}

function commandFor({ file, steps, namesGate }: Refusal, { gate, label }: Reaction): string {
  const words = ['add', file, ...flagsFor(steps), ...(namesGate ? ['--gate', gate] : []), '--label', label!];
  return `  npx gate-mutate ${words.map(shellWord).join(' ')}`;
}

const withHint = (text: string, hint?: string): string[] => [
  oneLine(text),
  ...(hint ? [`  hint: ${oneLine(hint)}`] : []),
];

function describe({ gate, verdict, label, reason, hint }: Reaction): string[] {
  const name = gate === 'gate' ? 'The gate' : `The gate ${quote(gate)}`;
  if (verdict === 'quiet') return [`${name} stayed green: either no check watches this, or the mutation is harmless.`];
  if (verdict !== 'false-alarm') return withHint(`${verdict}: ${label ?? name}: ${reason}`, hint);
  return withHint(
    `${name} failed, and named no check.`,
    'give --label, or give the gate a "format" or a "fail" pattern',
  );
}

/** Says why `add` saved no row, and what to try. */
export function explainRefusal(out: Screen, refusal: Refusal): void {
  const { mutant, reactions } = refusal;
  const proven = reactions.filter(({ verdict }) => verdict === 'proven');
  if (mutant.unapplied) out.say(...withHint(`unapplied: ${mutant.unapplied.reason}`, mutant.unapplied.hint));
  else out.write(...out.diff(mutant.diff, '  '));
  if (proven.length > 1) {
    out.say(`Several checks failed: ${listed(proven.map(({ label }) => quote(label!)))}.`);
    out.say('Narrow the mutation, or choose the one that it is for:', ...proven.map((one) => commandFor(refusal, one)));
  }
  for (const reaction of proven.length > 1 ? [] : reactions) {
    out.say(...describe(reaction));
    if (reaction.output && reaction.verdict !== 'quiet') out.write(...out.quoted(reaction.output, '  '));
  }
  out.say('No row was saved.');
}
