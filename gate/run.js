// This project's gate. It prints "ok NAME" or "FAIL NAME" for each check, or for those named as arguments.
import { fileURLToPath } from 'node:url';
import { demo } from './checks/demo.js';
import { docs } from './checks/docs.js';
import { imports } from './checks/imports.js';
import { packageContents } from './checks/package.js';
import { toolNames } from './checks/tool-names.js';
import { tool } from './checks/tool.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const cached = (name) => ['--cache', '--cache-strategy=content', `--cache-location=node_modules/.cache/gate/${name}`];
const built = tool('node', 'scripts/build.js');
const afterBuild = (check) => async () => ((await built()).length > 0 ? ['the build failed'] : check());

/** Each gives a list of problems. */
const CHECKS = {
  build: built,
  format: tool('prettier', '--check', ...cached('prettier'), '.'),
  lint: tool('eslint', '--max-warnings=0', ...cached('eslint'), '.'),
  types: tool('tsc', '--noEmit', '--incremental', '--tsBuildInfoFile', 'node_modules/.cache/gate/tsc'),
  imports,
  names: toolNames,
  docs: afterBuild(docs),
  demo: afterBuild(demo),
  package: afterBuild(packageContents),
  table: afterBuild(tool('node', 'dist/bin/gate-mutate.cjs', 'check')),
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CHECKS);
const outcomes = names.map(async (name) => CHECKS[name]?.() ?? [`the checks are ${Object.keys(CHECKS).join(', ')}`]);
for (const [index, outcome] of outcomes.map((one) => one.catch((error) => [error.stack])).entries()) {
  const problems = await outcome;
  console.log(`${problems.length > 0 ? 'FAIL' : 'ok  '}  ${names[index]}`);
  for (const problem of problems) console.log(problem);
  if (problems.length > 0) process.exitCode = 1;
}
