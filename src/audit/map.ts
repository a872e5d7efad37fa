// What the stages saw, put together: one verdict for each plant.
import { groupBy, unique } from '../base/collections.js';
import { FileFinder } from '../mutate/files.js';
import type { Project } from '../project/project.js';
import type { ProbeMap } from '../results/audit.js';
import type { Row, Table } from '../table/model.js';
import type { ProbeName } from '../table/schema.js';
import type { StageResult } from './measure.js';
import type { Plant } from './plants.js';
import { reads } from '../tools/index.js';
import { roleOf, toolsFor } from './stages.js';

export type PlantVerdict = 'caught' | 'missed' | 'unenforced' | 'undecided';

/** A plant that some stage has seen, or was meant to. */
export interface Mapped {
  plant: Plant;
  verdict: PlantVerdict;
  /** Why it is no finding though it was not caught. */
  excuse?: string;
}

const KNOWN_GAP = 'known gap';

/** What one stage alone says of a plant. */
export function verdictAt({ stage, baseline, seen, lostBy }: StageResult, plant: Plant): PlantVerdict | undefined {
  const { probe, language } = plant;
  if (baseline !== 'green') {
    return probe !== 'syntax' && reads(toolsFor(stage, probe), language) ? 'undecided' : undefined;
  }
  const sighting = seen.get(plant);
  if (sighting?.verdict === 'caught' && lostBy) return 'unenforced';
  if (sighting?.verdict !== 'upset') return sighting?.verdict;
  // The twin's failure may have stopped the stage before it came to the tool for this fault.
  return sighting.othersCaught || (!stage.unknown && roleOf(stage, probe) !== 'own') ? 'missed' : 'undecided';
}

/** The rows with a `gap`, each with the files that it covers. */
export async function knownGaps(project: Project, table: Table | undefined): Promise<[Row, Set<string>][]> {
  const finder = new FileFinder(project, table?.exclude ?? []);
  const rows = table?.rows.filter(({ gap }) => gap !== undefined) ?? [];
  return Promise.all(
    rows.map(async (row): Promise<[Row, Set<string>]> => [row, new Set((await finder.find(row.files)).files)]),
  );
}

export function mapPlants(plants: Plant[], results: StageResult[], gaps: [Row, Set<string>][]): Mapped[] {
  /** A row written by hand does not say which probe it is like, so it counts for those of its gate. */
  const records = (row: Row, { probe }: Plant) =>
    !row.steps.some((step) => step.hide) &&
    (row.steps.some((step) => step.probe)
      ? row.steps.some((step) => step.probe === probe)
      : results.some(
          ({ stage }) => row.targets.has(stage.gate.name) && (stage.unknown || roleOf(stage, probe) === 'own'),
        ));
  return plants.flatMap((plant): Mapped[] => {
    const all = results.map((result) => verdictAt(result, plant));
    const verdict = (['caught', 'undecided', 'unenforced', 'missed'] as const).find((one) => all.includes(one));
    if (verdict === undefined) return [];
    if (verdict === 'caught' || verdict === 'undecided') return [{ plant, verdict }];
    const isGap = gaps.some(([row, files]) => files.has(plant.file) && records(row, plant));
    return [{ plant, verdict, excuse: isGap ? KNOWN_GAP : plant.excuse }];
  });
}

export function probeMaps(
  probes: ProbeName[],
  mapped: Mapped[],
  results: StageResult[],
  atFault: Set<Plant>,
): ProbeMap[] {
  const byProbe = groupBy(mapped, ({ plant }) => plant.probe);
  const filesOf = (some: { plant: Plant }[]) => unique(some.map(({ plant }) => plant.file));
  return probes.map((probe): ProbeMap => {
    if (probe === 'tool') {
      const trials = results.flatMap(({ toolTrials }) => toolTrials);
      const missed = filesOf(trials.filter(({ failsOpen }) => failsOpen));
      const caught = filesOf(trials).filter((file) => !missed.includes(file));
      return {
        probe,
        caught,
        missed,
        unenforced: [],
        undecided: [],
        excused: {},
        tools: unique(trials.map(({ program }) => program)),
      };
    }
    const own = byProbe.get(probe) ?? [];
    const are = (wanted: PlantVerdict) => filesOf(own.filter(({ verdict }) => verdict === wanted));
    const harmless = own.filter(
      ({ plant, verdict }) => (verdict === 'missed' || verdict === 'unenforced') && !atFault.has(plant),
    );
    const excused = groupBy(harmless, ({ excuse }) => excuse ?? 'no tool is there for it');
    const catches = (result: StageResult) => own.some(({ plant }) => result.seen.get(plant)?.verdict === 'caught');
    const tools = results.flatMap((result) => {
      const known = toolsFor(result.stage, probe);
      return known.length > 0 ? known : catches(result) ? [result.stage.shown] : [];
    });
    return {
      ...{
        probe,
        caught: are('caught'),
        missed: are('missed'),
        unenforced: are('unenforced'),
        undecided: are('undecided'),
      },
      excused: Object.fromEntries(Array.from(excused, ([why, some]) => [why, filesOf(some)])),
      tools: unique(tools),
    };
  });
}
