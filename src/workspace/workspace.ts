import type { Edit, GitMode } from '../base/edit.js';
import type { Location } from '../base/paths.js';
import type { Repository } from '../git/repository.js';
import type { Variables } from '../table/model.js';
import type { Scratch } from './scratch.js';

/** What a workspace holds while a trial runs. A baseline has no edits. */
export interface TrialState {
  edits: Edit[];
  git: GitMode;
  /** For the commit that holds the edits, in place of HEAD's message. */
  message?: string;
  /** Files that the gate is known to write, relative to the repository root. */
  outputs: string[];
}

/** What a mutated trial printed that a later trial must not print again. */
export interface Evidence {
  lines: string[];
  /** The checks that rows name. */
  labels: string[];
}

/** Where trials run: a private copy, or the working tree itself. */
export interface Workspace extends Location {
  /** The environment that commands get here. */
  readonly env: NodeJS.ProcessEnv;
  /** The same variables, with each path into the original tree leading here. */
  follow?(variables: Variables): Variables;
  apply(state: TrialState): Promise<void>;
  /** Whether an edited file has been read since `apply`. Nothing where that cannot be told. */
  wasOpened?(file: string): boolean | undefined;
  /** Undoes `apply`, even one that failed half way, and verifies the result. */
  restore(): Promise<void>;
  /** After the restore, takes the logs of that trial's failure out of the kept folders. `evidence` is called only if any file there was written. */
  forget?(evidence: () => Evidence): Promise<void>;
}

/** How the working tree differs from how it was found. */
export interface TreeDifference {
  /** Relative to the project root. */
  changes: string[];
  /** Set if the changes fail the run. */
  error?: Error;
}

/** The workspaces of a run, with all that differs between copies, staged copies and the working tree. */
export interface Workspaces {
  readonly all: readonly [Workspace, ...Workspace[]];
  /** How git sees a mutation unless its row or its gate says otherwise. */
  readonly defaultGit: GitMode;
  /** What to try if a baseline is red here for no known reason. */
  readonly redBaselineAdvice: string[];
  /** Equal for runs on the same content. */
  digest(): string;
  /**
   * Names the files that trials will edit, before the first baseline. Git then sees their uncommitted edits in
   * a baseline as it does in a trial, and the final comparison includes them even if git ignores them.
   */
  watch(files: string[]): void;
  close(): Promise<TreeDifference>;
}

export type WorkspaceKind = 'copy' | 'staged' | 'in-place';

export interface WorkspacesSpec extends Location {
  repository: Repository | undefined;
  kind: WorkspaceKind;
  /** For `staged`: the copies hold this commit, and not the index. */
  commit?: string;
  /** The most workspaces to open. */
  jobs: number;
  exclude: string[];
  keep: string[];
  /** In copies, a changed working tree is a note, unless it holds a mutation. */
  allowEdits?: boolean;
  /** Neither use nor leave warm copies. */
  cold?: boolean;
  scratch: Scratch;
  signal: AbortSignal;
  emit(event: { type: 'note' | 'phase'; text: string }): void;
}
