// Turns the map into gates and rows: a few globs that pass today, and fail on the next blind spot.
import { groupBy, unique } from '../../base/collections.js';
import { count, kebab } from '../../base/words.js';
import { familyOf } from '../../files/language.js';
import type { Project } from '../../project/project.js';
import type { Finding } from '../../results/finding.js';
import { sourcesFor } from '../../setup/sources.js';
import type { Table } from '../../table/model.js';
import type { GateDefinition, ProbeName, RowDefinition } from '../../table/schema.js';
import { entriesFor, exclusionsFor, extensionOf, globOf } from './globs.js';
import { type Inventory, type Planted, seenBy, type StageFacts, verdictOf } from '../inventory.js';
import type { Stage } from '../stages.js';

/** Files that one check of one stage guards, or should. */
interface Group {
  stage: StageFacts;
  label: string;
  plants: Planted[];
}

const GAPS: Record<string, string> = {
  blind: 'the fault goes unnoticed in these files',
  dead: 'the tool caught this fault in no file',
  unenforced: 'it is reported, and the gate exits 0',
};

/** Groups the caught plants by check, the check that catches the most first. A plant is in no group if its stage named no check. */
function guardedGroups(plants: Planted[], stages: StageFacts[]): Group[] {
  const groups: Group[] = [];
  const candidates = stages
    .filter(({ lostBy, mayBeLost }) => !lostBy && !mayBeLost)
    .flatMap((stage) => {
      const pairs = plants.flatMap((plant) => {
        const sighting = seenBy(plant, stage);
        return sighting?.verdict === 'caught' ? sighting.labels.map((label) => ({ label, plant })) : [];
      });
      return Array.from(
        groupBy(pairs, ({ label }) => label),
        ([label, own]) => ({ stage, label, plants: own.map(({ plant }) => plant) }),
      );
    });
  for (const taken = new Set<Planted>(); ;) {
    const open = candidates.map((group) => ({ ...group, plants: group.plants.filter((plant) => !taken.has(plant)) }));
    const best = open.reduce<Group | undefined>(
      (most, group) => (group.plants.length > (most?.plants.length ?? 0) ? group : most),
      undefined,
    );
    if (!best) return groups;
    groups.push(best);
    for (const plant of best.plants) taken.add(plant);
  }
}

function rowsOfProbe(probe: ProbeName, inventory: Inventory, stages: StageFacts[], findings: Finding[]) {
  const { partial } = inventory;
  const suited = inventory.plants.filter(({ exempt }) => !exempt);
  const plants = suited.filter((plant) => plant.probe === probe);
  // Most files are spared the syntax probe, so a glob must leave those out too.
  const all = unique((probe === 'syntax' ? suited : plants).map(({ file }) => file));
  const groups = guardedGroups(plants, stages);
  const rowOf = ({ stage, label }: Omit<Group, 'plants'>, files: string[], gap?: string) => ({
    stage,
    row: {
      label,
      files: files.length > 1 ? files : files[0]!,
      mutation: { probe },
      fast: true,
      ...(gap && { gap }),
    } as RowDefinition,
  });

  // For each extension, the check that guards the most files gets a glob such as **/*.ts, so that new files are tried too.
  const holders = new Map<string, Group>();
  for (const [extension, own] of partial ? [] : groupBy(plants, ({ file }) => extensionOf(file))) {
    const share = (group: Group) => group.plants.filter(({ file }) => extensionOf(file) === extension).length;
    const best = groups.toSorted((a, b) => share(b) - share(a))[0];
    if (extension && own.length > 0 && best && share(best) > 0) holders.set(extension, best);
  }
  const guarded = groups.map((group) => {
    const extensions = [...holders].filter(([, holder]) => holder === group).map(([extension]) => extension);
    const isHeld = (file: string) => extensions.includes(extensionOf(file));
    const files = group.plants.map(({ file }) => file);
    const own = new Set(files);
    const excluded = exclusionsFor(
      all.filter((file) => isHeld(file) && !own.has(file)),
      files,
    );
    const listed = partial
      ? files
      : entriesFor(
          files.filter((file) => !isHeld(file)),
          all,
        );
    const wide = extensions.length > 0 ? [globOf('.', extensions)] : [];
    return rowOf(group, [...wide, ...listed, ...excluded]);
  });

  const byFile = new Map(plants.map((plant) => [plant.file, plant]));
  const gaps = findings.flatMap(({ kind, gate, files, hint }) => {
    const stage = stages.find(({ name }) => name === gate);
    // A row with a gap passes only if its gate stays green, so a file on which the stage fails cannot be in one.
    const stayGreen = files
      .flatMap((file) => byFile.get(file) ?? [])
      .filter((plant) => {
        const sighting = stage && seenBy(plant, stage);
        return (sighting?.verdict === 'missed' || sighting?.verdict === 'unenforced') && !sighting.onlyRemoval;
      });
    return [...groupBy(stayGreen, ({ language }) => familyOf(language))].map(([family, own]) => {
      const sibling = groups.find((group) => group.stage === stage && familyOf(group.plants[0]!.language) === family);
      const label = seenBy(own[0]!, stage!)!.labels[0] ?? sibling?.label ?? own[0]!.label ?? probe;
      const missed = own.map(({ file }) => file);
      return rowOf({ stage: stage!, label }, partial ? missed : entriesFor(missed, all), hint ?? GAPS[kind]);
    });
  });
  const saved = new Set(groups.flatMap((group) => group.plants));
  const unsaved = plants.filter((plant) => verdictOf(plant, stages) === 'caught' && !saved.has(plant));
  return { rows: [...guarded, ...gaps], unsaved: unsaved.length };
}

