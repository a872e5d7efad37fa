import { cached } from '../../base/cached.js';
import { type Barrier, firstOf, notUnderstood } from '../../shell/barrier.js';
import type { RepoFiles } from '../../shell/repo-files.js';
import { SETTING } from '../../shell/unknown.js';
import { Config } from '../config.js';
import { flatten, type GitlabConfig, readGitlab, truthOf } from './gitlab-config.js';
import { isSelected, OWN_NAME, ruleFor, type Situation, type Variables } from './gitlab-rules.js';
import { legsOf } from './matrix.js';
import { type Branches, inOrder, type JobRun, type Pipeline, type Position, tiedJobs, type World } from './pipeline.js';

interface GitlabEvent {
  label: string;
  occasion: Pipeline['occasion'];
  refs: string[];
  variables: Variables;
}

type Read = (file: string) => Config | undefined;

const STAGES = ['build', 'test', 'deploy'];
const DEEPEST_CHILDREN = 2;

function eventsOf(text: string, repoRoot: string, branches: Branches): GitlabEvent[] {
  const main = branches.main ?? (/\bmaster\b/.test(text) && !/\bmain\b/.test(text) ? 'master' : 'main');
  const named = (name: string) => ({ CI_COMMIT_REF_NAME: name, CI_COMMIT_REF_SLUG: name });
  const common = {
    ...Object.fromEntries(
      ['PATH', 'NAMESPACE', 'ROOT_NAMESPACE', 'NAME', 'ID'].map((key) => [`CI_PROJECT_${key}`, OWN_NAME]),
    ),
    CI: 'true',
    CI_PROJECT_DIR: repoRoot,
    CI_DEFAULT_BRANCH: main,
    CI_COMMIT_MESSAGE: 'a change',
    CI_COMMIT_TITLE: 'a change',
    CI_COMMIT_TAG: '',
  };
  const request = {
    IID: '1',
    ID: '1',
    TITLE: 'a change',
    DRAFT: 'false',
    TARGET_BRANCH_NAME: main,
    SOURCE_BRANCH_NAME: 'a-branch',
  };
  const ofRequest = (isSet: boolean) =>
    Object.fromEntries(Object.entries(request).map(([key, value]) => [`CI_MERGE_REQUEST_${key}`, isSet ? value : '']));
  const push = (label: string, branch: string): GitlabEvent => ({
    label,
    occasion: branch === main ? 'named branch' : 'its branch',
    refs: ['branches', 'pushes', branch],
    variables: {
      ...common,
      ...named(branch),
      ...ofRequest(false),
      CI_PIPELINE_SOURCE: 'push',
      CI_COMMIT_BRANCH: branch,
      CI_OPEN_MERGE_REQUESTS: '',
    },
  });
  const variables = {
    ...common,
    ...named('a-branch'),
    ...ofRequest(true),
    CI_PIPELINE_SOURCE: 'merge_request_event',
    CI_COMMIT_BRANCH: '',
  };
  return [
    {
      label: 'merge request',
      occasion: 'request',
      refs: ['merge_requests'],
      variables: { ...variables, CI_OPEN_MERGE_REQUESTS: '1' },
    },
    push('push', 'a-branch'),
    push(`push to ${main}`, main),
  ];
}

/** A pipeline is run many times over, and each job has a hundred variables. */
const extended = cached((variables: Variables) =>
  cached((config: Config) => {
    const all = { ...variables };
    for (const [name, one] of config.entries) {
      all[name] = (one.get('value') ?? one).text
        .replace(/\$\[\[.*?\]\]/g, SETTING)
        .replace(/\$\{?(\w+)\}?/g, (_all, key: string) => all[key] ?? SETTING);
    }
    return all;
  }),
);

const withVariables = (variables: Variables, config: Config | undefined): Variables =>
  config ? extended(variables)(config) : variables;

/** The runner joins all lines into one script, under `set -eo pipefail`. */
function runLines(lines: Config[], cwd: string, env: Variables, position: Position, world: World): boolean {
  if (lines.length === 0 || world.isIdle?.(position, lines[0]!.place)) return false;
  const parts = lines.map(({ text, place }) => ({ text: text.replace(/\$\[\[.*?\]\]/g, SETTING), place }));
  const checkout = env.GIT_STRATEGY === 'none' || env.GIT_STRATEGY === 'empty' || env.GIT_CHECKOUT === 'false';
  const barrier = firstOf(position.barrier, checkout && notUnderstood('a job without a checkout', lines[0]!.place));
  return world.step({
    ...position,
    barrier,
    ...parts[0]!,
    more: parts.slice(1),
    cwd,
    env,
    options: { errexit: true, pipefail: true },
  }).failed;
}

