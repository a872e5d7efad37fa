// The findings of `ci` inside an audit. `ci` only reads files, so where trials show the same fault, their finding is the one that stays.
import { checkPipelines } from '../../ci/check.js';
import { branchesOf, gatesToCheck } from '../../ci/gates.js';
import type { Project } from '../../project/project.js';
import type { Finding, Findings } from '../../results/finding.js';
import { commandFor } from '../../results/reproduce.js';
import { type Inventory, wasShown } from '../inventory.js';
import type { AuditOptions } from '../options.js';
import type { AuditGate, Stage } from '../stages.js';

export interface PipelineFindings extends Findings {
  /** About CI files that could not be read. */
  errors: string[];
}

export const NO_PIPELINE: PipelineFindings = { findings: [], notices: [], accepted: [], errors: [] };

export async function readPipeline(project: Project, options: AuditOptions): Promise<PipelineFindings> {
  const { gates: commands } = options;
  const reproduce = commandFor(options, ['ci', ...commands.flatMap((command) => ['--gate', command])]);
  const branches = await branchesOf(project);
  const { findings, notices, accepted, errors } =
    checkPipelines(project, await gatesToCheck(project, commands), { branches, reproduce }) ?? NO_PIPELINE;
  const withoutProbe = (some: Finding[]) => some.map((finding) => ({ ...finding, probe: null }));
  return { findings: withoutProbe(findings), notices: withoutProbe(notices), accepted: withoutProbe(accepted), errors };
}

/** `ci` names a table's gate, a command from --gate, a script by its path, or a tool, as in "tsc in packages/b". */
function isAbout({ subject, reason }: Finding, stage: Stage, { whole, stages }: AuditGate): boolean {
  const tools = stage.calls.map(({ tool, cwd }) => (cwd === '.' ? tool : `${tool} in ${cwd}`));
  if ([...tools, ...stage.files].includes(subject)) return true;
  const namesStage = stages.length === 1 || stage.calls.some(({ tool }) => reason.includes(`stage \`${tool}`));
  return [whole.gate.name, whole.run].includes(subject) && namesStage;
}

/** Joins the findings of `ci` to those of the trials. */
export class Merger {
  constructor(
    private readonly pipeline: PipelineFindings,
    private readonly gates: AuditGate[],
    private readonly inventory: Inventory,
  ) {}

  /** A trial shows that a failure is lost, and `ci` can often add the line that loses it. */
  explained(measured: Finding): Finding {
    const read = measured.hint === undefined && this.pipeline.findings.find((one) => this.repeats(one, measured));
    return read
      ? { ...measured, hint: [read.reason, read.hint].filter(Boolean).join('; '), place: read.place }
      : measured;
  }

  /** Dead tools come first, then the pipeline, then the rest. */
  merge(measured: Finding[]): Findings {
    const isNew = (read: Finding) => !this.wasTriedOutside(read) && !measured.some((one) => this.repeats(read, one));
    const all = measured.map((one) => this.explained(one));
    const { findings, notices, accepted } = this.pipeline;
    return {
      findings: [
        ...all.filter(({ kind }) => kind === 'dead'),
        ...findings.filter(isNew),
        ...all.filter(({ kind }) => kind !== 'dead'),
      ],
      notices: notices.filter(isNew),
      accepted,
    };
  }

  private stagesOf(read: Finding) {
    return this.gates.flatMap((gate) =>
      gate.stages.flatMap((stage) => {
        const facts = this.inventory.stages.find(({ name }) => name === stage.gate.name);
        return facts && isAbout(read, stage, gate) ? [{ gate, stage, facts }] : [];
      }),
    );
  }

  /** CI never runs this tool, and the trials have told whether any fault gets through for that reason. */
  private wasTriedOutside(read: Finding): boolean {
    return (
      read.kind === 'absent' &&
      this.stagesOf(read).some(
        ({ facts: { outsideGate, unknown, baseline, reason } }) =>
          outsideGate && !unknown && (baseline === 'green' || reason === outsideGate),
      )
    );
  }

  /** Whether both say that the same command cannot fail. If the workflow loses its failure too, that is a second thing to mend. */
  private repeats(read: Finding, measured: Finding): boolean {
    const { place } = read;
    if (read.kind !== 'unenforced' || !['dead', 'unenforced'].includes(measured.kind) || !place) return false;
    return this.stagesOf(read).some(({ gate, stage, facts }) => {
      const neverFails = (facts.lostBy ?? facts.switchedOff) !== undefined || !wasShown(facts, this.inventory);
      const isOnItsLine = stage.place?.file === place.file && stage.place.line === place.line;
      return facts.name === measured.gate && neverFails && (isOnItsLine || gate.whole.files.includes(place.file));
    });
  }
}
