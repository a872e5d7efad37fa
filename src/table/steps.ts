import { asList } from '../base/collections.js';
import { messageOf } from '../base/errors.js';
import { quote } from '../base/words.js';
import { checkPaths, type Reading } from './gate.js';
import type { Step } from './model.js';
import { filesOfPatch, loadPatch } from './patch.js';
import type { KeyPath } from './problems.js';
import type { RowDefinition, StepDefinition } from './schema.js';

/** Whether a step changes what the gate runs in, and no file. */
export const changesEnvironment = (step: Pick<Step, 'env' | 'hide' | 'message'>): boolean =>
  (step.env ?? step.hide ?? step.message) !== undefined;

/** Whether a step is given the row's `files`. */
export const takesFiles = (step: Step): boolean => !step.file && !step.patch && !changesEnvironment(step);

/** The paths that steps name themselves, beside the row's `files`. */
export const filesOfSteps = (steps: Step[]): string[] =>
  steps.flatMap((step) => [...asList(step.file), ...asList(step.rename), ...filesOfPatch(step.patch)]);

function checkStep(step: StepDefinition, at: KeyPath, reading: Reading): void {
  const { complain } = reading;
  const actions = Object.keys(step).filter((key) => key !== 'file' && step[key as keyof typeof step] !== undefined);
  if (actions.length === 0) complain(at, 'does nothing; give it a step such as "append" or "replace"');
  if (actions.length > 1) complain(at, `has ${actions.map(quote).join(' and ')} in one step; write a list of steps`);
  if (step.replace && (step.replace.find === undefined) === (step.replace.regex === undefined)) {
    complain([...at, 'replace'], 'needs exactly one of "find" and "regex"');
  }
  if (step.replace?.flags !== undefined && step.replace.regex === undefined) {
    complain([...at, 'replace', 'flags'], 'goes with "regex" only; remove it');
  }
  if (step.probe === 'tool') {
    complain(
      [...at, 'probe'],
      'needs a fault and a program; write them as two steps: [{ probe: syntax }, { hide: NAME }]',
    );
  }
  if (step.file && (step.patch || changesEnvironment(step))) complain([...at, 'file'], 'means nothing here; remove it');
  for (const pointer of [...Object.keys(step.set ?? {}), ...asList(step.unset)]) {
    if (pointer.startsWith('/')) continue;
    complain([...at, step.set ? 'set' : 'unset'], `${quote(pointer)} is no JSON Pointer; write it like "/a/b"`);
  }
  if (asList(step.hide).some((program) => program.includes('/'))) complain([...at, 'hide'], 'takes names, not paths');
  checkPaths([...at, 'file'], step.file, reading);
  checkPaths([...at, 'rename'], step.rename, reading);
}

export async function toSteps(
  mutation: RowDefinition['mutation'],
  reading: Reading,
  tableRoot: string,
): Promise<{ steps: Step[]; patchFiles: string[] }> {
  const steps: Step[] = [];
  const patchFiles: string[] = [];
  for (const [index, written] of asList(mutation).entries()) {
    if (typeof written === 'function') {
      steps.push({ call: written });
      continue;
    }
    const at = Array.isArray(mutation) ? ['mutation', index] : ['mutation'];
    checkStep(written, at, reading);
    const { patch, ...rest } = written;
    if (patch === undefined) {
      steps.push(rest);
      continue;
    }
    const loaded = await loadPatch(patch, reading, tableRoot).catch((error: unknown) =>
      reading.complain([...at, 'patch'], messageOf(error)),
    );
    checkPaths([...at, 'patch'], filesOfPatch(loaded?.patches), reading);
    steps.push({ patch: loaded?.patches ?? [] });
    patchFiles.push(...asList(loaded?.file));
  }
  return { steps, patchFiles };
}
