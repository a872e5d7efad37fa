// Which misses are findings, and in what order they matter. This is a pure function of an inventory.
import path from 'node:path';
import { cached } from '../../base/cached.js';
import { groupBy, unique } from '../../base/collections.js';
import { liesIn } from '../../base/paths.js';
import { count, listed } from '../../base/words.js';
import { isProse, isShipped } from '../../files/kind.js';
import { familyOf } from '../../files/language.js';
import { FAULTS } from '../../results/audit.js';
import type { Finding } from '../../results/finding.js';
import type { ProbeName } from '../../table/schema.js';
import type { Cause } from '../../tools/answers.js';
import { reads } from '../../tools/index.js';
import { excuseOf, type Inventory, type Planted, seenBy, type StageFacts, verdictAt, verdictOf } from '../inventory.js';

/** The command that audits these files with this probe. */
export type Reproduce = (files: string[], probe: ProbeName) => string;

/** A fault that gets through, and the stage that should have stopped it. */
interface Miss {
  kind: 'blind' | 'dead' | 'unenforced' | 'absent';
  plant: Planted;
  stage: StageFacts;
  cause?: Cause;
  /** For `blind`: the files of the same language in which it is caught. */
  caught?: Planted[];
}

/** Any file can hold a secret or be generated, so for those probes all files count as one language. */
export const languageOf = ({ probe, language }: Planted): string =>
  probe === 'drift' || probe === 'secret' ? '' : familyOf(language);

function reactsTo(stage: StageFacts, plant: Planted): boolean {
  const seen = seenBy(plant, stage);
  return seen?.verdict === 'caught' || seen?.verdict === 'unenforced' || seen?.onlyRemoval === true;
}

/** The stages that run a tool for this fault, which caught none. */
function deadStages(plants: Planted[], open: Set<Planted>, inventory: Inventory): Miss[] {
  const { stages, partial } = inventory;
  const guards = cached((language) => guardsOf(plants, language, inventory));
  return stages.flatMap((stage): Miss[] => {
    const probe = plants[0]?.probe ?? 'syntax';
    const tools = probe === 'syntax' || stage.outsideGate ? undefined : stage.tools[probe];
    if (!tools || plants.some((plant) => reactsTo(stage, plant) || verdictAt(stage, plant) === 'undecided')) return [];
    const its = plants.filter(
      (plant) => reads(tools, plant.language) && seenBy(plant, stage) && liesIn(stage.cwd, plant.file),
    );
    // Among a few files a tool may have none of its own, so there a miss is put down to a stage that has caught something.
    const hasOtherGuard = (plant: Planted) =>
      guards(languageOf(plant)).some(([other]) => liesIn(other.cwd, plant.file));
    const unguarded = its.filter(
      (plant) => open.has(plant) && !(partial && !stage.switchedOff && hasOtherGuard(plant)),
    );
    // Another stage does its work today, but it is still a check that cannot fail. One that is there to rewrite is no check.
    const isRedundant =
      !partial &&
      !stage.switchedOff &&
      its.some((plant) => verdictOf(plant, stages) === 'caught') &&
      !its.some(excuseOf);
    const atFault = unguarded.length === 0 && isRedundant ? its : unguarded;
    const causes = unique(atFault.map((plant) => seenBy(plant, stage)?.cause?.hint));
    // One finding, so it has a cause only if all its files have the same.
    const shared = causes.length === 1 && atFault[0] ? seenBy(atFault[0], stage)?.cause : undefined;
    return atFault.map((plant) => ({ kind: 'dead', plant, stage, cause: stage.switchedOff ?? shared }));
  });
}

/** Stage → the plants that show it to guard this language against this fault, the stage with the most first. */
function guardsOf(plants: Planted[], language: string, { stages, plants: all }: Inventory): [StageFacts, Planted[]][] {
  const isSyntax = plants[0]?.probe === 'syntax';
  // A tool that finds a type error or a lint violation has parsed the file.
  const showing = isSyntax ? all.filter(({ probe }) => ['syntax', 'type', 'lint'].includes(probe)) : plants;
  const alike = showing.filter((plant) => languageOf(plant) === language);
  return stages
    .filter(({ outsideGate, tools, unknown }) => !outsideGate && (!isSyntax || unknown || tools.syntax))
    .map((stage): [StageFacts, Planted[]] => [stage, alike.filter((plant) => reactsTo(stage, plant))])
    .filter(([, caught]) => caught.length > 0)
    .sort(([, a], [, b]) => b.length - a.length);
}

