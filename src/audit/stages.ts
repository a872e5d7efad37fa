// What a stage of a gate is, and which faults it is there to catch.
import type { Place } from '../base/paths.js';
import type { Stage as FoundStage } from '../discover/discover.js';
import type { Gate } from '../table/model.js';
import { type GateDefinition, type ProbeName, PROBES } from '../table/schema.js';
import type { Cause } from '../tools/answers.js';
import { faultsOf, mayCatch, runsCode, setsCoverageFloor } from '../tools/index.js';
import type { StageFacts } from './inventory.js';

/** One command of a gate, which gets trials of its own. */
export interface Stage extends Omit<FoundStage, 'place'> {
  gate: Gate;
  /** Where its command is written. */
  place?: Place;
  /** The command for people, without the part that only sets the PATH. */
  title: string;
  /** Why it is no part of the gate, if it is not. */
  outsideGate?: string;
  /** The flag by which its tool rewrites files or checks nothing. */
  switchedOff?: Cause;
  /** How a table would have it. Missing for a gate that the table has already. */
  definition?: GateDefinition;
  /** It runs something that we do not know, which may catch anything. */
  unknown: boolean;
  /** The text of its command and of its tools' settings. */
  settings: string;
}

export interface AuditGate {
  source: string;
  /** All of it, as one command. */
  whole: Stage;
  stages: Stage[];
  /** Its stages are joined by `&&` alone, so it fails whenever one of them does. */
  chained: boolean;
}

/** `own`: the stage runs a tool for this fault. `maybe`: its tools are for something else, and can catch this too. */
export type Role = 'own' | 'maybe';

export const toolsFor = ({ tools }: Stage, probe: ProbeName): string[] =>
  tools.filter((tool) => faultsOf([tool]).some((fault) => fault === probe));

export const onlyFormats = (stage: Stage): boolean =>
  !stage.unknown && toolsFor(stage, 'format').length === stage.tools.length && toolsFor(stage, 'lint').length === 0;

export function roleOf(stage: Stage, probe: ProbeName): Role | undefined {
  // Coverage with no threshold is measured, and was never meant to fail.
  if (probe === 'coverage' && !setsCoverageFloor(stage.settings)) return undefined;
  if (toolsFor(stage, probe).length > 0) return 'own';
  const may = probe !== 'tool' && stage.tools.some((tool) => mayCatch(tool, probe, stage.settings));
  return stage.unknown || may ? 'maybe' : undefined;
}

/** It runs known tools that read the project's files and never run them. */
export const onlyReads = ({ unknown, tools }: Stage): boolean => !unknown && !tools.some(runsCode);

/** What is known of a stage before its baseline. */
export function factsOf(stage: Stage): StageFacts {
  const { gate, title, cwd, place, unknown, outsideGate, switchedOff } = stage;
  const tools = PROBES.flatMap((probe) => (roleOf(stage, probe) === 'own' ? [[probe, toolsFor(stage, probe)]] : []));
  return {
    ...{ name: gate.name, title, command: stage.command, cwd, place, unknown, outsideGate, switchedOff },
    ...{ tools: Object.fromEntries(tools), baseline: 'skipped', durationMs: 0, checks: [], toolTrials: [] },
  };
}
