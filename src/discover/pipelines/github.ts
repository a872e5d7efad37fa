import path from 'node:path';
import { cached } from '../../base/cached.js';
import type { RepoFiles } from '../../shell/repo-files.js';
import { isKnown, UNKNOWN } from '../../shell/unknown.js';
import { type Config, ConfigError } from '../config.js';
import { eventsOf } from './github-events.js';
import { type Barrier, firstOf, neverRun } from '../../shell/barrier.js';
import { barrierOfRef, checkoutOf } from './github-checkout.js';
import {
  type Contexts,
  interpolate,
  isNever,
  isOn,
  isRun,
  partly,
  valueOf,
  variablesOf,
} from './github-expressions.js';
import { FILES, localPath, type Runner, runSteps } from './github-steps.js';
import { legsOf } from './matrix.js';
import { type Branches, inOrder, type JobRun, type Pipeline, type Position, tiedJobs, unknownKey } from './pipeline.js';

/** What a workflow is started with, by an event or by a job that calls it. */
type Caller = Pick<Runner, 'world' | 'repoRoot' | 'read'> & {
  contexts: Contexts;
  position?: Position;
  barrier?: Barrier;
};

interface Finished {
  result: JobRun['result'];
  outputs: object;
}

const DEEPEST_WORKFLOWS = 10;
// See https://docs.github.com/en/actions/reference/workflows-and-actions/workflow-syntax.
const WORKFLOW_KEYS = 'name run-name description on permissions env defaults concurrency jobs cache-mode';
const JOB_KEYS = `name permissions needs if runs-on environment concurrency outputs env defaults steps timeout-minutes
  strategy continue-on-error container services uses with secrets snapshot cache-mode`;

const unknownDefault = (owner: Config): Barrier | undefined =>
  unknownKey(owner.get('defaults'), 'run', '`defaults`') ??
  unknownKey(owner.get('defaults', 'run'), 'shell working-directory', '`defaults.run`');

const barrierOfJob = (id: string, job: Config): Barrier | undefined =>
  firstOf(
    unknownKey(job, JOB_KEYS, 'a job'),
    unknownKey(job.get('strategy'), 'matrix fail-fast max-parallel', '`strategy`'),
    unknownDefault(job),
    isNever(job.get('if')) && neverRun(`the job ${id} never starts`, job.get('if')!.place, 'remove its `if`'),
  );

const jobsOf = (workflow: Config) =>
  (workflow.get('jobs')?.entries ?? []).map(([id, job]) => ({ id, job, needs: job.get('needs')?.texts ?? [] }));

function callWorkflow(job: Config, contexts: Contexts, position: Position, caller: Caller): Finished {
  const { text: uses, place } = job.get('uses')!;
  if (position.chain.includes(uses) || position.chain.length > 2 * DEEPEST_WORKFLOWS) {
    return { result: 'success', outputs: {} };
  }
  const local = localPath(uses);
  const workflow = local === undefined ? undefined : caller.read(path.resolve(caller.repoRoot, local));
  if (!workflow) {
    const what = `the workflow ${uses.replace(/@.*/, '')}`;
    const failed = caller.world.outside({
      ...position,
      place,
      what,
      judges: /\.result\b|\(needs\)/.test(JSON.stringify(job.plain())),
    });
    return { result: failed ? 'failure' : 'success', outputs: partly() };
  }
  const declared = workflow.get('on', 'workflow_call');
  const defaults = declared
    ?.get('inputs')
    ?.entries.map(([name, input]) => [name, valueOf(input.get('default'), contexts)]);
  const inputs = { ...Object.fromEntries(defaults ?? []), ...(valueOf(job.get('with'), contexts) as object) };
  const inner = { ...position, chain: [...position.chain, uses] };
  const runs = runWorkflow(workflow, {
    ...caller,
    contexts: { ...caller.contexts, inputs },
    position: inner,
    barrier: position.barrier,
  });
  const after = { ...contexts, jobs: Object.fromEntries(runs.map((run) => [run.id, run])) };
  const outputs = declared
    ?.get('outputs')
    ?.entries.map(([name, output]) => [name, interpolate(output.get('value')?.text ?? '', after)]);
  const result = (['failure', 'success'] as const).find((one) => runs.some((run) => run.result === one)) ?? 'skipped';
  return { result, outputs: Object.fromEntries(outputs ?? []) as object };
}

