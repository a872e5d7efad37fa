export const EXIT = { ok: 0, finding: 1, usage: 2, cannotMeasure: 3, treeChanged: 4, bug: 70, aborted: 130 } as const;

/** An error that is the user's to mend: it prints its message and no stack. */
export class ExpectedError extends Error {
  constructor(
    message: string,
    readonly exitCode: number,
  ) {
    super(message);
  }
}

export class UsageError extends ExpectedError {
  constructor(message: string) {
    super(message, EXIT.usage);
  }
}

export class CannotMeasure extends ExpectedError {
  constructor(message: string) {
    super(message, EXIT.cannotMeasure);
  }
}

export class TreeChanged extends ExpectedError {
  constructor(message: string) {
    super(message, EXIT.treeChanged);
  }
}

/** After an abort, most errors are only its echo. A changed tree is not. */
export const interrupted = (errors: ExpectedError[]): ExpectedError[] => [
  new ExpectedError('The run was interrupted.', EXIT.aborted),
  ...errors.filter((error) => error.exitCode === EXIT.treeChanged),
];

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

const FULL = 'The disk is full: free some space, or point TMPDIR at a larger disk.';
const DENIED = 'Check the permissions of that path, or list it under tree.exclude.';
const WAYS_OUT: Record<string, string> = {
  ENOSPC: FULL,
  EDQUOT: FULL,
  EFBIG: FULL,
  EACCES: DENIED,
  EPERM: DENIED,
  EROFS: 'That file system is read-only.',
};

/** Tells what the user or the system did from a bug of ours, which alone gets a stack. */
export function explain(error: unknown): ExpectedError {
  if (error instanceof ExpectedError) return error;
  if (error instanceof Error && 'syscall' in error) {
    return new CannotMeasure(`${error.message}\n${WAYS_OUT[codeOf(error) ?? ''] ?? ''}`.trim());
  }
  const stack = error instanceof Error ? error.stack : String(error);
  return new ExpectedError(`This is a bug in gate-mutate; please report it.\n${stack}`, EXIT.bug);
}

/** Runs a file operation for which the given error codes are an answer, not a failure. */
export function ignoreErrno<T>(codes: readonly string[], operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (codes.includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

export const ABSENT = ['ENOENT', 'ENOTDIR'] as const;
