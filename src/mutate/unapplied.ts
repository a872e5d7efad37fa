import vm from 'node:vm';
import { codeOf } from '../base/errors.js';

/** A mutation that cannot be made. Its row gets the verdict of this name. */
export class Unapplied extends Error {
  constructor(
    readonly reason: string,
    readonly hint?: string,
    /** What a parser or a function said. Like the hint, it may quote the file. */
    detail?: string,
  ) {
    super(detail === undefined ? reason : `${reason}: ${detail}`);
  }
}

/** A mutation of a file that a sparse checkout leaves out. Its row is skipped, as it may well apply elsewhere. */
export class OutsideCheckout extends Unapplied {
  constructor(file: string) {
    super(`${file} is outside the sparse checkout`);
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
