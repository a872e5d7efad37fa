import path from 'node:path';
import { cached } from '../../base/cached.js';
import { type ShellOptions, startShell } from '../../shell/state.js';
import { isKnown, UNKNOWN } from '../../shell/unknown.js';
import type { Config } from '../config.js';
import { type Barrier, firstOf, neverRun, notUnderstood } from '../../shell/barrier.js';
import { barrierOfCheckout, replacesTree } from './github-checkout.js';
import { ALL_FILES_CHANGED, commandActionNamed, isPlumbing, pathFiltersOf, readsReports } from './github-actions.js';
import { type Contexts, interpolate, isNever, isOn, isRun, partly, variablesOf } from './github-expressions.js';
import { type Position, unknownKey, WINDOWS_SHELL, type World } from './pipeline.js';

/** One run of a job, or of a local action in it. */
export interface Runner {
  world: World;
  position: Position;
  repoRoot: string;
  /** The folder that the job checks the repository out in, if that is not the workspace itself. */
  checkout: string;
  /** Has a barrier while that folder holds something other than the change. */
  tree: { barrier?: Barrier };
  /** The settings of `defaults.run`. */
  defaults: Record<string, string>;
  isWindows: boolean;
  read(file: string): Config | undefined;
}

interface Outcome {
  failed: boolean;
  outputs: object;
  /** What it adds to the environment of later steps. */
  env: Record<string, string>;
}

const DEEPEST_ACTIONS = 10;
const STEP_KEYS = 'id if name uses run working-directory shell with env continue-on-error timeout-minutes background';
const WAITING_KEYS = 'id name wait wait-all cancel';