/** The misses that no dead tool explains: the fault is caught in other files of their language, or by a command outside the gate. */
function blindSpots(plants: Planted[], open: Planted[], inventory: Inventory): Miss[] {
  const outside = inventory.stages.filter(({ outsideGate }) => outsideGate);
  return [...groupBy(open, languageOf)].flatMap(([language, missed]) => {
    const guards = guardsOf(plants, language, inventory);
    return missed.flatMap((plant): Miss[] => {
      const asked = guards.filter(([stage]) => seenBy(plant, stage));
      // The stage of the file's own package is the one to mend, and of several, one that has told why it misses the file.
      const hasCause = (one: StageFacts) => Number(seenBy(plant, one)?.cause !== undefined);
      const inItsFolder = asked
        .filter(([{ cwd }]) => liesIn(cwd, plant.file))
        .sort(([a], [b]) => b.cwd.length - a.cwd.length || hasCause(b) - hasCause(a));
      const [stage, caught] = inItsFolder[0] ?? asked[0] ?? [];
      const unused = outside.find((one) => seenBy(plant, one)?.verdict === 'caught');
      const byUnused = unused && {
        hint: `${unused.command}${unused.cwd === '.' ? '' : ` in ${unused.cwd}`} catches it, and ${unused.outsideGate}`,
        place: unused.place,
      };
      if (stage) return [{ kind: 'blind', plant, stage, caught, cause: byUnused ?? seenBy(plant, stage)?.cause }];
      return unused ? [{ kind: 'absent', plant, stage: unused, cause: byUnused }] : [];
    });
  });
}

function unenforcedSpots(plants: Planted[], { stages }: Inventory): Miss[] {
  return plants.flatMap((plant): Miss[] => {
    const stage = stages.find((one) => !one.outsideGate && verdictAt(one, plant) === 'unenforced');
    if (!stage) return [];
    const seen = seenBy(plant, stage);
    const lost = { hint: `${stage.title} fails, and ${stage.lostBy} still exits 0`, place: stage.place };
    return [
      {
        kind: 'unenforced',
        plant,
        stage,
        cause: seen?.verdict === 'caught' ? lost : (seen?.cause ?? stage.switchedOff),
      },
    ];
  });
}

function missesOf(plants: Planted[], inventory: Inventory): Miss[] {
  // A .d.ts file cannot hold the statements of the lint probe, and gets violations of other rules, which may be off everywhere.
  const isOtherFault = ({ probe, language }: Planted) => probe === 'lint' && language === 'declarations';
  const isKnownToFail = plants.some((plant) => isOtherFault(plant) && verdictOf(plant, inventory.stages) === 'caught');
  const tells = (plant: Planted) =>
    !isOtherFault(plant) || isKnownToFail || plant.seen.some(({ verdict, cause }) => verdict === 'missed' && cause);
  const byVerdict = groupBy(
    plants.filter((plant) => !excuseOf(plant) && tells(plant)),
    (plant) => verdictOf(plant, inventory.stages),
  );
  const missed = byVerdict.get('missed') ?? [];
  const dead = deadStages(plants, new Set(missed), inventory);
  // Where two stages are dead for one file, as a formatter is that writes and then checks, the one that is switched off is to blame.
  const blamed = new Set(dead.filter(({ stage }) => stage.switchedOff).map(({ plant }) => plant));
  const explained = new Set(dead.map(({ plant }) => plant));
  return [
    ...dead.filter(({ plant, stage }) => stage.switchedOff ?? !blamed.has(plant)),
    ...blindSpots(
      plants,
      missed.filter((plant) => !explained.has(plant)),
      inventory,
    ),
    ...unenforcedSpots(byVerdict.get('unenforced') ?? [], inventory),
  ];
}

