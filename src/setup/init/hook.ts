import fs from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { toText } from '../../base/bytes.js';
import { readState } from '../../base/edit.js';
import { ancestors, isInside, lstat, readText, resolveLinks } from '../../base/paths.js';
import { indent, shellWord } from '../../base/words.js';
import { PRE_COMMIT_CONFIG } from '../../tools/general/pre-commit/hooks.js';
import { tryGit } from '../../git/git.js';
import type { Project } from '../../project/project.js';
import { lineFor, runsUs, withLine } from './hook-script.js';
import { replaceFile } from '../table-file.js';

const LEFTHOOK_CONFIGS = ['', '-local'].flatMap((local) =>
  ['lefthook', '.lefthook', '.config/lefthook'].flatMap((name) =>
    ['yml', 'yaml', 'toml', 'json', 'jsonc'].map((extension) => `${name}${local}.${extension}`),
  ),
);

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
  const root = projectRoot === repoRoot ? [] : ['-C', path.relative(repoRoot, projectRoot)];
  return [...program, ...root, '--staged', '--allow-edits'].map(shellWord).join(' ');
}

/** A new worktree or clone has the hook before it has the package. */
function exitIfNotInstalled(command: string): string {
  const bin = /^\S*node_modules\/\.bin\/gate-mutate/.exec(command)?.[0];
  const advice = 'gate-mutate is not installed here: install the dependencies, or commit with --no-verify.';
  return bin ? `[ -x ${bin} ] || { echo '${advice}' >&2; exit 1; }\n` : '';
}

const asYaml = (value: object): string => stringify(value, { lineWidth: 0 }).trimEnd();

function lefthookLines(config: string, run: string): string {
  const lines = { 'pre-commit': { commands: { 'gate-mutate': { run } } } };
  if (config.endsWith('.toml')) return `[pre-commit.commands.gate-mutate]\nrun = ${JSON.stringify(run)}`;
  return /\.jsonc?$/.test(config) ? JSON.stringify(lines, null, 2) : asYaml(lines);
}

function preCommitLines(entry: string): string {
  const hook = { id: 'gate-mutate', name: 'gate-mutate', entry, language: 'system' };
  return asYaml([{ repo: 'local', hooks: [{ ...hook, pass_filenames: false, always_run: true }] }]);
}

/** Lefthook and pre-commit write the hook themselves, from their configuration. Gives what to tell the user, if one is in use. */
function adviceForManager(repoRoot: string, command: string, hook: string): string | undefined {
  const present = (file: string) => lstat(path.join(repoRoot, file)) !== undefined;
  const lefthook = LEFTHOOK_CONFIGS.filter(present);
  const configs = lefthook.length > 0 ? lefthook : [PRE_COMMIT_CONFIG].filter(present);
  const [config] = configs;
  if (config === undefined) return undefined;
  const install = `${lefthook.length > 0 ? 'lefthook' : 'pre-commit'} install`;
  const done = configs.find((file) =>
    /^[^#\n]*gate-mutate[^]*--staged/m.test(readText(path.join(repoRoot, file)) ?? ''),
  );
  if (done) return `${done} already runs gate-mutate.${lstat(hook) ? '' : ` To switch the hook on, run: ${install}`}`;
  if (lefthook.length === 0) {
    return `Add this under "repos" in ${config}, then run ${install}:\n\n${indent(preCommitLines(command))}`;
  }
  return `Merge this into ${config}, then run ${install}:\n\n${indent(lefthookLines(config, command))}`;
}

const isExecutable = (file: string): boolean => fs.existsSync(file) && (fs.statSync(file).mode & 0o100) !== 0;

/** Installs the pre-commit hook where that overwrites nothing, or else says what to add. Gives what to tell the user. */
export async function installHook(project: Project, script: string): Promise<string> {
  const [repository, repoRoot] = [project.repository!, project.repoRoot];
  const command = hookCommand(project, script);
  const configured = await tryGit(repository, ['config', '--type=path', '--get-all', 'core.hooksPath']);
  // The last value is the one that our own git calls are given.
  const hooksPath = configured?.split('\n').at(-2);
  const started = path.resolve(repoRoot, hooksPath ?? `${repository.commonDir}/hooks`, 'pre-commit');
  const advice = adviceForManager(repoRoot, command, started);
  if (advice) return advice;

  const husky =
    hooksPath === undefined ? fs.existsSync(path.join(repoRoot, '.husky')) : /(^|\/)\.husky(\/_)?\/?$/.test(hooksPath);
  const hook = husky ? `${path.resolve(repoRoot, hooksPath ?? '.husky').replace(/\/_$/, '')}/pre-commit` : started;
  const name = isInside(repoRoot, hook) ? path.relative(repoRoot, hook) : hook;
  const real = resolveLinks(hook);
  const state = readState(real);
  const text = state ? toText(state.content) : '';
  const whyOff = () => {
    if (husky && hooksPath === undefined) return '\nGit does not run it yet. To switch husky on, run: npx husky';
    if (isExecutable(started)) return '';
    return `\nGit does not run it yet. Run: ${started === hook ? `chmod +x ${shellWord(name)}` : 'npx husky'}`;
  };
  if (runsUs(text)) return `${name} already runs gate-mutate.${whyOff()}`;

  // Husky runs its scripts with `sh -e`. Before version 9 a script had to ask for that.
  const line = lineFor(text, command, husky && (hook !== started || text.includes('husky.sh')));
  const where = line?.at === text.length ? 'at its end' : 'before its first command';
  const toAdd = line
    ? `Add this line ${where}:\n\n  ${line.text}`
    : `Have it run this, and fail if that fails:\n\n  ${command}`;
  if (!isInside(repoRoot, real) && !isInside(repository.commonDir, real)) {
    return `${name} is shared with other repositories, so it was left alone. ${toAdd}`;
  }
  if (!line || (lstat(hook) && !husky)) return `${name} exists, and was left alone. ${toAdd}${whyOff()}`;
  const fresh = husky ? `${command}\n` : `#!/bin/sh\n${exitIfNotInstalled(command)}exec ${command}\n`;
  if (!replaceFile(real, state, state ? withLine(text, line) : fresh, 0o755)) {
    return `${name} has just been edited, and was left alone. ${toAdd}`;
  }
  return `${name} now runs: ${command}${whyOff()}`;
}
