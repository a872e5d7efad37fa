import { type ExpectedError, explain, messageOf, UsageError } from '../base/errors.js';
import type { RunEvent } from './report.js';

/** Does a command's work and keeps its notes for the report. What the work throws becomes one of the errors. */
export async function gather<Facts extends { errors?: ExpectedError[] }>(
  onEvent: ((event: RunEvent) => void) | undefined,
  work: (emit: (event: RunEvent) => void) => Promise<Facts>,
): Promise<{ facts: Omit<Facts, 'errors'>; errors: ExpectedError[]; notes: string[] }> {
  const notes: string[] = [];
  const emit = (event: RunEvent) => {
    if (event.type === 'note') notes.push(event.text);
    try {
      onEvent?.(event);
    } catch (error) {
      throw new UsageError(`onEvent threw: ${messageOf(error)}`);
    }
  };
  const { errors = [], ...facts } = await work(emit).catch((error: unknown) => ({ errors: [explain(error)] }) as Facts);
  return { facts, errors, notes };
}
