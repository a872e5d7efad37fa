import { type ExpectedError, explain } from '../base/errors.js';
import type { Project } from '../project/project.js';
import type { RunEvent } from '../results/report.js';
import { openWorkspaces } from '../workspace/open.js';
import type { Workspaces, WorkspacesSpec } from '../workspace/workspace.js';
import { Shell } from './commands.js';

export interface SessionSpec extends Pick<
  WorkspacesSpec,
  'kind' | 'jobs' | 'exclude' | 'keep' | 'allowEdits' | 'cold'
> {
  project: Project;
  signal?: AbortSignal;
  emit?: (event: RunEvent) => void;
}

/** What a command has while its workspaces are open. */
export interface Session {
  project: Project;
  shell: Shell;
  workspaces: Workspaces;
  emit(event: RunEvent): void;
}

export interface SessionResult<T> {
  /** Missing if the work threw. */
  value?: T;
  errors: ExpectedError[];
  /** The paths, relative to the project root, in which the working tree is not as it was found. */
  changes: string[];
}

/** Opens workspaces, does some work in them, and compares the working tree with how it was found, come what may. */
export async function inSession<T>(
  spec: SessionSpec,
  work: (session: Session) => Promise<T>,
): Promise<SessionResult<T>> {
  const { project, emit = () => {} } = spec;
  const shell = new Shell(project.repoRoot, spec.signal);
  try {
    const workspaces = await openWorkspaces({
      ...project,
      ...spec,
      scratch: shell.scratch,
      signal: shell.signal,
      emit,
    });
    const [done] = await Promise.allSettled([work({ project, shell, workspaces, emit })]);
    const { changes, error } = await workspaces.close().catch((error: Error) => ({ changes: [], error }));
    const errors = [...(done.status === 'rejected' ? [done.reason as Error] : []), ...(error ? [error] : [])];
    return { value: done.status === 'fulfilled' ? done.value : undefined, errors: errors.map(explain), changes };
  } finally {
    shell.close();
  }
}

/** For commands that write no report: one private copy, and any error is thrown. A changed tree outranks the rest. */
export async function inCopy<T>(
  spec: Omit<SessionSpec, 'kind' | 'jobs'> & Partial<SessionSpec>,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const { value, errors } = await inSession({ kind: 'copy', jobs: 1, ...spec }, work);
  if (errors.length > 0) throw errors.at(-1)!;
  return value as T;
}