const childOf = cached((include: Config, files: RepoFiles, read: Read) => readGitlab(flatten(include), files, read));

class GitlabRun {
  constructor(
    private readonly files: RepoFiles,
    private readonly read: Read,
    private readonly event: GitlabEvent,
    private readonly world: World,
  ) {}

  /** What is open about a job that the run does not bear on gets one answer only. */
  private situation(variables: Variables, isAside = false): Situation {
    const { files, event } = this;
    const world = isAside ? { ...this.world, decide: () => true } : this.world;
    const exists = (globs: string[]) => files.find(files.location.repoRoot, globs).length > 0;
    return { world, variables, refs: event.refs, exists };
  }

  /** The jobs that the pipeline holds, each with the rule that lets it in. */
  private selected({ top, jobs }: GitlabConfig, given: Variables) {
    const workflow = top.get('workflow', 'rules');
    const start = workflow && ruleFor(flatten(workflow), this.situation(withVariables(given, top.get('variables'))));
    if (workflow && (!start || start.get('when')?.text === 'never')) return [];
    const shared = withVariables(withVariables(given, top.get('variables')), start?.get('variables'));
    return jobs.flatMap(({ id, job, barrier }) => {
      const situation = this.situation(
        withVariables(shared, job.get('variables')),
        this.world.bearsOn?.includes(id) === false,
      );
      const [rules, only] = [job.get('rules'), job.get('only')];
      const rule = rules && ruleFor(flatten(rules), situation);
      // With no rules anywhere, a job is for branches and tags alone.
      const isForEvent = workflow ?? only ?? this.event.refs.includes('branches');
      const isIn = rules
        ? rule && rule.get('when')?.text !== 'never'
        : isForEvent && isSelected(only, job.get('except'), situation);
      // What is not understood may be what lets the job in.
      return isIn || (barrier && (rules ?? isForEvent))
        ? [{ id, job, rule, barrier, variables: withVariables(situation.variables, rule?.get('variables')) }]
        : [];
    });
  }

  /** Gives whether the job fails. */
  private runJob(job: Config, variables: Variables, position: Position): boolean {
    const { world, files } = this;
    const { repoRoot } = files.location;
    if (job.get('trigger')) return this.runChild(job.get('trigger')!, variables, position);
    const matrix = job.get('parallel', 'matrix')?.items.flatMap((one) => legsOf(one.plain())) ?? [{}];
    const lines = [...flatten(job.get('before_script')), ...flatten(job.get('script'))];
    const after = job.get('after_script');
    return matrix.some((leg) => {
      const entries = Object.entries(leg).map(([name, value]) => [name, String(value)]);
      const own = entries.length > 0 ? { ...variables, ...(Object.fromEntries(entries) as Variables) } : variables;
      const failed = runLines(lines, repoRoot, own, position, world);
      if (runLines(flatten(after), repoRoot, own, position, world)) {
        world.forgiven(position, 'after_script', after!.place);
      }
      return failed;
    });
  }

  private runChild(trigger: Config, variables: Variables, outer: Position): boolean {
    const { world, files, read } = this;
    const include = outer.chain.length <= DEEPEST_CHILDREN ? trigger.get('include') : undefined;
    const child = include && childOf(include, files, read);
    if (!child) return world.outside({ ...outer, place: trigger.place, what: 'a downstream pipeline', judges: false });
    const failed = this.run(child, { ...variables, CI_PIPELINE_SOURCE: 'parent_pipeline' }, outer).some(
      ({ result }) => result === 'failure',
    );
    const waits = /^(depend|mirror)$/.test(trigger.get('strategy')?.text ?? '');
    if (failed && !waits) world.forgiven(outer, 'a trigger with no strategy', trigger.place);
    return failed && waits;
  }

