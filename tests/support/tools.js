import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { PATH, PROJECT } from './sandbox.js';

export const TOOL_MODULES = `${PROJECT}/.ci/tools/node_modules`;

/** Test options that announce a skip unless a shell command succeeds. Under `.ci/run` a skip is a failure. */
export function needs(what, probe = `command -v ${what}`) {
  if (spawnSync('sh', ['-c', probe], { env: { PATH }, stdio: 'ignore' }).status === 0) return {};
  if (process.env.NO_SKIPS) throw new Error(`${what} is needed, and no skip is allowed`);
  return { skip: `needs ${what}` };
}

/** The code block in a language that follows a heading in the manual, so that what is shown is what is tested. */
export function fromDocs(page, heading, language = 'yaml') {
  const section = fs.readFileSync(`${PROJECT}/${page}`, 'utf8').split(`# ${heading}\n`)[1];
  return section.split(`\`\`\`${language}\n`)[1].split('```')[0];
}

/** Runs a shell command on a real terminal, and gives what appeared there. */
export const onTerminal = (command) =>
  process.platform === 'darwin' ? `script -q /dev/null sh -c "${command}"` : `script -qec "${command}" /dev/null`;
