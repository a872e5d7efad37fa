import path from 'node:path';
import { shellWord } from '../base/words.js';
import { expandBraces } from '../shell/expand.js';
import type { Package, RepoFiles } from '../shell/repo-files.js';
import { placeAt, type Script } from '../shell/state.js';
import { scriptTask } from '../shell/tasks/packages.js';
import { allTools } from '../tools/index.js';
import { settingsIn } from '../tools/settings.js';
import type { Configs } from './config.js';
import { type Candidate, candidateOf } from './pieces.js';
import { isCheckName } from './purpose.js';
import { commandsIn } from './steps.js';

const VERIFY_SCRIPTS = ['verify.sh', 'scripts/verify.sh', 'bin/verify.sh', 'verify', 'check.sh', 'scripts/check.sh'];
const UMBRELLAS = ['verify', 'gate', 'check', 'ci', 'validate', 'test', 'lint'];

/** The plainest names first, so that `test` is kept and `test:coverage` is seen to repeat it. */
const byRank = (names: string[]): string[] => [
  ...UMBRELLAS.filter((name) => names.includes(name)),
  ...names.filter((name) => !UMBRELLAS.includes(name)).sort((a, b) => Number(isCheckName(b)) - Number(isCheckName(a))),
];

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
  return allTools().flatMap(({ commands, configuredBy }) => {
    const [table, command] = [configuredBy?.(settingsIn(projectRoot, files.text)), Object.keys(commands)[0]];
    if (!source || !table || !command) return [];
    return offered(command, projectRoot, placeAt(source, Math.max(0, source.text.indexOf(`[${table}`))), files);
  });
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
  const runners = allTools()
    .flatMap(({ allHooks }) => allHooks ?? [])
    .map(({ file, run }) => ({ run, file: path.join(projectRoot, file) }))
    .filter(({ file }) => files.text(file) !== undefined);
  const husky = ['pre-commit', 'pre-push'].flatMap(
    (name) => files.source(path.join(projectRoot, '.husky', name)) ?? [],
  );
  return [
    ...runners.map(({ run, file }) => offered(run, projectRoot, { file, line: null }, files)),
    ...lefthook(files, configs),
    ...husky.flatMap((source) => commandsIn({ ...source, cwd: projectRoot, options: { errexit: true } }, files)),
  ];
}
