import vm from 'node:vm';
import { codeOf } from '../base/errors.js';

/** A mutation that cannot be made. Its row gets the verdict of this name. */
export class Unapplied extends Error {
  constructor(
    reason: string,
    readonly hint?: string,
  ) {
    super(reason);
  }
}

const SECONDS = 10;
let context: vm.Context | undefined;

/** Runs a table's regex or function, which could otherwise spin for ever and keep even a signal from being seen. */
export function withinTime<T>(what: string, work: () => T): T {
  context ??= vm.createContext();
  try {
    return vm.runInContext('work()', Object.assign(context, { work }), { timeout: SECONDS * 1000 }) as T;
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new Unapplied(`${what} took more than ${SECONDS} s`, 'simplify it; nested repeats are the usual cause');
  }
}
