// Asks a real tool about a throwaway project, as an audit does.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describeGate } from '../../dist/lib/discover/discover.js';
import { toolFor } from '../../dist/lib/tools/index.js';
import { folderWith } from './folder.js';
import { TOOL_ENV } from './real-tools.js';
import { PATH, PROJECT } from './sandbox.js';
import { TOOL_MODULES } from './tools.js';

/** The questions about the first known tool in `command`. Where a question takes files, it takes all by default. */
export async function asked(t, command, files, { modules = `${PROJECT}/node_modules` } = {}) {
  const location = folderWith(t, files);
  const root = location.projectRoot;
  const outside = folderWith(t, {}).projectRoot;
  if (modules) fs.symlinkSync(modules, `${root}/node_modules`);
  const [call] = (await describeGate(location, { name: 'gate', run: command })).stages[0].calls;
  const cwd = path.resolve(root, call.cwd);
  const env = { ...TOOL_ENV, HOME: outside, PATH: `${PATH}:${TOOL_MODULES}/.bin` };
  const spawn = (run, more = {}) => {
    const [program, ...args] = typeof run === 'string' ? ['sh', '-c', run] : run;
    const options = { cwd, env: { ...env, ...more.env }, input: more.input, encoding: 'utf8' };
    const { status, stdout, stderr } = spawnSync(program, args, options);
    return { ok: status === 0, stdout, said: stdout + stderr };
  };
  let made = 0;
  const asking = {
    ...call,
    cwd,
    root,
    run: async (...given) => spawn(...given),
    newFile: (end) => `${outside}/${made++}${end}`,
  };
  const questions = await toolFor(call.tool).ask();
  return {
    root,
    spawn,
    example: questions.example,
    tests: async () => {
      const { ok, tests } = await questions.tests(asking);
      return { ok, tests: tests.map(({ file, name, outcome }) => `${file}: ${name}: ${outcome}`).sort() };
    },
    /** File → hint. */
    whyMissed: async (some, rule) =>
      Object.fromEntries([...(await questions.whyMissed(asking, some, rule))].map(([file, { hint }]) => [file, hint])),
    async rules(some = []) {
      const answer = await questions.rules(asking, some);
      return { ...answer, of: (file) => answer.sets.find((set) => set.files.includes(file))?.rules };
    },
  };
}