/** Misses that share their kind, their stage and their cause are one finding. */
function toFinding(misses: [Miss, ...Miss[]], reproduce: Reproduce): Finding {
  const [
    {
      kind,
      stage,
      cause,
      plant: { probe },
    },
  ] = misses;
  const isWeighty = (file: string) => Number(isShipped(file) && !isProse(file));
  const files = misses.map(({ plant }) => plant.file).sort((a, b) => isWeighty(b) - isWeighty(a));
  const [first = ''] = files;
  const caught = misses.find(({ plant }) => plant.file === first)?.caught?.filter(({ file }) => file !== first) ?? [];
  const plain = caught.filter(({ excuse }) => !excuse);
  const contrast = (plain.find(({ file }) => path.dirname(file) === path.dirname(first)) ?? plain[0] ?? caught[0])
    ?.file;
  const [fault, some] = [FAULTS[probe], count(files.length, 'file')];
  const subject = listed(stage.tools[probe] ?? []) || stage.title;
  const reason = {
    dead: `${subject} caught ${fault} in no file, and lets it through in ${some}`,
    blind: misses.every(({ plant }) => seenBy(plant, stage)?.onlyRemoval)
      ? `the removal of ${some} goes unnoticed, though an edit is caught`
      : `${fault} goes unnoticed in ${some}${contrast ? `, though it is caught in ${contrast}` : ''}`,
    unenforced: `${subject} reports ${fault} in ${some}, and the gate exits 0`,
    absent: `${fault} goes unnoticed in ${some}, as only ${subject} catches it and ${stage.outsideGate}`,
  }[kind];
  return {
    ...{ kind, subject, probe, gate: stage.name, files, reason },
    ...(cause && { hint: cause.hint }),
    ...((cause?.place ?? stage.place) && { place: cause?.place ?? stage.place }),
    // A few files alone do not show that a tool catches nothing anywhere.
    reproduce: reproduce(kind === 'dead' ? [] : contrast ? [first, contrast] : [first], probe),
  };
}

function failingOpen({ stages }: Inventory, reproduce: Reproduce): Finding[] {
  return stages.flatMap(({ name, title, place, toolTrials }) => {
    const open = toolTrials.filter(({ failsOpen, knownGap }) => failsOpen && !knownGap);
    return Array.from(
      groupBy(open, ({ program }) => program),
      ([program, trials]): Finding => {
        const files = unique(trials.map(({ file }) => file));
        const faults = listed(unique(trials.map(({ probe }) => FAULTS[probe])));
        return {
          ...{ kind: 'fail-open', subject: title, probe: 'tool', gate: name, files, ...(place && { place }) },
          reason: `without ${program} on the PATH, ${title} passes ${faults} and says nothing`,
          hint: `make it fail where ${program} is missing, or have it print that the check is skipped`,
          reproduce: reproduce(files.slice(0, 1), 'tool'),
        };
      },
    );
  });
}

/** Dead tools come first, then what touches shipped source, and prose last. Within those, the graver faults come first. */
function rankOf({ kind, probe, files }: Finding): number {
  const isWeighty = kind === 'fail-open' || probe === 'test' || files.some(isShipped);
  const tier = kind === 'dead' ? 0 : files.every(isProse) ? 3 : isWeighty ? 1 : 2;
  return 100 * tier + Object.keys(FAULTS).indexOf(probe ?? '');
}

/** `atFault` are the plants behind the findings. */
export function findingsOf(inventory: Inventory, reproduce: Reproduce): { findings: Finding[]; atFault: Set<Planted> } {
  const byProbe = groupBy(inventory.plants, ({ probe }) => probe);
  const misses = inventory.probes.flatMap((probe) => missesOf(byProbe.get(probe) ?? [], inventory));
  // A file that no linter or compiler reads has its finding already.
  const reported = new Set(misses.flatMap(({ plant }) => (plant.probe === 'syntax' ? [] : plant.file)));
  const distinct = misses.filter(({ plant }) => plant.probe !== 'syntax' || !reported.has(plant.file));
  const groups = groupBy(distinct, ({ kind, plant, stage, cause }) =>
    JSON.stringify([kind, plant.probe, stage.name, cause?.hint, kind !== 'dead' && isProse(plant.file)]),
  );
  const findings = [
    ...Array.from(groups.values(), (alike) => toFinding(alike as [Miss, ...Miss[]], reproduce)),
    ...(inventory.probes.includes('tool') ? failingOpen(inventory, reproduce) : []),
  ];
  return {
    findings: findings.sort((a, b) => rankOf(a) - rankOf(b)),
    atFault: new Set(misses.map(({ plant }) => plant)),
  };
}
