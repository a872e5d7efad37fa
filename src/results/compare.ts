import type { Findings } from './finding.js';
import type { Report } from './report.js';

/** What `compare` found. The kinds of finding are `reach`, `rule`, `threshold`, `test`, `pipeline` and `row`. */
export interface CompareReport
  extends
    Findings,
    Pick<Report, 'version' | 'ok' | 'exitCode' | 'error' | 'notes' | 'tree' | 'instrument' | 'durationMs'> {
  /** Null if the command stopped before it knew. `cached` says that the base was not measured again. */
  base: { ref: string; commit: string; cached: boolean } | null;
  head: 'working tree' | 'index';
  /** How many files differ between the two. */
  changed: number;
  /** The commands of the stages that were compared. */
  stages: string[];
}
