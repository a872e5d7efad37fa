// Which misses are findings, and in what order they matter.
import path from 'node:path';
import { asList, groupBy, unique } from '../base/collections.js';
import { count, listed, shellWord } from '../base/words.js';
import { isShipped } from '../files/kind.js';
import { familyOf } from '../files/language.js';
import type { Project } from '../project/project.js';
import { FAULTS } from '../results/audit.js';
import type { Finding } from '../results/finding.js';
import type { Row } from '../table/model.js';
import type { ProbeName } from '../table/schema.js';
import { Causes } from './causes.js';
import { type Mapped, verdictAt } from './map.js';
import type { StageResult } from './measure.js';
import type { Plant } from './plants.js';
import { reads } from '../tools/index.js';
import { roleOf, toolsFor } from './stages.js';

/** A finding before it has its words. */
interface Spot {
  kind: 'blind' | 'dead' | 'unenforced';
  result: StageResult;
  plants: Plant[];
  /** For `blind`: those of the same language that are caught. */
  caught: Plant[];
}

export interface FindingsInput {
  project: Project;
  results: StageResult[];
  mapped: Mapped[];
  gaps: [Row, Set<string>][];
  /** Only some paths were audited, so a tool may well work elsewhere. */
  partial: boolean;
  /** The arguments that a command needs to audit the same gates. */
  gateArguments: string[];
}

/** One fault's blind spots, dead tools and unenforced complaints. */
function spotsOf(probe: ProbeName, mapped: Mapped[], { results, partial }: FindingsInput): Spot[] {
  const all = mapped.map(({ plant }) => plant);
  const open = (wanted: Mapped['verdict']) =>
    mapped.filter(({ verdict, excuse }) => verdict === wanted && !excuse).map(({ plant }) => plant);
  const missed = new Set(open('missed'));
  const reactsTo = ({ seen }: StageResult, plant: Plant) =>
    ['caught', 'unenforced'].includes(seen.get(plant)?.verdict ?? '') || seen.get(plant)?.onlyRemoval;
  // Tests that happen to load a file are not there to guard its syntax, so they make no blind spot of the others.
  const guards = results.filter(
    ({ stage }) =>
      stage.unknown || roleOf(stage, probe) === 'own' || toolsFor(stage, 'test').length === 0 || probe !== 'syntax',
  );

  const dead = results.flatMap((result): Spot[] => {
    const tools = probe === 'syntax' || roleOf(result.stage, probe) !== 'own' ? [] : toolsFor(result.stage, probe);
    const its = mapped.filter(({ plant }) => reads(tools, plant.language) && result.seen.has(plant));
    if (all.some((plant) => reactsTo(result, plant) || verdictAt(result, plant) === 'undecided')) return [];
    const unguarded = its.filter(({ plant }) => missed.has(plant));
    const isRedundant =
      !partial &&
      unguarded.length === 0 &&
      its.some(({ verdict }) => verdict === 'caught') &&
      !its.some(({ excuse }) => excuse);
    const plants = (isRedundant ? its : unguarded).map(({ plant }) => plant);
    return plants.length > 0 ? [{ kind: 'dead', result, plants, caught: [] }] : [];
  });

  const languageOf = ({ language }: Plant) => (['drift', 'secret'].includes(probe) ? '' : familyOf(language));
  const byLanguage = groupBy(all, languageOf);
  const blind = [...groupBy(missed, languageOf)].flatMap(([language, plants]): Spot[] => {
    const reactions = guards.map((result) => ({
      result,
      caught: byLanguage.get(language)!.filter((plant) => reactsTo(result, plant)),
    }));
    const best = reactions.sort((a, b) => b.caught.length - a.caught.length)[0];
    const explained = new Set(dead.flatMap((spot) => spot.plants));
    const rest = plants.filter((plant) => !explained.has(plant));
    if (!best?.caught.length || rest.length === 0) return [];
    return [
      { kind: 'blind', result: best.result, plants: rest, caught: unique(reactions.flatMap(({ caught }) => caught)) },
    ];
  });
  const merged = [...groupBy(blind, ({ result }) => result).values()].map((same) => ({
    ...same[0]!,
    plants: same.flatMap(({ plants }) => plants),
    caught: same.flatMap(({ caught }) => caught),
  }));

  const unenforced = groupBy(open('unenforced'), (plant) =>
    results.find((result) => verdictAt(result, plant) === 'unenforced')!,
  );
  return [
    ...dead,
    ...merged,
    ...Array.from(unenforced, ([result, plants]): Spot => ({ kind: 'unenforced', result, plants, caught: [] })),
  ];
}

