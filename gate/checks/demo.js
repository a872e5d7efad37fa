import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { diffLines } from 'diff';
import glob from 'fast-glob';
import { EXAMPLE, isAsShown, walkThrough } from '../../scripts/walkthrough.js';

const PAGES = ['README.md', 'docs/guide.md'];
const INPUTS = ['dist/bin/*', `${EXAMPLE}/**`, 'scripts/walkthrough.js', 'gate/checks/demo.js', 'package-lock.json'];
const PASSED = 'node_modules/.cache/gate/demo';

const difference = ({ shown, printed }) =>
  diffLines(`${shown}\n`, `${printed}\n`)
    .filter(({ added, removed }) => added || removed)
    .map(({ added, value }) => value.trimEnd().replace(/^/gm, added ? '  printed: ' : '  shown:   '));

/** Stops at the first difference, since later steps build on it. */
async function problemsOf(page) {
  let commands = 0;
  for await (const step of walkThrough(page)) {
    if (step.file) continue;
    if (!isAsShown(step)) return [`${page} does not show what this prints: ${step.command}`, ...difference(step)];
    commands++;
  }
  return commands > 0 ? [] : [`${page} has no command to run`];
}

/** A page that passed is not played again until it, the example or the built command changes. */
async function cachedProblemsOf(page) {
  const hash = createHash('sha256').update(process.version);
  for (const file of glob.sync([page, ...INPUTS], { dot: true }).sort()) {
    hash.update(`${file} ${fs.statSync(file).mode}\0`).update(fs.readFileSync(file));
  }
  const stamp = path.join(PASSED, hash.digest('hex'));
  if (fs.existsSync(stamp)) return [];
  const problems = await problemsOf(page);
  if (problems.length === 0) fs.mkdirSync(stamp, { recursive: true });
  return problems;
}

/** The commands of the README and the guide print what those pages show. */
export const demo = async () => (await Promise.all(PAGES.map(cachedProblemsOf))).flat();
