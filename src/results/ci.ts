import type { Place } from '../base/paths.js';
import type { Findings } from './finding.js';
import type { Report } from './report.js';

/** Whether the failure of one gate, or of one tool, fails the pipeline. */
export interface GateStatus {
  gate: string;
  status: 'enforced' | 'unenforced' | 'absent' | 'unknown';
  place: Place | null;
  reason: string;
}

/** What `ci` found. The kinds of finding are `unenforced`, `absent`, `untriggered` and `aggregator`. */
export interface CiReport extends Findings, Pick<Report, 'version' | 'ok' | 'exitCode' | 'error' | 'notes'> {
  gates: GateStatus[];
}
