import type { Place } from '../../base/paths.js';
import type { Step } from '../../table/model.js';
import type { ProbeName } from '../../table/schema.js';

/** One way in which the head demands less than the base. Losses with one cause become one finding. */
export interface Loss {
  kind: 'reach' | 'rule' | 'threshold' | 'test' | 'pipeline' | 'row';
  /** The command of the tool whose check it is, or the name of a script or a gate. */
  tool: string;
  /** The rule, the limit, the test or the row's check. For `reach`, the probe. */
  name: string;
  /** What happened to it, as the end of a sentence that begins with the name, for one name and for several. */
  what: [one: string, several: string];
  /** For `reach`: the check that caught the fault in the base. */
  check?: string;
  /** As in the head. */
  files: string[];
  /** Words that the line to blame is likely to hold, the likeliest first. */
  clues: string[];
  /** Where it was seen, if that is known. */
  place?: Place;
  hint?: string;
  /** The setting that covers it together with others, such as `strict`. */
  group?: string;
  /** A fault that should show it: a probe, a breach of the rule, or a row's mutation. */
  fault?: { probe: ProbeName } | { ban?: string; limit?: number } | { steps: Step[]; files: string[] };
  /** The changed files that can be to blame, where that is fewer than all the settings. */
  suspects?: string[];
  /** The fault is still reported, and only no longer fails the gate. */
  nowWarns?: boolean;
}

/** Something that a reviewer should know, and that does not fail. */
export interface Notice {
  kind: 'suppression' | 'test' | 'rule' | 'pipeline';
  subject: string;
  reason: string;
  files: string[];
  place?: Place;
  tests?: string[];
}

export interface Difference {
  losses: Loss[];
  notices: Notice[];
}
