// Reads a repository's pipelines, and judges a gate or a check against them.
import { isInside, type Location, type Place } from '../base/paths.js';
import { Configs } from '../discover/config.js';
import type { Branches, Pipeline } from '../discover/pipelines/pipeline.js';
import { readPipelines } from '../discover/pipelines/read.js';
import { isBuildName, isCheckName } from '../discover/purpose.js';
import { RepoFiles } from '../shell/repo-files.js';
import { isKnown } from '../shell/unknown.js';
import { shellWord } from '../base/words.js';
import { toolsOf } from '../tools/index.js';
import { type Check, checksIn, keyOf } from './checks.js';
import type { PipelineGate } from './gates.js';
import { Simulation } from './simulation.js';
import { judge, type Judgement, judgeWhole, type Pipelines } from './status.js';
import { overlap, type Target, targetOfGate } from './target.js';
import { kindOf } from './work.js';

export interface Ci extends Pipelines {
  files: RepoFiles;
  /** The CI files. */
  found: string[];
  errors: { place: Place; message: string }[];
  /** What its steps start inside the project. */
  checks: Check[];
}

/** It gives undefined if the repository has no GitHub workflow and no .gitlab-ci.yml. */
export function readCi(files: RepoFiles, branches?: Branches): Ci | undefined {
  const { location } = files;
  const configs = new Configs(files);
  const { found, pipelines } = readPipelines(files, configs, branches);
  if (found.length === 0) return undefined;
  const simulation = new Simulation(files);
  const overviews = pipelines.map((pipeline) => simulation.overview(pipeline));
  const { errors } = configs;
  const doubt = errors[0] && `no job is seen to run it, but ${files.relative(errors[0].place.file)} cannot be read`;
  const checks = checksIn(overviews, files).filter(({ cwd }) => isInside(location.projectRoot, cwd) && files.stat(cwd));
  return { files, found, errors, simulation, overviews, doubt, checks };
}

const MOST_KEPT_RUNS = 12;

export type JudgedRun = Judgement & { target: Target };

/** A tool is unenforced or unknown if one of its runs may lose a failure that no other keeps. Otherwise its best run speaks for it. */
export function judgeCheck({ runs }: Pick<Check, 'runs'>, ci: Pipelines): JudgedRun & { runs: JudgedRun[] } {
  // Past the first few, only a run whose failure could be lost can change the answer much.
  const judged = runs
    .filter((target, at) => at < MOST_KEPT_RUNS || ci.simulation.mayLose(ci.overviews, target))
    .map((target) => ({ ...judge(target, ci), target }));
  const rank = ({ status, mayBeLost }: Judgement) =>
    ['unenforced', 'may be lost', 'enforced', 'unknown', 'absent'].indexOf(mayBeLost ? 'may be lost' : status);
  const first = judged.reduce((best, one) => (rank(one) < rank(best) ? one : best));
  return { ...first, routes: judged.flatMap(({ routes }) => routes), runs: judged };
}

/** A pipeline whose only step is the gate. */
function alone({ run, cwd = '.', place }: PipelineGate, target: Target, files: RepoFiles): Pipeline {
  const text = typeof run === 'string' ? run : run.map(shellWord).join(' ');
  const at = place ? { ...place, file: files.absolute(place.file) } : { file: files.absolute(cwd), line: null };
  const step = { job: '', upstream: [''], chain: [], text, cwd: target.cwd, options: { inheritErrexit: true } };
  return {
    ...{ file: '', event: '', occasion: 'request' },
    run(world) {
      const { failed } = world.step({ ...step, place: { ...at, isFolded: true }, env: { CI: 'true' } });
      return [{ id: '', place: at, needs: [], result: failed ? 'failure' : 'success', mayGather: false }];
    },
  };
}

/** The checks that a gate holds, and what it takes to judge them inside it. */
export function insideOf(
  gate: PipelineGate,
  target: Target,
  { simulation, files }: Pick<Ci, 'simulation' | 'files'>,
): { pipelines: Pipelines; checks: Check[] } {
  const pipelines = { simulation, overviews: [simulation.overview(alone(gate, target, files))] };
  return { pipelines, checks: checksIn(pipelines.overviews, files) };
}