  run(config: GitlabConfig, given: Variables, outer?: Position): JobRun[] {
    const { world } = this;
    const { top, outside } = config;
    for (const include of outside) {
      const text = JSON.stringify(include.plain());
      const position = outer ?? { job: '', upstream: [], chain: [] };
      // GitLab's own templates scan and deploy, and run none of a project's checks.
      world.outside({
        ...position,
        place: include.place,
        what: `the include ${text}`,
        text: include.get('template') && text,
        judges: false,
      });
    }
    const stages = ['.pre', ...(top.get('stages')?.texts ?? STAGES), '.post'];
    const selected = this.selected(config, given).map((one) => ({
      ...one,
      stage: stages.indexOf(one.job.get('stage')?.text ?? 'test'),
    }));
    const jobs = selected.map((one) => {
      const written = one.job.get('needs') && flatten(one.job.get('needs'));
      const nameOf = (item: Config) => (item.get('job') ?? item).text;
      const named = written?.map(nameOf);
      const isHere = (item: Config) =>
        item.get('project') ?? item.get('pipeline') ?? selected.some(({ id }) => id === nameOf(item));
      const missing = written?.find((item) => !truthOf(item.get('optional')) && !isHere(item));
      const ofNeeds =
        missing && notUnderstood(`the need of ${nameOf(missing)}, which this pipeline lacks,`, missing.place);
      const needs = selected.filter(({ id, stage }) => (named ? named.includes(id) : stage < one.stage));
      const ofStage = one.stage < 0 && notUnderstood('a stage that `stages` lacks', one.job.place);
      return {
        ...one,
        barrier: firstOf(one.barrier, ofNeeds, outside.length === 0 && ofStage),
        needs: needs.map(({ id }) => id),
      };
    });
    const runs = new Map<string, JobRun>();
    const barriers = new Map<string, Barrier | undefined>();
    const ordered = inOrder(jobs);
    const isTied = tiedJobs(ordered, world);
    for (const { id, job, rule, variables, needs, upstream, barrier } of ordered) {
      if (!outer && !isTied(id)) continue;
      const named = job.get('needs') ? needs : [];
      barriers.set(id, firstOf(outer?.barrier, barrier, ...named.map((one) => barriers.get(one))));
      const position = {
        barrier: barriers.get(id),
        mayBeForgiven: outer !== undefined || [rule, job].some((one) => one?.get('allow_failure')),
        job: outer?.job ?? id,
        upstream: outer?.upstream ?? upstream,
        chain: [...(outer?.chain ?? []), `job ${id}`],
      };
      if (barrier) world.outside({ ...position, place: barrier.place, what: `the job ${id}`, judges: false });
      const when = (rule?.get('when') ?? job.get('when'))?.text;
      const lenient = rule?.get('allow_failure') ?? job.get('allow_failure');
      // A manual job that may not fail blocks the pipeline until it has passed.
      const isOptional = when === 'manual' && (lenient ? truthOf(lenient) === true : !rule?.get('when'));
      const isAfterFailure = upstream.slice(1).some((one) => runs.get(one)!.result === 'failure');
      const isBlocked = named.some((one) => runs.get(one)?.result === 'skipped');
      const starts =
        !isOptional &&
        when !== 'never' &&
        (when === 'always' || (when === 'on_failure' ? isAfterFailure : !isAfterFailure && !isBlocked));
      const failed = starts && this.runJob(job, variables, position);
      const codes = lenient?.get('exit_codes')?.texts.join(', ');
      const isForgiven = failed && (codes ? world.decide(`the exit code being ${codes}`) : truthOf(lenient) === true);
      if (isForgiven) world.forgiven(position, 'allow_failure', lenient!.place);
      const result = !starts ? 'skipped' : failed && !isForgiven ? 'failure' : 'success';
      // A merge request waits for the whole pipeline, so no job stands in for the others.
      runs.set(id, { id, place: job.place, needs, result, mayGather: false });
    }
    return [...runs.values()];
  }
}

export function gitlabPipelines(file: string, files: RepoFiles, read: Read, branches: Branches): Pipeline[] {
  if (!read(file)) return [];
  const config = readGitlab([new Config('.gitlab-ci.yml', { file, line: null })], files, read);
  return eventsOf(files.text(file)!, files.location.repoRoot, branches).map((event) => ({
    file,
    event: event.label,
    occasion: event.occasion,
    decidesAlone: event.occasion === 'request',
    hasExclusions: true,
    run: (world) => new GitlabRun(files, read, event, world).run(config, event.variables),
  }));
}
