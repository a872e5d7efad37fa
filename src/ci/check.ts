import type { Location, Place } from '../base/paths.js';
import { Configs } from '../discover/config.js';
import { readPipelines } from '../discover/pipelines/read.js';
import { toolsOf } from '../tools/index.js';
import type { GateStatus } from '../results/ci.js';
import type { Finding } from '../results/finding.js';
import { RepoFiles } from '../shell/repo-files.js';
import { Simulation } from './simulation.js';
import { judge } from './status.js';
import { ownArguments, targetOfGate } from './target.js';
import { aggregator, untriggered } from './wiring.js';

/** A gate to look for in the pipelines. A `FoundGate` is one. Paths are relative to the project root. */
export interface PipelineGate {
  name: string;
  run: string | string[];
  cwd?: string;
  /** The files whose change must start a job that runs it. */
  watched?: string[];
  /** It is a gate of the table, so a job that runs gate-mutate runs it too. */
  isInTable?: boolean;
  /** It gets a status, and no finding. */
  advisory?: boolean;
}

export interface PipelineReport {
  gates: GateStatus[];
  findings: Finding[];
  notes: string[];
  /** For each configuration file that could not be read, a message with its line. The notes do not repeat these. */
  errors: string[];
}

/**
 * Tells for each gate whether its failure fails the pipeline on a pull request or a push. It only reads files.
 * It takes a project or its `Location`, and gates such as those of `discoverGates`, each with the files that it
 * watches. It gives undefined if the repository has no GitHub workflow and no .gitlab-ci.yml.
 */
export function checkPipelines(location: Location, gates: PipelineGate[]): PipelineReport | undefined {
  const files = new RepoFiles(location);
  const configs = new Configs(files);
  const { found, pipelines } = readPipelines(files, configs);
  if (found.length === 0) return undefined;
  const simulation = new Simulation(files);
  const overviews = pipelines.map((pipeline) => simulation.overview(pipeline));
  const [unread] = configs.errors;
  const doubt = unread && `no job is seen to run it, but ${files.relative(unread.place.file)} cannot be read`;
  const shown = ({ file, line }: Place): Place => ({ file: files.relative(file), line });

  const steps = overviews.flatMap((overview) => [...overview.steps.values()]);
  // A gate that is absent belongs beside another check.
  const beside = steps.find(({ seen }) => seen.programs.some((one) => toolsOf(one).length > 0)) ?? steps.at(-1);
  const fallback = beside?.step.place ?? { file: found[0]!, line: 1 };

  const judged = gates.map((gate) => {
    const {
      status,
      place,
      reason,
      hint = '',
      routes,
    } = judge(targetOfGate(gate, files), { simulation, overviews, doubt });

    const faults =
      status === 'absent' || status === 'unenforced'
        ? [{ kind: status, files: [], place: place ?? fallback, reason, hint }]
        : status === 'enforced'
          ? [...untriggered(routes, gate.watched ?? [], simulation), ...aggregator(routes)]
          : [];
    const findings = faults.map(({ kind, ...fault }) => ({
      kind,
      subject: gate.name,
      gate: gate.name,
      ...fault,
      place: shown(fault.place),
    }));
    return {
      status: { gate: gate.name, status, place: place ? shown(place) : null, reason },
      findings: gate.advisory ? [] : findings,
    };
  });

  const runsItself =
    steps.some(({ seen }) => seen.programs.some(ownArguments)) ||
    found.some((file) => /^[^#\n]*(run:|npx|exec) .*gate-mutate/m.test(files.text(file) ?? ''));
  return {
    gates: judged.map(({ status }) => status),
    findings: judged.flatMap(({ findings }) => findings),
    notes: [
      ...(runsItself ? [] : ['No job runs gate-mutate, so CI will not notice when a check stops being able to fail.']),
      'Which jobs must pass before a merge is set on the CI service, and cannot be read from here.',
    ],
    errors: configs.errors.map(({ place, message }) => `${files.show(place)}: ${message}`),
  };
}
