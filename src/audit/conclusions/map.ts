// An inventory as the report gives it: what became of each probe in each file, and of each stage.
import { groupBy, unique } from '../../base/collections.js';
import { commandFor, type Whereabouts } from '../../results/reproduce.js';
import type { AuditedGate, ProbeMap, StageSummary } from '../../results/audit.js';
import { excuseOf, type Inventory, type Planted, seenBy, type StageFacts, verdictOf, wasShown } from '../inventory.js';
import type { AuditGate } from '../stages.js';

const filesOf = (some: { file: string }[]): string[] => unique(some.map(({ file }) => file));

function mapOfTools({ stages }: Inventory): ProbeMap {
  const trials = stages.flatMap(({ toolTrials }) => toolTrials);
  const missed = filesOf(trials.filter(({ failsOpen }) => failsOpen));
  const caught = filesOf(trials).filter((file) => !missed.includes(file));
  const tools = unique(trials.map(({ program }) => program));
  return { probe: 'tool', caught, missed, unenforced: [], undecided: [], excused: {}, tools };
}

/** `atFault` are the plants that a finding is about. Any other miss is excused. */
export function probeMaps(inventory: Inventory, atFault: Set<Planted>): ProbeMap[] {
  const { probes, stages, plants } = inventory;
  const byProbe = groupBy(plants, ({ probe }) => probe);
  return probes.map((probe): ProbeMap => {
    if (probe === 'tool') return mapOfTools(inventory);
    const own = byProbe.get(probe) ?? [];
    const byVerdict = groupBy(own, (plant) => verdictOf(plant, stages));
    const [caught = [], missed = [], unenforced = [], undecided = []] = (
      ['caught', 'missed', 'unenforced', 'undecided'] as const
    ).map((verdict) => byVerdict.get(verdict));
    const harmless = [...missed, ...unenforced].filter((plant) => !atFault.has(plant));
    const excused = groupBy(harmless, (plant) => excuseOf(plant) ?? 'no tool is there for it');
    const catches = (stage: StageFacts) => own.some((plant) => seenBy(plant, stage)?.verdict === 'caught');
    const tools = stages
      .filter(({ outsideGate }) => !outsideGate)
      .flatMap((stage) => stage.tools[probe] ?? (catches(stage) ? stage.title : []));
    return {
      probe,
      caught: filesOf(caught),
      missed: filesOf(missed),
      unenforced: filesOf(unenforced),
      undecided: filesOf(undecided),
      excused: Object.fromEntries(Array.from(excused, ([why, some]) => [why, filesOf(some)])),
      tools: unique(tools),
    };
  });
}

function whyNotShown({ baseline, reason, unknown, outsideGate }: StageFacts, where: Whereabouts): string {
  if (baseline === 'red') return 'it fails with nothing broken';
  if (outsideGate && reason === outsideGate) return `${reason}, and the gate missed no fault that it is there for`;
  if (baseline === 'skipped' && reason) return reason;
  const wayOut = `; for a check of your own, ${commandFor(where, ['add', '--auto'])} finds what does`;
  return `no probe made it fail${unknown ? wayOut : ''}`;
}

export function stageSummaries(gates: AuditGate[], inventory: Inventory, where: Whereabouts): StageSummary[] {
  const measured = inventory.stages.map((stage) => {
    const shown = wasShown(stage, inventory);
    const command = stage.cwd === '.' ? stage.command : `${stage.command} (in ${stage.cwd})`;
    return { command, shown, ...(!shown && { reason: whyNotShown(stage, where) }) };
  });
  // The inventory has the whole gate in place of a stage that needs what an earlier one leaves behind.
  const replaced = unique(gates.flatMap(({ stages }) => stages)).filter(
    ({ gate }) => !inventory.stages.some(({ name }) => name === gate.name),
  );
  const reason = 'it fails when it is run alone, so it was only tried as a part of its gate';
  return [...measured, ...replaced.map(({ command }) => ({ command, shown: false, reason }))];
}

export function gateSummary({ whole, stages, source }: AuditGate, inventory: Inventory): AuditedGate {
  const described = unique([...stages, whole]).flatMap(({ run, cwd, gate }) => {
    const facts = inventory.stages.find(({ name }) => name === gate.name);
    return facts ? [{ run, cwd, baseline: facts.baseline, reason: facts.reason, durationMs: facts.durationMs }] : [];
  });
  const baseline = (['red', 'green'] as const).find((one) => described.some((stage) => stage.baseline === one));
  return { gate: whole.gate.name, run: whole.run, source, baseline: baseline ?? 'skipped', stages: described };
}
