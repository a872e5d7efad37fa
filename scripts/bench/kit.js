// Projects to measure, and the means to time them side by side.
import { spawnSync } from 'node:child_process';
import { numbered, row, watched } from '../../tests/support/gates.js';
import { BIN, Sandbox } from '../../tests/support/sandbox.js';

const REPEATS = 3;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export function seconds(box, command) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync('sh', ['-c', command], {
    cwd: box.dir,
    env: box.env,
    maxBuffer: Infinity,
  });
  if (status !== 0) throw new Error(`${command} exited ${status}\n${stdout}${stderr}`);
  return (performance.now() - start) / 1000;
}

/** The user and system time of a command and of all that it starts, as the shell counts them. */
export function cpuSeconds(box, command) {
  seconds(box, `{ ${command}; } || exit; times >"$OUTSIDE/times"`);
  const [, ofChildren] = box.read('../outside/times').split('\n');
  return [...ofChildren.matchAll(/(\d+)m([\d.]+)s/g)].reduce((sum, [, minutes, rest]) => sum + 60 * minutes + +rest, 0);
}

/** The median of each, taking turns so that a slow spell of the machine hits them alike. */
export function compare(work, repeats = REPEATS, measure = seconds) {
  const rounds = Array.from({ length: repeats }, () => work.map(([box, command]) => measure(box, command)));
  return work.map((_, index) => median(rounds.map((round) => round[index])));
}

export function show(name, ours, theirs, target, more = '') {
  const ratio = ours / theirs;
  const verdict = `${ratio <= target ? 'within' : 'OVER'} ${target}`;
  console.log(
    `${name.padEnd(56)} ${ratio.toFixed(2).padStart(6)} ×  ${verdict.padEnd(12)} ${ours.toFixed(3)} s / ${theirs.toFixed(3)} s${more}`,
  );
}

export const boxes = [];

/** A repository with `files` more files of about 1 kB, 100 to a folder, under `folder`. */
export function project(content, files = 0, folder = 'src') {
  const box = new Sandbox(content, { commit: false });
  boxes.push(box);
  for (let file = 0; file < files; file++) {
    box.write({ [`${folder}/${Math.floor(file / 100)}/${file}.js`]: `// ${file}\n`.repeat(128) });
  }
  // A second passes before the refresh, so that the index is as settled as in a repository in use.
  box.sh('git -c gc.auto=0 add -A && git -c gc.auto=0 commit -qm files && git repack -adq && sleep 1 && git status');
  return box;
}

/** A gate that is one grep over the watched files. */
export const trivial = (rows, files = rows) => ({
  ...watched(numbered(files)),
  'verify.sh': '#!/bin/sh\n! grep -l BROKEN *.txt | sed "s/^/FAIL /; s/.txt$//" | grep .\n',
  table: {
    gate: { run: './verify.sh', sources: 'verify.sh' },
    rows: numbered(rows).map((name) => row(name, `${name}.txt`)),
  },
});

const PEAK = `data:text/javascript,import fs from "fs";process.on("exit",()=>fs.writeFileSync(process.env.OUTSIDE+"/peak",""+process.resourceUsage().maxRSS))`;
export const COPY = 'cp -a . "$TMPDIR/copy" && rm -rf "$TMPDIR/copy"';
export const MEASURED = `'${process.execPath}' --import '${PEAK}' '${BIN}' -j 2`;
export const peak = (box) => `, peak ${Math.round(box.read('../outside/peak') / 1024)} MB (limit 400)`;