function runLeg(workflow: Config, job: Config, given: Contexts, position: Position, caller: Caller): Finished {
  if (job.get('uses')) return callWorkflow(job, given, position, caller);
  if (!job.get('outputs') && caller.world.isIdleLeg?.(position)) return { result: 'success', outputs: {} };
  const machine = JSON.stringify(valueOf(job.get('runs-on'), given) ?? '');
  const os = /windows/i.test(machine)
    ? 'Windows'
    : /macos/i.test(machine)
      ? 'macOS'
      : isKnown(machine)
        ? 'Linux'
        : UNKNOWN;
  const env = {
    ...(given.env as object),
    RUNNER_OS: os,
    ...variablesOf(workflow.get('env'), given),
    ...variablesOf(job.get('env'), given),
  };
  const contexts = { ...given, env, runner: partly({ os }) };

  const after = runSteps(job.get('steps'), contexts, {
    ...caller,
    position,
    checkout: checkoutOf(job, contexts),
    tree: { barrier: barrierOfRef('', contexts, job.place) },
    defaults: {
      ...variablesOf(workflow.get('defaults', 'run'), contexts),
      ...variablesOf(job.get('defaults', 'run'), contexts),
    },
    isWindows: os === 'Windows',
  });
  const lenient = job.get('continue-on-error');
  const isForgiven = after.status === 'failure' && isOn(lenient, contexts, caller.world.decide);
  if (isForgiven) caller.world.forgiven(position, 'continue-on-error', lenient!.place);
  return { result: isForgiven ? 'success' : after.status, outputs: variablesOf(job.get('outputs'), after) };
}

// A workflow is run many times over, so a matrix with no expression in it is worked out once.
const orderedJobsOf = cached((workflow: Config) => inOrder(jobsOf(workflow)));
const fixedLegsOf = cached((job: Config) => {
  const matrix = job.get('strategy', 'matrix')?.plain();
  return JSON.stringify(matrix ?? '').includes('${{') ? undefined : legsOf(matrix);
});

