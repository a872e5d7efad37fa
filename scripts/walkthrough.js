// Plays a page of the manual on a temporary copy of examples/shell.
//
// A `console` block holds commands, each after "$ ", with what they print. A line that is only "…" stands for lines left out.
// A `diff FILE` block is an edit that the reader makes by hand.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const PROJECT = fileURLToPath(new URL('..', import.meta.url));
export const EXAMPLE = 'examples/shell';

/** The page's steps, in order: `{ command, shown }` or `{ file, diff }`. */
function stepsOf(page) {
  const text = fs.readFileSync(path.join(PROJECT, page), 'utf8');
  return Array.from(text.matchAll(/^```(?:console|diff (\S+))\n([^]*?)^```/gm)).flatMap(([, file, block]) => {
    if (file) return { file, diff: block.trimEnd() };
    const [, ...commands] = block.split(/^\$ /m).map((part) => part.trimEnd().split('\n'));
    return commands.map(([command, ...lines]) => ({ command, shown: lines.join('\n') }));
  });
}

function edit(file, diff) {
  const without = (sign) => diff.split('\n').flatMap((line) => (line.startsWith(sign) ? [] : line.slice(1)));
  const [before, after] = ['+', '-'].map((sign) => without(sign).join('\n'));
  const text = fs.readFileSync(file, 'utf8');
  if (!text.includes(before)) throw new Error(`${path.basename(file)} does not hold: ${before}`);
  fs.writeFileSync(
    file,
    text.replace(before, () => after),
  );
}

/** Nothing of the caller's CI, git or colour settings may show in the output. The marks let an outer trial end these processes. */
const environment = (home) => ({
  PATH: process.env.PATH,
  GATE_MUTATE_MARKS: process.env.GATE_MUTATE_MARKS,
  HOME: home,
  TMPDIR: home,
  GIT_CONFIG_NOSYSTEM: '1',
});

// npx would start the same file, a good deal more slowly.
const NPX = 'npx() { program=$1; shift; "node_modules/.bin/$program" "$@"; }';
const SET_UP = `
  git config --global user.name Reader && git config --global user.email reader@example.com &&
  echo node_modules >.gitignore && git init -q && git add . && git commit -qm Start`;

/** Yields each step once it is done. A command's step gains `printed`, without the progress lines that a terminal would erase. */
export async function* walkThrough(page) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'walkthrough-')));
  const cwd = path.join(home, 'shop');
  const options = { cwd, env: environment(home), extendEnv: false, stdin: 'ignore' };
  try {
    fs.cpSync(path.join(PROJECT, EXAMPLE), cwd, { recursive: true });
    fs.mkdirSync(path.join(cwd, 'node_modules/.bin'), { recursive: true });
    fs.symlinkSync(path.join(PROJECT, 'dist/bin/gate-mutate.cjs'), path.join(cwd, 'node_modules/.bin/gate-mutate'));
    await execa('sh', ['-c', SET_UP], options);
    let status = 0;
    for (const step of stepsOf(page)) {
      if (step.file) {
        edit(path.join(cwd, step.file), step.diff);
        yield step;
        continue;
      }
      // `echo $?` must see the status of the command before it.
      const script = `exec 2>&1; ${NPX}; (exit ${status}); ${step.command}`;
      const { stdout, exitCode } = await execa('sh', ['-c', script], { ...options, reject: false });
      status = exitCode ?? 1;
      yield { ...step, printed: stdout.replace(/^.*…\n/gm, '').trim() };
    }
  } finally {
    fs.rmSync(home, { recursive: true, force: true });
  }
}

const steady = (text) => text.replace(/\b\d[\d.]* m?s\b/g, 'TIME').replace(/\S*\/gate-mutate-logs-\w+/g, 'LOGS');
const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Whether a command printed what the page shows, times and temporary paths aside. */
export function isAsShown({ shown, printed }) {
  const lines = steady(shown).split('\n');
  const pattern = lines.map((line) => (line === '…' ? '(?:.*\n)+' : `${literal(line)}\n`)).join('');
  return new RegExp(`^${pattern}$`).test(`${steady(printed)}\n`);
}