/** Whether a gate's own scripts were all understood, and keep the failure of every check in them. */
export function keepsEveryFailure(location: Location, gate: PipelineGate): boolean {
  const files = new RepoFiles(location);
  const { pipelines, checks } = insideOf(gate, targetOfGate(gate, files), { files, simulation: new Simulation(files) });
  return (
    checks.length > 0 && checks.every(({ runs }) => runs.every((run) => judge(run, pipelines).status === 'enforced'))
  );
}

/** A gate whose own failure is kept may still lose that of a check inside it, by its own text or by how CI calls it. */
export function judgeGate(gate: PipelineGate, ci: Ci): Judgement & { inner: Check[] } {
  const target = targetOfGate(gate, ci.files);
  const whole = judge(target, ci);
  const { pipelines, checks } = insideOf(gate, target, ci);
  if (whole.status === 'absent' || whole.status === 'unenforced') return { ...whole, inner: checks };
  // A program that is not known is a stage only where the gate has nothing else.
  const stages = checks.filter(({ kind }) => kind !== 'other' || checks.length === 1);
  const faults = stages.flatMap(({ runs }) =>
    runs.flatMap((run): Judgement[] => {
      // CI reaches it by a longer way, which ends as the gate's does.
      const stage = { ...run, site: (run.program ?? run.task)?.site?.replace(/^\n.*/, '') || undefined };
      const [own, real] = [judgeWhole(run, pipelines), judgeWhole(stage, ci)];
      const isCalled = whole.routes.length > 0 && !whole.chain?.at(-1)?.includes('gate-mutate');
      const decided = real ?? (own?.status === 'enforced' && isCalled ? judge(stage, ci) : own);
      const isFault =
        decided?.status === 'unenforced' || decided?.status === 'absent' || decided?.isBarred || decided?.mayBeLost;
      if (!decided || !isFault || (whole.status === 'unknown' && own?.status === 'enforced')) return [];
      return [{ ...decided, routes: whole.routes, reason: `for its stage \`${run.label}\`, ${decided.reason}` }];
    }),
  );
  return { ...(faults.find(({ status }) => status !== 'unknown') ?? faults[0] ?? whole), inner: checks };
}

/** With no table: each check that CI runs, and then each that the project offers and CI is not seen to run. */
export function* judgeEach(offered: PipelineGate[], ci: Ci): Generator<[Check, Judgement & { runs?: JudgedRun[] }]> {
  const { files, checks } = ci;
  const known = checks.filter(({ kind }) => kind !== 'other');
  for (const check of known) yield [check, judgeCheck(check, ci)];
  const isRun = (name: string, cwd: string) => known.some((one) => one.name === name && overlap(one.cwd, cwd));
  const keys = new Set(known.map(({ key }) => key));
  for (const gate of offered) {
    const cwd = files.absolute(gate.cwd ?? '.');
    if (gate.tools?.length && gate.tools.every((tool) => isRun(tool, cwd))) continue;
    const target = targetOfGate(gate, files);
    const inner = insideOf(gate, target, ci).checks;
    const named = inner.filter(({ kind }) => kind !== 'other');
    // A hook runner that CI does not call is one finding, and not one for each of its hooks.
    const missing = (named.length > 0 ? named : inner).find((one) => !keys.has(one.key) && !isRun(one.name, one.cwd));
    const [program] = target.programs.filter((one) => toolsOf(one).length === 0);
    const isHidden = program !== undefined && !isKnown(program.argv[0] ?? '');
    const name = program && !isHidden ? kindOf(program) : gate.name;
    const check: Check | undefined =
      missing ??
      (inner.length > 0 ? undefined : { key: keyOf(name, cwd, files), name, kind: 'other', cwd, runs: [], files: [] });
    if (!check || keys.has(check.key)) continue;
    // A build or a step such as `make deps` is a stage of its gate, and no check.
    if (check.kind === 'other' && (!isCheckName(gate.name) || isBuildName(check.name))) continue;
    keys.add(check.key);
    // An unknown program may be a task runner, whose arguments say what it is for.
    const shown = check.kind === 'other' ? (check.runs[0]?.label ?? check.name) : check.name;
    const judged = judgeGate(gate, ci);
    // What cannot be read may lose its own failure before the pipeline sees it.
    const doubt = isHidden &&
      !missing &&
      judged.status === 'enforced' && {
        status: 'unknown' as const,
        reason: `${judged.chain?.join(' → ')}: the files do not say which program it runs`,
      };
    yield [
      { ...check, name: shown, runs: check.runs.length > 0 ? check.runs : [target] },
      { ...judged, ...doubt },
    ];
  }
}