/** The path of an action or a workflow of this repository, which is written `./path` or `$/path`. */
export const localPath = (uses: string): string | undefined => (/^[.$]\//.test(uses) ? `.${uses.slice(1)}` : undefined);

const behind = (runner: Runner, ...barriers: (Barrier | undefined | false)[]): Runner => {
  const barrier = firstOf(runner.position.barrier, ...barriers);
  return barrier === runner.position.barrier ? runner : { ...runner, position: { ...runner.position, barrier } };
};

/** Each of these variables names a file that steps write to. */
export const FILES = Object.fromEntries(
  ['GITHUB_OUTPUT', 'GITHUB_ENV', 'GITHUB_STEP_SUMMARY'].map((name) => [name, name]),
);

/** Reads the `name=value` lines that a step wrote. Where some are unknown, any name may have been set. */
function readAssignments(text = ''): Record<string, string> {
  const lines = text.split('\n').filter(Boolean);
  const pairs = lines.map((line) => /^([\w-]+)(?:=(.*)|<<)/.exec(line) ?? []);
  return Object.fromEntries(pairs.map(([, name = UNKNOWN, value = UNKNOWN]) => [name, value]));
}

const shellOf = cached((name): { options: ShellOptions; foreignShell?: string; isUnderstood: boolean } => {
  const spelt = name === 'bash' ? 'bash -eo pipefail' : name === 'sh' ? 'sh -e' : name;
  const words = spelt.split(/\s+/).filter((word) => !word.endsWith('/env'));
  const started = startShell(words);
  return started
    ? { options: started.options, isUnderstood: !started.unknown && /^(\{0\})?$/.test(started.rest.join(' ')) }
    : { options: { pipefail: name !== 'cmd' }, foreignShell: words[0], isUnderstood: WINDOWS_SHELL.test(name) };
});

/** Turns a folder of the workspace into one of the repository. */
function folderOf(folder: string, { repoRoot, checkout }: Runner): string {
  if (folder === checkout) return repoRoot;
  const inCheckout = path.relative(path.resolve(repoRoot, checkout), path.resolve(repoRoot, folder));
  return path.resolve(repoRoot, inCheckout.startsWith('..') ? UNKNOWN : inCheckout);
}

function runScript(
  text: string,
  place: Config['place'],
  settings: Record<string, string | undefined>,
  contexts: Contexts,
  runner: Runner,
): Outcome {
  const { world, position } = runner;
  const cwd = folderOf(settings['working-directory'] ?? '.', runner);
  const env = contexts.env as Record<string, string>;
  const shell = settings.shell ?? (runner.isWindows ? 'pwsh' : 'bash -e');
  const { options, foreignShell, isUnderstood } = shellOf(shell);
  const barrier = firstOf(
    position.barrier,
    runner.tree.barrier,
    !isUnderstood && notUnderstood(`the shell \`${shell}\``, place),
    'BASH_ENV' in env && notUnderstood('BASH_ENV', place),
  );
  const { failed, written, swap } = world.step({ ...position, barrier, options, foreignShell, text, place, cwd, env });
  runner.tree.barrier ??= swap;
  const outputs = readAssignments(written.get('GITHUB_OUTPUT'));
  return { failed, outputs, env: readAssignments(written.get('GITHUB_ENV')) };
}

function runLocalAction(action: Config, uses: string, inputs: object, contexts: Contexts, runner: Runner): Outcome {
  const defaults = action
    .get('inputs')
    ?.entries.map(([name, input]) => [name, interpolate(input.get('default')?.text ?? '', contexts)]);
  const action_path = path.dirname(action.place.file);
  const inner = {
    ...contexts,
    github: { ...contexts.github, action_path },
    env: { ...(contexts.env as object), GITHUB_ACTION_PATH: action_path },
    inputs: { ...Object.fromEntries(defaults ?? []), ...inputs },
  };
  const position = { ...runner.position, chain: [...runner.position.chain, uses] };
  const after = runSteps(action.get('runs', 'steps'), inner, { ...runner, position, defaults: {} });
  const outputs = action
    .get('outputs')
    ?.entries.map(([name, output]) => [name, interpolate(output.get('value')?.text ?? '', after)]);
  return { failed: after.status === 'failure', outputs: Object.fromEntries(outputs ?? []) as object, env: after.added };
}

function runAction(step: Config, uses: string, contexts: Contexts, runner: Runner): Outcome {
  const { world, position } = runner;
  const { place } = step.get('uses')!;
  const inputs = variablesOf(step.get('with'), contexts);
  const local = localPath(uses);
  if (local !== undefined) {
    const folder = uses.startsWith('$') ? path.resolve(runner.repoRoot, local) : folderOf(uses, runner);
    const action = runner.read(path.join(folder, 'action.yml')) ?? runner.read(path.join(folder, 'action.yaml'));
    if (position.chain.includes(uses) || position.chain.length > DEEPEST_ACTIONS) {
      return { failed: false, outputs: {}, env: {} };
    }
    const inner = behind(runner, unknownKey(action?.get('runs'), 'using steps', 'an action'));
    if (action?.get('runs', 'steps')) return runLocalAction(action, uses, inputs, contexts, inner);
  }
  const name = uses.replace(/@.*/, '').toLowerCase();
  const known = commandActionNamed(name);
  const command = known?.command(inputs);
  if (known && command !== undefined) {
    const settings = { 'working-directory': inputs['working-directory'], shell: known.shell?.(inputs) ?? 'sh' };
    return runScript(
      command,
      place,
      settings,
      contexts,
      behind(runner, unknownKey(step.get('with'), known.inputs, name)),
    );
  }
  if (known) return { failed: false, outputs: partly(), env: {} };
  const filters = pathFiltersOf(name, inputs, place)?.map(([output, filter]) => [
    output,
    String(world.touches(filter)),
  ]);
  if (name === 'tj-actions/changed-files') return { failed: false, outputs: partly(ALL_FILES_CHANGED), env: {} };
  if (filters || (isPlumbing(name) && !(inputs.run ?? inputs.command))) {
    return { failed: false, outputs: partly(Object.fromEntries(filters ?? [])), env: {} };
  }
  const written = JSON.stringify(step.plain());
  const isScript = name === 'actions/github-script';
  const seesResults = /\.(outcome|result|outputs)\b|\(needs\)/.test(written);
  const failed = world.outside({
    ...position,
    place,
    what: `the action ${uses.replace(/@.*/, '')}`,
    text: local !== undefined || !isKnown(uses) ? undefined : `${name} ${Object.values(inputs).join(' ')}`,
    judges: isScript ? /setFailed|throw |process\.exit/.test(written) : seesResults || readsReports(name),
  });
  return { failed, outputs: partly(), env: {} };
}

function runStep(step: Config, contexts: Contexts, runner: Runner): Outcome {
  const run = step.get('run');
  if (!run) return runAction(step, step.get('uses')!.text, contexts, runner);
  const own = step.entries.filter(([key]) => key === 'shell' || key === 'working-directory');
  const settings = {
    ...runner.defaults,
    ...Object.fromEntries(own.map(([key, { text }]) => [key, interpolate(text, contexts)])),
  };
  return runScript(interpolate(run.text, contexts), run.place, settings, contexts, runner);
}

/** Gives the contexts after the last step, and the variables that the steps added. */
export function runSteps(
  list: Config | undefined,
  first: Contexts,
  runner: Runner,
): Contexts & { added: Record<string, string> } {
  const { world, position } = runner;
  const steps: Record<string, object> = {};
  const added: Record<string, string> = {};
  let status: Contexts['status'] = 'success';
  let env = first.env as Record<string, string>;
  const now = (): Contexts => ({
    ...first,
    steps,
    status,
    job: partly({ status }),
    env,
  });
  const cancelled = list?.items.flatMap((step) => step.get('cancel')?.texts ?? []) ?? [];
  // The job waits for every step that runs beside others, and fails with it, so they can be taken one by one.
  const isGroup = (step: Config) => step.get('parallel') && !unknownKey(step, 'parallel name', 'a step');
  for (const step of list?.items.flatMap((one) => (isGroup(one) ? one.get('parallel')!.items : one)) ?? []) {
    const id = step.get('id')?.text ?? '';
    const action = step.get('run') ?? step.get('uses');
    steps[id] = { outcome: 'skipped', conclusion: 'skipped', outputs: {} };
    const condition = step.get('if');
    const unknown = step.get('parallel')
      ? notUnderstood('this form of `parallel`', step.place)
      : unknownKey(step, action ? STEP_KEYS : WAITING_KEYS, 'a step');
    if (unknown) {
      world.outside({ ...behind(runner, unknown).position, place: unknown.place, what: 'a step', judges: false });
    }
    if (!action || (status !== 'success' && !condition)) continue;
    const isTree = replacesTree(step, runner.checkout, first);
    const local = localPath(action.text) !== undefined && !step.get('run') && action.text;
    if (!id && !isTree && world.isIdle?.(position, local || action.place)) continue;
    const contexts = now();
    if (step.get('env')) contexts.env = { ...(contexts.env as object), ...variablesOf(step.get('env'), contexts) };
    const never = isNever(condition) && neverRun('its step never runs', condition!.place, 'remove its `if`');
    if (never) runStep(step, contexts, { ...behind(runner, never), tree: {} });
    if (never || !isRun(condition, contexts, world.decide)) continue;
    if (isTree) runner.tree.barrier = barrierOfCheckout(step, contexts);
    const isCancelled = cancelled.includes(id) && notUnderstood('a step that is cancelled', step.place);
    const lenient = step.get('continue-on-error');
    const own = lenient ? { ...runner, position: { ...position, mayBeForgiven: true } } : runner;
    const { failed, outputs, env: more } = runStep(step, contexts, behind(own, unknown, isCancelled));
    const isForgiven = failed && isOn(lenient, contexts, world.decide);
    if (isForgiven) world.forgiven(position, 'continue-on-error', lenient!.place);
    if (failed && !isForgiven) status = 'failure';
    steps[id] = {
      outcome: failed ? 'failure' : 'success',
      conclusion: failed && !isForgiven ? 'failure' : 'success',
      outputs,
    };
    if (Object.keys(more).length > 0) env = { ...env, ...Object.assign(added, more) };
  }
  return { ...now(), added };
}
