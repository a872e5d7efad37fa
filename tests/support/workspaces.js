// Opens workspaces in this process, for what the command adds nothing to.
import { readState } from '../../dist/lib/base/edit.js';
import { findRepository } from '../../dist/lib/git/repository.js';
import { openWorkspaces } from '../../dist/lib/workspace/open.js';
import { Scratch } from '../../dist/lib/workspace/scratch.js';
import { shell } from './spawn.js';

async function openAndClose(repoRoot, options, use) {
  const scratch = new Scratch(repoRoot);
  const notes = [];
  try {
    const workspaces = await openWorkspaces({
      ...{ projectRoot: repoRoot, repoRoot, repository: await findRepository(repoRoot) },
      ...{ kind: 'copy', jobs: 1, exclude: [], keep: [], scratch, signal: new AbortController().signal },
      emit: ({ type, text }) => type === 'note' && notes.push(text),
      ...options,
    });
    const [used] = await Promise.allSettled([(async () => use(workspaces.all[0], workspaces))()]);
    const difference = await workspaces.close();
    if (used.status === 'rejected') throw used.reason;
    return { value: used.value, notes, ...difference };
  } finally {
    scratch.close();
  }
}

/** Gives `use` the first workspace and all of them. Returns its `value`, the `notes`, and the `changes` and `error` at the close. */
export const inWorkspace = (box, { env, repoRoot = box.dir, ...options }, use) =>
  box.inProcess(() => (Object.assign(process.env, env), openAndClose(repoRoot, options, use)));

/** Runs a shell command in a workspace, and gives both streams. */
export const sh = ({ repoRoot, env }, command) => shell(command, { cwd: repoRoot, env });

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