function runWorkflow(workflow: Config, caller: Caller): (JobRun & Finished)[] {
  const runs = new Map<string, JobRun & Finished>();
  const barriers = new Map<string, Barrier | undefined>();
  const outer = caller.position;
  const unknownOfWorkflow = unknownKey(workflow, WORKFLOW_KEYS, 'a workflow') ?? unknownDefault(workflow);
  const jobs = orderedJobsOf(workflow);
  const isTied = tiedJobs(jobs, caller.world);
  for (const { id, job, needs, upstream } of jobs) {
    if (!outer && !isTied(id)) continue;
    const before = upstream.slice(1).map((one) => runs.get(one)!.result);
    const contexts: Contexts = {
      ...caller.contexts,
      needs: Object.fromEntries(
        needs.map((one) => [one, { result: runs.get(one)!.result, outputs: runs.get(one)!.outputs }]),
      ),
      status: before.includes('failure') ? 'failure' : before.includes('skipped') ? 'skipped' : 'success',
    };
    const condition = job.get('if');
    // A job with `always()` or the like runs whatever becomes of those that it needs.
    const inherited = /\b(always|cancelled|failure)\s*\(/i.test(condition?.text ?? '')
      ? []
      : needs.map((one) => barriers.get(one));
    const own = barriers.set(id, firstOf(...inherited, barrierOfJob(id, job))).get(id);
    const isDead = own?.status === 'absent';
    const position = {
      barrier: firstOf(caller.barrier, unknownOfWorkflow, own),
      mayBeForgiven: outer?.mayBeForgiven === true || job.get('continue-on-error') !== undefined,
      job: outer?.job ?? id,
      upstream: outer?.upstream ?? upstream,
      chain: [...(outer?.chain ?? []), `job ${id}`],
    };
    const unread = firstOf(unknownOfWorkflow, barrierOfJob(id, job));
    if (unread?.status === 'unknown') {
      caller.world.outside({ ...position, place: unread.place, what: `the job ${id}`, judges: false });
    }
    const decide = caller.world.isAside?.(position) ? () => true : caller.world.decide;
    // The steps of a job that never starts are read all the same, to say which checks it leaves out.
    const starts =
      (isDead && isNever(condition)) ||
      isRun(condition, isDead ? { ...contexts, status: 'success' } : contexts, decide);
    const legs = starts ? (fixedLegsOf(job) ?? legsOf(valueOf(job.get('strategy', 'matrix'), contexts))) : [];
    const finished: Finished[] = [];
    // One leg stands for a job that the run does not bear on, and one leg that fails settles any job.
    for (const [at, matrix] of (caller.world.bearsOn?.includes(position.job) === false
      ? legs.slice(0, 1)
      : legs
    ).entries()) {
      const leg = `${outer?.leg ?? ''}${id} ${at}/${legs.length} `;
      finished.push(runLeg(workflow, job, { ...contexts, matrix, status: 'success' }, { ...position, leg }, caller));
      if (finished.at(-1)!.result === 'failure') break;
    }
    runs.set(id, {
      id,
      place: job.place,
      needs,
      result: isDead
        ? 'skipped'
        : ((['failure', 'success'] as const).find((one) => finished.some(({ result }) => result === one)) ?? 'skipped'),
      outputs: (!isDead && finished.at(-1)?.outputs) || {},
      mayGather:
        needs.length > 0 &&
        !['uses', 'outputs', 'environment'].some((key) => job.get(key)) &&
        (job.get('steps')?.items ?? []).every((step) =>
          /^$|^actions\/(checkout|github-script)@|alls-green/.test(step.get('uses')?.text ?? ''),
        ),
    });
  }
  return [...runs.values()];
}

/** Refuses what GitHub would refuse, as far as it bears on which jobs run. */
function validate(workflow: Config): void {
  const jobs = jobsOf(workflow);
  if (!workflow.get('on') || jobs.length === 0) {
    throw new ConfigError(workflow.place, 'a workflow needs "on" and "jobs"');
  }
  const started = new Set(inOrder(jobs).map(({ id }) => id));
  const stuck = jobs.find(({ id }) => !started.has(id));
  if (stuck) {
    throw new ConfigError(
      stuck.job.get('needs')!.place,
      `the job ${stuck.id} needs one that is missing, or that needs it in turn`,
    );
  }
}

export function githubPipelines(file: string, files: RepoFiles, read: Runner['read'], branches: Branches): Pipeline[] {
  const workflow = read(file);
  // A workflow is often switched off by making comments of all its lines.
  if (!workflow?.entries.length) return [];
  validate(workflow);
  const { repoRoot } = files.location;
  return eventsOf(workflow.get('on'), files.text(file)!, repoRoot, branches).map(
    ({ label, occasion, filter, barrier, ...event }) => {
      const open = { vars: partly(), secrets: partly(), strategy: partly() };
      const contexts: Contexts = {
        ...event,
        env: partly({ ...event.env, ...FILES }),
        ...open,
        inputs: {},
        status: 'success',
      };
      return {
        file,
        event: label,
        occasion,
        run: (world) =>
          filter && !world.touches(filter) ? [] : runWorkflow(workflow, { world, repoRoot, read, contexts, barrier }),
      };
    },
  );
}
