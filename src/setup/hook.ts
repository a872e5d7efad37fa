import fs from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { ancestors, isInside, lstat, readText } from '../base/paths.js';
import { indent, shellWord } from '../base/words.js';
import { tryGit } from '../git/git.js';
import type { Project } from '../project/project.js';
import { namesIn } from '../workspace/files.js';
import { PRE_COMMIT_CONFIG } from './detect.js';

/** How a hook, which runs at the top of the repository, starts gate-mutate. `script` is the one that runs now. */
function hookCommand({ projectRoot, repoRoot }: Project, script: string): string {
  const binIn = (folder: string) => path.join(folder, 'gate-mutate');
  const local = [...ancestors(projectRoot)]
    .map((folder) => binIn(`${folder}/node_modules/.bin`))
    .find((bin) => isInside(repoRoot, bin) && fs.existsSync(bin));
  // npx puts its own cache on the PATH, which a hook will not have.
  const global = process.env.PATH?.split(':').some(
    (folder) => !folder.includes('node_modules') && fs.existsSync(binIn(folder)),
  );
  const program = local ? [path.relative(repoRoot, local)] : global ? ['gate-mutate'] : [process.execPath, script];
  return [...program, ...(projectRoot === repoRoot ? [] : ['-C', path.relative(repoRoot, projectRoot)]), '--staged']
    .map(shellWord)
    .join(' ');
}

/** A new worktree or clone has the hook before it has the package. */
function exitIfNotInstalled(command: string): string {
  const bin = /^\S*node_modules\/\.bin\/gate-mutate/.exec(command)?.[0];
  const advice = 'gate-mutate is not installed here: install the dependencies, or commit with --no-verify.';
  return bin ? `[ -x ${bin} ] || { echo '${advice}' >&2; exit 1; }\n` : '';
}

const preCommitLines = (entry: string): object => [
  {
    repo: 'local',
    hooks: [
      { id: 'gate-mutate', name: 'gate-mutate', entry, language: 'system', pass_filenames: false, always_run: true },
    ],
  },
];

const lefthookLines = (run: string): object => ({ 'pre-commit': { commands: { 'gate-mutate': { run } } } });

const block = (value: object): string => indent(stringify(value, { lineWidth: 0 }).trimEnd());

/** Installs the pre-commit hook where that overwrites nothing, or else says what to add. Gives what to tell the user. */
export async function installHook(project: Project, script: string): Promise<string> {
  const [repository, repoRoot] = [project.repository!, project.repoRoot];

  const command = hookCommand(project, script);
  const already = (file: string) =>
    /^[^#\n]*gate-mutate/m.test(readText(path.resolve(repoRoot, file)) ?? '')
      ? `${file} already runs gate-mutate.`
      : undefined;

  const lefthook = namesIn(repoRoot).find((name) => /^\.?lefthook\.ya?ml$/.test(name));
  if (lefthook) {
    return (
      already(lefthook) ?? `Add this to ${lefthook}, then run lefthook install:\n\n${block(lefthookLines(command))}`
    );
  }
  if (lstat(path.join(repoRoot, PRE_COMMIT_CONFIG))) {
    return (
      already(PRE_COMMIT_CONFIG) ??
      `Add this under "repos" in ${PRE_COMMIT_CONFIG}, then run pre-commit install:\n\n${block(preCommitLines(command))}`
    );
  }

  const configured = await tryGit(repository, ['config', '--type=path', '--get-all', 'core.hooksPath']);
  // The last value is the one that our own git calls are given.
  const hooksPath = configured?.split('\n').at(-2);
  const husky =
    hooksPath === undefined ? fs.existsSync(path.join(repoRoot, '.husky')) : /(^|\/)\.husky(\/_)?\/?$/.test(hooksPath);
  const folder = husky
    ? path.resolve(repoRoot, hooksPath ?? '.husky').replace(/\/_$/, '')
    : path.resolve(repoRoot, hooksPath ?? `${repository.commonDir}/hooks`);
  const hook = path.join(folder, 'pre-commit');
  const name = isInside(repoRoot, hook) ? path.relative(repoRoot, hook) : hook;
  const toAdd = `Add this line to it:\n\n  ${command} || exit`;
  if (already(name)) return already(name)!;
  if (!isInside(repoRoot, hook) && !isInside(repository.commonDir, hook)) {
    return `${name} is shared with other repositories, so it was left alone. ${toAdd}`;
  }
  if (lstat(hook) && !husky) return `${name} exists, and was left alone. ${toAdd}`;
  fs.mkdirSync(folder, { recursive: true });
  if (husky) fs.appendFileSync(hook, `${/[^\n]$/.test(readText(hook) ?? '') ? '\n' : ''}${command}\n`, { mode: 0o755 });
  else {
    fs.writeFileSync(hook, `#!/bin/sh\n${exitIfNotInstalled(command)}exec ${command}\n`, { flag: 'wx', mode: 0o755 });
  }
  return `${name} now runs: ${command}`;
}