/** Rows for a gate's own named checks that no glob row has as its label, and for checks that pass without their tool. */
function singleRows(stage: StageFacts, plants: Planted[], taken: Set<unknown>): RowDefinition[] {
  const { toolTrials, checks, tools, unknown } = stage;
  const rows: RowDefinition[] = [];
  // Unit tests need no row each.
  const named = tools.test && !unknown ? [] : checks;
  for (const plant of plants) {
    const { probe, file } = plant;
    const { verdict, labels = [], alone } = seenBy(plant, stage) ?? {};
    for (const label of verdict === 'caught' && alone ? labels : []) {
      // A coverage floor is for all files together, so one file stands for them.
      if (taken.has(label) || !(probe === 'coverage' || named.some((check) => check.startsWith(label)))) continue;
      taken.add(label);
      rows.push({ label, files: file, mutation: { probe } });
    }
  }
  for (const [program, [first]] of groupBy(
    toolTrials.filter(({ failsOpen }) => failsOpen),
    (trial) => trial.program,
  )) {
    const { probe, file } = first!;
    const plant = plants.find((one) => one.probe === probe && one.file === file);
    const [label = probe] = (plant && seenBy(plant, stage)?.labels) ?? [];
    rows.push({
      id: kebab(`without ${program}`),
      label,
      files: file,
      mutation: [{ probe }, { hide: program }],
      gap: `it passes without ${program}`,
    });
  }
  return rows;
}

export interface Draft {
  gates: Record<string, GateDefinition>;
  rows: RowDefinition[];
  notes: string[];
}

/** The gates and rows to save. If only some paths were audited, the rows list their files and have no globs. */
export async function draftRows(
  project: Project,
  table: Table | undefined,
  inventory: Inventory,
  stages: Stage[],
  findings: Finding[],
): Promise<Draft> {
  const { plants, probes } = inventory;
  // A command that rewrites files must never become a gate, and a gate that names no check gives no label.
  const saved = stages.filter(({ outsideGate, switchedOff }) => !outsideGate && !switchedOff);
  const factsOf = ({ gate }: Stage) => inventory.stages.filter(({ name }) => name === gate.name);
  const measured = saved.filter(({ gate }) => gate.format !== 'exit').flatMap(factsOf);
  const mapped = probes.filter((probe) => probe !== 'coverage' && plants.some((plant) => plant.probe === probe));
  const notes: string[] = [];
  const hasRows = (probe: ProbeName) =>
    table?.rows.some((row) => !row.gap && row.steps.some((step) => step.probe === probe));
  const globRows = mapped.flatMap((probe) => {
    if (hasRows(probe)) {
      notes.push(
        `The table has rows for the probe ${probe} already, and they were left alone. Remove them to have them written anew.`,
      );
      return [];
    }
    const own = findings.filter((finding) => finding.probe === probe);
    const { rows, unsaved } = rowsOfProbe(probe, inventory, measured, own);
    if (unsaved > 0) {
      notes.push(
        `${probe}: ${count(unsaved, 'file')} got no row, as the gate names no check that a row could have as its label.`,
      );
    }
    return rows;
  });

  const gates: Draft['gates'] = {};
  const entries: { gate: string; row: RowDefinition }[] = [];
  for (const [command, stage] of saved.flatMap((one) => factsOf(one).map((facts) => [one, facts] as const))) {
    const { gate, definition } = command;
    const own = globRows.filter((one) => one.stage === stage).map(({ row }) => row);
    const inTable = table?.rows.filter((row) => row.targets.has(gate.name)) ?? [];
    const labels = new Set([
      ...own.filter(({ gap }) => !gap).map(({ label }) => label),
      ...inTable.flatMap((row) => row.targets.get(gate.name)!),
    ]);
    const rows = [
      ...own,
      ...singleRows(stage, plants, labels).filter(({ id }) => !inTable.some((row) => row.id === id)),
    ];
    entries.push(...rows.map((row) => ({ gate: gate.name, row })));
    if (!definition || rows.length === 0) continue;
    const untripped = stage.checks.filter((check) => !rows.some(({ label }) => check.startsWith(label as string)));
    const coverage =
      stage.tools.test || !stage.unknown
        ? { checks: false as const }
        : untripped.length > 0 && {
            exempt: Object.fromEntries(
              untripped.map((check) => [check, 'no probe trips it; find its row with gate-mutate add --auto']),
            ),
          };
    gates[gate.name] = { ...definition, ...coverage, sources: await sourcesFor(project, command) };
  }
  const gateCount = Object.keys(gates).length + (table?.gates.size ?? 0);
  const ids = new Set(table?.rows.map(({ id }) => id));
  const rows = entries.map(({ gate, row }) => {
    const { probe } = [row.mutation].flat()[0] as { probe: string };
    const wanted = row.id ?? (row.gap ? `${probe}-gap` : probe);
    let id = wanted;
    for (let suffix = 2; ids.has(id); suffix++) id = `${wanted}-${suffix}`;
    ids.add(id);
    return { id, ...(gateCount > 1 && { gate }), ...row, ...(row.id && { id }) };
  });
  return { gates, rows, notes };
}
