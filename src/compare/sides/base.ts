// Measures the base in a private copy, or takes its measurements from the cache.
import { filesToAudit } from '../../audit/plants.js';
import { roleOf } from '../../audit/stages.js';
import { unique } from '../../base/collections.js';
import { type CampaignSpec, inCopy } from '../../engine/campaign.js';
import type { RunEvent } from '../../results/report.js';
import type { BaseCache, Entry } from './cache.js';
import { among, COMPARED_PROBES, OpenSide, type Outline, redStagesOf, type Side, type SideOptions } from './side.js';

/** A stage is measured in every file, so that one measurement serves each change that starts from this commit. */
async function measureStages(side: OpenSide, files: string[], names: string[]): Promise<Side> {
  const stages = among(side.stages, names);
  const probes = COMPARED_PROBES.filter((probe) => stages.some((stage) => roleOf(stage, probe)));
  const plants = await side.plants(files, probes);
  const inventory = await side.measure(plants, { withoutCauses: true, suspects: stages }, names);
  const [rules, tests] = [await side.rules(names, files), await side.tests(names)];
  return { outlines: side.outlines, inventory, rules, tests, pipeline: side.pipeline, programs: side.programs };
}

/** The same side as if only these stages had been measured, so that a result does not depend on what else the cache holds. */
function narrowed(side: Side, names: string[]): Side {
  const leftOut = new Set(side.outlines.map(({ name }) => name).filter((name) => !names.includes(name)));
  const isKept = ({ stage }: { stage: string }) => !leftOut.has(stage);
  const inventory = {
    ...side.inventory,
    stages: side.inventory.stages.filter(({ name }) => !leftOut.has(name)),
    plants: side.inventory.plants.map((plant) => ({ ...plant, seen: plant.seen.filter(isKept) })),
  };
  return { ...side, inventory, rules: side.rules.filter(isKept), tests: side.tests.filter(isKept) };
}

export class BaseSide {
  private toKeep?: Entry;

  constructor(
    private readonly commit: string,
    private readonly spec: Omit<CampaignSpec, 'kind'>,
    private readonly options: SideOptions,
    private readonly cache?: BaseCache,
  ) {}

  /** Builds the base in a private copy, with the packages that are installed now. */
  open<T>(work: (side: OpenSide) => Promise<T>): Promise<T> {
    const { commit, spec } = this;
    const emit = (event: RunEvent) =>
      event.type === 'phase' && spec.emit?.({ ...event, text: `in the base: ${event.text}` });
    // The head's campaign is still open, and it compares the working tree when it ends.
    const own = { ...spec, kind: 'staged', commit, allowEdits: true, emit } as const;
    return inCopy(own, async (campaign) => work(await OpenSide.of(campaign, this.options)));
  }

  /** `choose` gives the names of the stages that are needed. */
  async measure(choose: (stages: Outline[]) => string[]): Promise<{ side: Side; cached: boolean }> {
    const kept = this.cache?.read();
    if (kept && choose(kept.side.outlines).every((name) => kept.measured.includes(name))) {
      return { side: narrowed(kept.side, choose(kept.side.outlines)), cached: true };
    }
    const { entry, holdsSecret } = await this.open(async (open) => {
      const files = await filesToAudit(open.project, [], this.spec.exclude);
      await open.readPipeline(files);
      // An entry only grows, or two kinds of change would take turns to throw each other's measurements away.
      const measured = unique([...choose(open.outlines), ...(kept?.measured ?? [])]);
      const side = await measureStages(open, files, measured);
      // A test may have a secret in its name, and a rule in its options.
      const holdsSecret = open.campaign.shell.scratch.secrets.areIn(JSON.stringify([side.rules, side.tests]));
      return { entry: { side, measured }, holdsSecret };
    });
    // A stage that is red may be so for a passing reason, so it gets another chance next time.
    if (redStagesOf(entry.side).length === 0 && !holdsSecret) this.toKeep = entry;
    return { side: narrowed(entry.side, choose(entry.side.outlines)), cached: false };
  }

  /** Writes a new measurement to the cache. Gives why that failed, if it did. */
  keep(): string | undefined {
    return this.toKeep && this.cache?.write(this.toKeep);
  }
}
