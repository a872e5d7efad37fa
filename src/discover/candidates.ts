import path from 'node:path';

import { pushTo } from '../base/collections.js';
import { shellWord } from '../base/words.js';
import { expandBraces } from '../shell/expand.js';
import { scriptTask } from '../shell/tasks/packages.js';
import type { Package, RepoFiles } from '../shell/repo-files.js';
import { sequenceOf } from '../shell/sequence.js';
import { placeAt, type Script } from '../shell/state.js';
import { isKnown, UNKNOWN } from '../shell/unknown.js';
import type { Configs } from './config.js';
import { after, type Context, offline, type Piece, piecesOf, piecesOfItem, wholePiece } from './pieces.js';
import { type Pipeline, runEveryStep, type Step } from './pipelines/pipeline.js';
import { isCheckName, isEveryday } from './purpose.js';
import { PRE_COMMIT_CONFIG, survey } from './survey.js';

/** A command that a project runs or offers, which may or may not be a gate. */
export interface Candidate {
  whole: Piece;
  pieces: Piece[];
  env: Record<string, string>;
}

const VERIFY_SCRIPTS = ['verify.sh', 'scripts/verify.sh', 'bin/verify.sh', 'verify', 'check.sh', 'scripts/check.sh'];
const UMBRELLAS = ['verify', 'gate', 'check', 'ci', 'validate', 'test', 'lint'];
const SET_BY_CI = /^(GITHUB_|RUNNER_|CI_|CI$)/;

/** The plainest names first, so that `test` is kept and `test:coverage` is seen to repeat it. */
const byRank = (names: string[]): string[] => [
  ...UMBRELLAS.filter((name) => names.includes(name)),
  ...names.filter((name) => !UMBRELLAS.includes(name)).sort((a, b) => Number(isCheckName(b)) - Number(isCheckName(a))),
];

function candidateOf(script: Script, context: Context): Candidate {
  const whole = wholePiece(script, context);
  return { whole, pieces: piecesOf(script, context) ?? [whole], env: {} };
}

const offered = (
  text: string,
  cwd: string,
  place: Script['place'],
  files: RepoFiles,
  isNamedCheck = false,
): Candidate => candidateOf({ text, cwd, place, options: {} }, { files, isNamedCheck });

/** A command that the user has called a gate. Its folder is relative to the project root. */
export function givenCommand(gate: { run: string | string[]; cwd?: string }, files: RepoFiles): Candidate {
  const text = typeof gate.run === 'string' ? gate.run : gate.run.map(shellWord).join(' ');
  const cwd = path.resolve(files.location.projectRoot, gate.cwd ?? '.');
  return candidateOf(
    { text, cwd, place: { file: cwd, line: null }, options: { inheritErrexit: true } },
    { files, isNamedCheck: true },
  );
}

export const packageScripts = (owner: Package, files: RepoFiles): Candidate[] =>
  byRank([...owner.scripts.keys()])
    .filter((name) => !owner.scripts.has(name.replace(/^(pre|post)/, '')) || !/^(pre|post)/.test(name))
    .map((name) => scriptTask(owner, name, files))
    .map(({ command, cwd, place }) => offered(command, cwd, place, files));

export function makeTargets(files: RepoFiles): Candidate[] {
  const { projectRoot } = files.location;
  const rules = files.makefileIn(projectRoot)?.rules;
  const names = [...(rules?.keys() ?? [])].filter((name) => /^\w[\w:-]*$/.test(name));
  return byRank(names).map((name) => offered(`make -k ${name}`, projectRoot, rules!.get(name)!.place, files));
}

