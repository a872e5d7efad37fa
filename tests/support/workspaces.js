// Opens workspaces in this process, for what the command adds nothing to.
import { execaSync } from 'execa';
import { readState } from '../../dist/lib/base/edit.js';
import { findRepository } from '../../dist/lib/git/repository.js';
import { openWorkspaces } from '../../dist/lib/workspace/open.js';
import { Scratch } from '../../dist/lib/workspace/scratch.js';

/** Gives `use` the first workspace, and closes all afterwards. Meanwhile this process has the sandbox's environment. */
export async function inWorkspace(box, { env, repoRoot = box.dir, ...options }, use) {
  const outer = process.env;
  process.env = { ...box.env, ...env };
  // os.tmpdir() and os.homedir() read the real environment.
  const real = { TMPDIR: outer.TMPDIR, HOME: outer.HOME };
  Object.assign(outer, { TMPDIR: process.env.TMPDIR, HOME: process.env.HOME });
  const scratch = new Scratch(repoRoot);
  const notes = [];
  try {
    const workspaces = await openWorkspaces({
      projectRoot: repoRoot,
      repoRoot,
      repository: await findRepository(repoRoot),
      kind: 'copy',
      jobs: 1,
      exclude: [],
      keep: [],
      scratch,
      signal: new AbortController().signal,
      emit: ({ type, text }) => type === 'note' && notes.push(text),
      ...options,
    });
    let value;
    try {
      value = await use(workspaces.all[0], workspaces);
    } catch (error) {
      await workspaces.close();
      throw error;
    }
    return { value, notes, ...(await workspaces.close()) };
  } finally {
    scratch.close();
    process.env = outer;
    for (const [name, value] of Object.entries(real)) {
      if (value === undefined) delete outer[name];
      else outer[name] = value;
    }
  }
}

/** Runs a shell command in a workspace, and gives both streams. */
export const sh = ({ repoRoot, env }, command) =>
  execaSync('sh', ['-c', command], { cwd: repoRoot, env, extendEnv: false, all: true }).all;

/** The edit that appends to a file, or creates it. */
export function appending({ repoRoot }, file, text = 'BROKEN\n') {
  const before = readState(`${repoRoot}/${file}`);
  const content = Buffer.concat([before?.content ?? Buffer.alloc(0), Buffer.from(text)]);
  return { path: file, before, after: { kind: 'file', mode: 0o644, ...before, content } };
}

/** One trial: `gate` is a shell command or a function, and `files` get BROKEN appended. */
export async function trial(workspace, gate, { files = [], git = 'commit', ...state } = {}) {
  const edits = files.map((file) => appending(workspace, file));
  try {
    await workspace.apply({ edits, git, outputs: [], ...state });
    return typeof gate === 'string' ? sh(workspace, gate) : await gate();
  } finally {
    await workspace.restore();
  }
}