const commandFor = (files: string[], probe: string, { gateArguments }: FindingsInput): string =>
  ['npx', 'gate-mutate', 'audit', ...files, '--probe', probe, ...gateArguments].map(shellWord).join(' ');

async function describe(
  { kind, result, plants, caught }: Spot,
  input: FindingsInput,
  causes: Causes,
): Promise<Finding> {
  const { stage } = result;
  const { probe } = plants[0]!;
  const files = plants.map(({ file }) => file).sort((a, b) => Number(isShipped(b)) - Number(isShipped(a)));
  const [fault, some] = [FAULTS[probe], count(files.length, 'file')];
  const tool = listed(toolsFor(stage, probe)) || stage.shown;
  const removalOnly = plants.every((plant) => result.seen.get(plant)?.onlyRemoval);
  const reason = {
    dead: `${tool} caught ${fault} in none of ${some}`,
    blind: removalOnly
      ? `the removal of ${some} goes unnoticed, though an edit is caught`
      : `${fault} goes unnoticed in ${some}, though it is caught in ${caught.length}`,
    unenforced: `${tool} reports ${fault} in ${some}, and the gate exits 0`,
  }[kind];
  const nearby = caught.filter(({ excuse }) => !excuse);
  const contrast = asList(
    nearby.find(({ file }) => path.dirname(file) === path.dirname(files[0]!)) ?? nearby[0] ?? caught[0],
  ).map(({ file }) => file);
  return {
    ...{ kind, subject: tool, probe, gate: stage.gate.name, files, reason },
    ...(await causes.of(kind, result, plants)),
    reproduce: commandFor(unique([files[0]!, ...contrast]), probe, input),
  };
}

function failingOpen(input: FindingsInput): Finding[] {
  const isKnown = (program: string) =>
    input.gaps.some(([row]) => row.steps.some((step) => [step.hide].flat().includes(program)));
  return input.results.flatMap(({ stage, toolTrials }) => {
    const byProgram = groupBy(
      toolTrials.filter(({ failsOpen, program }) => failsOpen && !isKnown(program)),
      ({ program }) => program,
    );
    return Array.from(byProgram, ([program, trials]): Finding => {
      const files = unique(trials.map(({ plant }) => plant.file));
      return {
        ...{ kind: 'fail-open', subject: program, probe: 'tool', gate: stage.gate.name, files },
        reason: `without ${program} on the PATH, ${stage.shown} passes ${FAULTS[trials[0]!.plant.probe]} and says nothing`,
        hint: `make it fail where ${program} is missing, or have it print that the check is skipped`,
        reproduce: commandFor(files.slice(0, 1), 'tool', input),
      };
    });
  });
}

/**
 * Dead tools come first, then what touches shipped source, and within those the graver faults.
 * `atFault` are the plants behind them.
 */
export async function findingsOf(
  probes: ProbeName[],
  input: FindingsInput,
): Promise<{ findings: Finding[]; atFault: Set<Plant> }> {
  const causes = new Causes(input.project);
  const byProbe = groupBy(input.mapped, ({ plant }) => plant.probe);
  const spots = probes.flatMap((probe) => spotsOf(probe, byProbe.get(probe) ?? [], input));
  // A file that no linter or compiler reads has its finding already.
  const reported = new Set(
    spots.flatMap(({ plants }) => plants.filter(({ probe }) => probe !== 'syntax').map(({ file }) => file)),
  );
  const distinct = spots
    .map((spot) => ({
      ...spot,
      plants: spot.plants.filter(({ probe, file }) => probe !== 'syntax' || !reported.has(file)),
    }))
    .filter(({ plants }) => plants.length > 0);
  const findings = [
    ...(await Promise.all(distinct.map((spot) => describe(spot, input, causes)))),
    ...failingOpen(input),
  ];
  const rank = ({ kind, probe, files }: Finding) =>
    (kind === 'dead' ? 0 : kind === 'fail-open' || probe === 'test' || files.some(isShipped) ? 100 : 200) +
    Object.keys(FAULTS).indexOf(probe!);
  return {
    findings: findings.sort((a, b) => rank(a) - rank(b)),
    atFault: new Set(spots.flatMap(({ plants }) => plants)),
  };
}
