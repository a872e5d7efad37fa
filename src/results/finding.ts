import type { Place } from '../base/place.js';

/** Something that a command found and the user should mend. Every command's JSON lists these under `findings`. */
export interface Finding {
  /** Such as `survived`, `blind`, `unenforced` or `rule`. */
  kind: string;
  /** What it is about, in a few words: a check, a tool or a rule. Reports use it as the title. */
  subject: string;
  /** What was seen. */
  reason: string;
  /** A cause that was shown, or the way out. */
  hint?: string;
  /** Where to mend it. */
  place?: Place;
  /** A command, starting with `npx gate-mutate`, that shows it again when it is run in the same folder. */
  reproduce?: string;
  /** The name of the gate or stage. */
  gate?: string;
  /** Relative to the project root. */
  files: string[];
  /** In an audit: the probe that showed it, or null for a finding about the pipeline. */
  probe?: string | null;
  /** In a run: the id of the row. In a comparison: what `--accept` takes. */
  id?: string;
  /** In a run: where the row is written. */
  row?: Place;
  /** In a run: the column of the gate's matrix. */
  column?: string;
  /** In a comparison: all the rules that it is about. */
  rules?: string[];
  /** The tests that it is about. */
  tests?: string[];
  /** A patch for `git apply` that the base's gate was seen to reject and the head's to accept. */
  witness?: string;
  /** Why it was accepted. Set on each entry of `accepted`. */
  why?: string;
  /** It is reported, and does not change the exit code. */
  advisory?: boolean;
}

/** What a command found, sorted by what it does to the exit code. Only `findings` fail. */
export interface Findings {
  findings: Finding[];
  notices: Finding[];
  accepted: Finding[];
}
