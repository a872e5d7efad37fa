// What an audit measured, as plain data. Its findings, its map and its rows are all worked out from this.
import type { Place } from '../base/paths.js';
import type { Language } from '../files/language.js';
import type { ProbeName } from '../table/schema.js';
import type { Cause } from '../tools/answers.js';

export type PlantVerdict = 'caught' | 'missed' | 'unenforced' | 'undecided';

/** What one stage made of one fault in one file. */
export interface Seen {
  /** The stage's name. */
  stage: string;
  verdict: PlantVerdict;
  /** The checks that named it, which a row can have as its label. The likeliest is first. */
  labels: string[];
  /** All checks that failed, if it was tried alone. */
  alone?: string[];
  /** For `drift`: an edit was caught, and the verdict is on the removal. */
  onlyRemoval?: boolean;
  /** Why it got through, if the tool or a trial told. */
  cause?: Cause;
}

/** One probe in one file. */
export interface Planted {
  probe: ProbeName;
  /** Relative to the project root. */
  file: string;
  language: Language;
  /** The check that most tools fail with. */
  label?: string;
  /** Why a miss here is no finding, if it is none. */
  excuse?: string;
  /** The globs of a row with this probe pass over the file. */
  exempt: boolean;
  /** A row records that the gate lets it through. */
  knownGap?: boolean;
  seen: Seen[];
}

/** A fault that a stage catches, shown to it again with one of its programs off the PATH. */
export interface ToolTrial {
  probe: ProbeName;
  file: string;
  program: string;
  failsOpen: boolean;
  /** A row records that it fails open. */
  knownGap?: boolean;
}

export interface StageFacts {
  name: string;
  /** Its command as the project calls it, such as `npm run lint`. */
  title: string;
  /** The same with package scripts spelled out. */
  command: string;
  /** Relative to the project root. */
  cwd: string;
  /** Where its command is written. */
  place?: Place;
  /** Probe → the known tools that it runs for that fault. */
  tools: Partial<Record<ProbeName, string[]>>;
  /** It runs something that we do not know, which may catch anything. */
  unknown: boolean;
  /** The project has this command, and its gate does not run it. The text says so, as in "CI never runs it". */
  outsideGate?: string;
  /** It is told to rewrite files, or not to check them. */
  switchedOff?: Cause;
  baseline: 'green' | 'red' | 'skipped';
  /** Why it is red or skipped. */
  reason?: string;
  /** Of one run. */
  durationMs: number;
  /** The checks that its baseline reports. */
  checks: string[];
  /** The gate that stays green when this stage fails, if every gate that has it does. */
  lostBy?: string;
  /** Neither a trial nor reading the gate's scripts has told whether the gate fails when this stage does. */
  mayBeLost?: boolean;
  toolTrials: ToolTrial[];
}

export interface Inventory {
  probes: ProbeName[];
  /** Only some paths were audited, so a tool may well work elsewhere. */
  partial: boolean;
  stages: StageFacts[];
  plants: Planted[];
}

export const seenBy = ({ seen }: Planted, { name }: Pick<StageFacts, 'name'>): Seen | undefined =>
  seen.find(({ stage }) => stage === name);

/** What a stage's own verdict comes to for the gate: a failure that the gate loses is unenforced. */
export function verdictAt(stage: StageFacts, plant: Planted): PlantVerdict | undefined {
  const verdict = seenBy(plant, stage)?.verdict;
  if (verdict !== 'caught') return verdict;
  return stage.mayBeLost ? 'undecided' : stage.lostBy ? 'unenforced' : 'caught';
}

/** What the gate as a whole makes of a plant. Nothing if no stage was asked. */
export function verdictOf(plant: Planted, stages: StageFacts[]): PlantVerdict | undefined {
  const inGate = stages.flatMap((stage) => (stage.outsideGate ? [] : (verdictAt(stage, plant) ?? [])));
  const verdict = (['caught', 'undecided', 'unenforced', 'missed'] as const).find((one) => inGate.includes(one));
  // The gate has no tool for it, and a command outside the gate has.
  return verdict ?? (plant.seen.some((seen) => seen.verdict === 'caught') ? 'missed' : undefined);
}

export const excuseOf = ({ knownGap, excuse }: Planted): string | undefined => (knownGap ? 'known gap' : excuse);

/** Whether any trial made a stage fail. */
export const wasShown = (stage: StageFacts, { plants }: Inventory): boolean =>
  plants.some((plant) => {
    const seen = seenBy(plant, stage);
    return seen?.verdict === 'caught' || seen?.onlyRemoval;
  });