/** Python projects often run these only through tox or nox, which install. With these settings they need no arguments. */
export function configuredTools(files: RepoFiles): Candidate[] {
  const { projectRoot } = files.location;
  const source = files.source(path.join(projectRoot, 'pyproject.toml'));
  return Object.entries({ pytest: /^\[tool\.pytest/m, mypy: /^\[tool\.mypy\]\n(?:(?!\[).*\n)*?files *=/m }).flatMap(
    ([tool, setting]) => {
      const at = source?.text.search(setting) ?? -1;
      return at < 0 ? [] : offered(tool, projectRoot, placeAt(source!, at), files);
    },
  );
}

export function verifyScripts(files: RepoFiles): Candidate[] {
  const { projectRoot } = files.location;
  return VERIFY_SCRIPTS.flatMap((name) => {
    const file = path.join(projectRoot, name);
    const text = files.text(file);
    if (text === undefined) return [];
    const command = files.stat(file)!.mode & 0o100 ? `./${name}` : `${/^#!.*bash/.test(text) ? 'bash' : 'sh'} ${name}`;
    return offered(command, projectRoot, { file, line: null }, files, true);
  });
}

/** Each command of a step or a hook is a candidate. What is built around one, such as `| tee log`, is left off. */
function commandsIn(script: Script, files: RepoFiles): Candidate[] {
  const context = { files, isNamedCheck: false };
  const { repoRoot } = files.location;
  const env = Object.entries(script.env ?? {}).filter(
    ([name, value]) =>
      !SET_BY_CI.test(name) &&
      !/COLOR|FORMAT|REPORTER/.test(name) &&
      isKnown(name + value) &&
      !/^(\/|$)/.test(value) &&
      !value.includes(repoRoot),
  );
  const asOne = (text: string, at: Pick<Script, 'cwd' | 'place'>, usesBin: boolean): Candidate => {
    const one = { ...at, text, options: script.options };
    const whole = wholePiece(one, { ...context, usesBin }, 'command');
    return { whole, pieces: piecesOf(one, { ...context, usesBin }) ?? [whole], env: {} };
  };
  const items = sequenceOf(script) ?? [];
  // These tools only list what is wrong, and the shell around them makes that a failure.
  const listing = items.filter((item) => !item.name?.includes('fmt') && /\b(go|sh)fmt\b/.test(item.text));
  const calls = survey(script, files).calls.filter(
    ({ argv }) => listing.length === 0 || !/^(go|sh)fmt$/.test(argv[0]!),
  );
  const found = calls.map((call): Candidate => {
    const isLiteral = !/[$`]/.test(call.written.join());
    const { text, usesBin } = offline(isLiteral ? call : { ...call, written: [] });
    const candidate = asOne(text, call, usesBin);
    const added = Object.entries(call.env).filter(
      ([name, value]) => script.env?.[name] !== value && isKnown(value) && !value.includes(repoRoot),
    );
    const isPortable = isKnown(text) && !text.includes(repoRoot) && files.stat(call.cwd) !== undefined;
    const refusal = !isPortable
      ? 'it needs values or folders that only CI has'
      : /--shard\b/.test(text)
        ? 'it runs only a shard'
        : undefined;
    const refused = {
      ...candidate.whole,
      isCheck: false,
      leaves: undefined,
      refusal: candidate.whole.refusal ?? refusal,
    };
    return {
      ...(refusal ? { whole: refused, pieces: [refused] } : candidate),
      env: Object.fromEntries([...env, ...added]),
    };
  });
  const listers = listing.flatMap((item) => piecesOfItem(item, script, context));
  return [...found, ...listers.map((piece) => ({ whole: piece, pieces: [piece], env: {} }))];
}

/** A pipeline's steps, each once, by job. */
function stepsOf(pipelines: Pipeline[]): Step[][] {
  const jobs = new Map<string, Step[]>();
  const seen = new Set<string>();
  for (const pipeline of pipelines) {
    const step = (one: Step) => {
      const job = `${pipeline.file} ${one.chain.filter((link) => link.startsWith('job ')).join()}`;
      const key = JSON.stringify([job, one.place, one.cwd, one.text]);
      if (!seen.has(key)) pushTo(jobs, job, one);
      seen.add(key);
      return { failed: false, written: new Map([['GITHUB_OUTPUT', UNKNOWN]]) };
    };
    runEveryStep(pipeline, { step, touches: () => true, outside: () => false, forgiven() {} });
  }
  return [...jobs.values()];
}

export function pipelineSteps(pipelines: Pipeline[], files: RepoFiles): Candidate[] {
  return stepsOf(pipelines).flatMap((steps) => {
    const candidates = steps.flatMap((step) => commandsIn(step, files));
    return candidates.map(({ whole, pieces, env }, index) => {
      // Of all that a job does to its machine, only builds and generated code are taken along.
      const builds = candidates
        .slice(0, index)
        .map((one) => one.whole)
        .filter((one) => !one.survey.programs.every(isEveryday));
      return { whole: after(builds, whole), pieces: pieces.map((piece) => after(builds, piece)), env };
    });
  });
}

function lefthook(files: RepoFiles, configs: Configs): Candidate[] {
  const { projectRoot } = files.location;
  const [file] = files.find(projectRoot, ['{,.}lefthook.{yml,yaml}']);
  const config = file === undefined ? undefined : configs.read(file);
  const jobs = ['pre-commit', 'pre-push'].flatMap((hook) => [
    ...(config?.get(hook, 'commands')?.entries ?? []),
    ...(config?.get(hook, 'jobs')?.items.map((job) => [job.get('name')?.text, job] as const) ?? []),
  ]);
  return jobs.flatMap(([name, job]) => {
    const run = job.get('run');
    if (!run) return [];
    const globs = (job.get('glob')?.texts ?? []).flatMap(expandBraces);
    const text = run.text
      .trim()
      .replace(
        /["']?\{(staged_|all_|push_)?files\}["']?/g,
        () => `$(${['git ls-files', ...globs.map(shellWord)].join(' ')})`,
      );
    const cwd = path.resolve(projectRoot, job.get('root')?.text ?? '.');
    const context = {
      files,
      name,
      isNamedCheck: isCheckName(name ?? ''),
      usesBin: files.packageAround(cwd) !== undefined,
    };
    return candidateOf({ text: text.replace(/^npx (--?[\w-]+ )*/, ''), cwd, place: run.place, options: {} }, context);
  });
}

export function hooks(files: RepoFiles, configs: Configs): Candidate[] {
  const { projectRoot } = files.location;
  const file = path.join(projectRoot, PRE_COMMIT_CONFIG);
  const husky = ['pre-commit', 'pre-push'].flatMap(
    (name) => files.source(path.join(projectRoot, '.husky', name)) ?? [],
  );
  return [
    ...(files.text(file) === undefined
      ? []
      : [offered('pre-commit run --all-files', projectRoot, { file, line: null }, files)]),
    ...lefthook(files, configs),
    ...husky.flatMap((source) => commandsIn({ ...source, cwd: projectRoot, options: { errexit: true } }, files)),
  ];
}
