import path from 'node:path';
import type { RepoFiles } from '../../shell/repo-files.js';
import { UNKNOWN } from '../../shell/unknown.js';
import type { Config } from '../config.js';
import { flatten, type GitlabConfig, readGitlab } from './gitlab-config.js';
import { isSelected, OWN_NAME, ruleFor, type Situation, type Variables } from './gitlab-rules.js';
import { legsOf } from './matrix.js';
import { inOrder, type JobRun, type Pipeline, type Position, tiedJobs, type World } from './pipeline.js';

interface GitlabEvent {
  label: string;
  refs: string[];
  variables: Variables;
}

type Read = (file: string) => Config | undefined;

const STAGES = ['build', 'test', 'deploy'];
const DEEPEST_CHILDREN = 2;

function eventsOf(text: string, repoRoot: string): GitlabEvent[] {
  const main = /\bmaster\b/.test(text) && !/\bmain\b/.test(text) ? 'master' : 'main';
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
    { label: 'merge request', refs: ['merge_requests'], variables: { ...variables, CI_OPEN_MERGE_REQUESTS: '1' } },
    push('push', 'a-branch'),
    push(`push to ${main}`, main),
  ];
}

/** A pipeline is run many times over, and each job has a hundred variables. */
const extended = new WeakMap<Variables, Map<Config, Variables>>();

function withVariables(variables: Variables, config: Config | undefined): Variables {
  if (!config) return variables;
  const known = extended.get(variables) ?? extended.set(variables, new Map()).get(variables)!;
  if (known.has(config)) return known.get(config)!;
  const all = { ...variables };
  for (const [name, one] of config.entries) {
    all[name] = (one.get('value') ?? one).text.replace(/\$\{?(\w+)\}?/g, (_all, key: string) => all[key] ?? UNKNOWN);
  }
  known.set(config, all);
  return all;
}

/** The runner joins all lines into one script, under `set -eo pipefail`. */
function runLines(lines: Config[], cwd: string, env: Variables, position: Position, world: World): boolean {
  if (lines.length === 0 || world.isIdle?.(position, lines[0]!.place)) return false;
  const parts = lines.map(({ text, place }) => ({ text: text.replace(/\$\[\[.*?\]\]/g, UNKNOWN), place }));
  return world.step({
    ...position,
    ...parts[0]!,
    more: parts.slice(1),
    cwd,
    env,
    options: { errexit: true, pipefail: true },
  }).failed;
}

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
    const start =
      workflow && ruleFor(flatten(workflow, top), this.situation(withVariables(given, top.get('variables'))));
    if (workflow && (!start || start.get('when')?.text === 'never')) return [];
    const shared = withVariables(withVariables(given, top.get('variables')), start?.get('variables'));
    return jobs.flatMap(([id, job]) => {
      const situation = this.situation(
        withVariables(shared, job.get('variables')),
        this.world.bearsOn?.includes(id) === false,
      );
      const [rules, only] = [job.get('rules'), job.get('only')];
      const rule = rules && ruleFor(flatten(rules, top), situation);
      // With no rules anywhere, a job is for branches and tags alone.
      const isForEvent = workflow ?? only ?? this.event.refs.includes('branches');
      const isIn = rules
        ? rule && rule.get('when')?.text !== 'never'
        : isForEvent && isSelected(only, job.get('except'), situation);
      return isIn ? [{ id, job, rule, variables: withVariables(situation.variables, rule?.get('variables')) }] : [];
    });
  }

  /** Gives whether the job fails. */
  private runJob(job: Config, top: Config, variables: Variables, position: Position): boolean {
    const { world, files } = this;
    const { repoRoot } = files.location;
    if (job.get('trigger')) return this.runChild(job.get('trigger')!, variables, position);
    const matrix = job.get('parallel', 'matrix')?.items.flatMap((one) => legsOf(one.plain())) ?? [{}];
    const lines = [...flatten(job.get('before_script'), top), ...flatten(job.get('script'), top)];
    const after = job.get('after_script');
    return matrix.some((leg) => {
      const entries = Object.entries(leg).map(([name, value]) => [name, String(value)]);
      const own = entries.length > 0 ? { ...variables, ...(Object.fromEntries(entries) as Variables) } : variables;
      const failed = runLines(lines, repoRoot, own, position, world);
      if (runLines(flatten(after, top), repoRoot, own, position, world)) {
        world.forgiven(position, 'after_script', after!.place);
      }
      return failed;
    });
  }

  private runChild(trigger: Config, variables: Variables, outer: Position): boolean {
    const { world, files, read } = this;
    const [include] = trigger.get('include')?.items ?? [];
    const file = path.join(files.location.repoRoot, (include?.get('local') ?? include)?.text ?? '');
    const child = outer.chain.length <= DEEPEST_CHILDREN ? readGitlab(file, files, read) : undefined;
    if (!child) return world.outside({ ...outer, place: trigger.place, what: 'a downstream pipeline', judges: false });
    const failed = this.run(child, { ...variables, CI_PIPELINE_SOURCE: 'parent_pipeline' }, outer).some(
      ({ result }) => result === 'failure',
    );
    if (failed && !trigger.get('strategy')) world.forgiven(outer, 'a trigger with no strategy', trigger.place);
    return failed && trigger.get('strategy') !== undefined;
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
      const named = one.job.get('needs')?.items.map((item) => (item.get('job') ?? item).text);
      const needs = selected.filter(({ id, stage }) => (named ? named.includes(id) : stage < one.stage));
      return { ...one, needs: needs.map(({ id }) => id) };
    });
    const runs = new Map<string, JobRun>();
    const ordered = inOrder(jobs);
    const isTied = tiedJobs(ordered, world);
    for (const { id, job, rule, variables, needs, upstream } of ordered) {
      if (!outer && !isTied(id)) continue;
      const position = {
        job: outer?.job ?? id,
        upstream: outer?.upstream ?? upstream,
        chain: [...(outer?.chain ?? []), `job ${id}`],
      };
      const when = (rule?.get('when') ?? job.get('when'))?.text;
      const lenient = rule?.get('allow_failure') ?? job.get('allow_failure');
      // A manual job that may not fail blocks the pipeline until it has passed.
      const isOptional = when === 'manual' && (lenient ? lenient.value === true : !rule?.get('when'));
      const isAfterFailure = upstream.slice(1).some((one) => runs.get(one)!.result === 'failure');
      const starts =
        !isOptional && when !== 'never' && (when === 'always' || isAfterFailure === (when === 'on_failure'));
      const failed = starts && this.runJob(job, top, variables, position);
      const codes = lenient?.get('exit_codes')?.texts.join(', ');
      const isForgiven = failed && (codes ? world.decide(`the exit code is ${codes}`) : lenient?.value === true);
      if (isForgiven) world.forgiven(position, 'allow_failure', lenient!.place);
      const result = !starts ? 'skipped' : failed && !isForgiven ? 'failure' : 'success';
      // A merge request waits for the whole pipeline, so no job stands in for the others.
      runs.set(id, { id, place: job.place, needs, result, mayGather: false });
    }
    return [...runs.values()];
  }
}

export function gitlabPipelines(file: string, files: RepoFiles, read: Read): Pipeline[] {
  const config = readGitlab(file, files, read);
  if (!config) return [];
  return eventsOf(files.text(file)!, files.location.repoRoot).map((event) => ({
    file,
    event: event.label,
    hasExclusions: true,
    run: (world) => new GitlabRun(files, read, event, world).run(config, event.variables),
  }));
}
