import type { Edit, GitMode } from '../base/edit.js';
import type { Location } from '../base/paths.js';

/** Where trials run: a private copy, or the working tree itself. */
export interface Workspace extends Location {
  /** The environment that commands get here. */
  readonly env: NodeJS.ProcessEnv;
  /** `outputs` are files that the gate is known to write, relative to the repository root. */
  apply(edits: Edit[], git: GitMode, outputs: string[]): Promise<void>;
  /** Undoes `apply`, even one that failed half way, and verifies the result. */
  restore(): Promise<void>;
  close(): Promise<void>;
}
