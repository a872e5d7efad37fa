// Prints each speed target as a ratio to a baseline that is measured in the same run.
// Usage: npm run bench [-- cpu staged copy files rows]
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { gateScript, intact, numbered, row, watched } from '../tests/support/gates.js';
import { BIN, CLI, Sandbox } from '../tests/support/sandbox.js';

const REPEATS = 3;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function seconds(box, command) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync('sh', ['-c', command], {
    cwd: box.dir,
    env: box.env,
    maxBuffer: Infinity,
  });
  if (status !== 0) throw new Error(`${command} exited ${status}\n${stdout}${stderr}`);
  return (performance.now() - start) / 1000;
}

/** The median of each, taking turns so that a slow spell of the machine hits them alike. */
function compare(work, repeats = REPEATS) {
  const rounds = Array.from({ length: repeats }, () => work.map(([box, command]) => seconds(box, command)));
  return work.map((_, index) => median(rounds.map((round) => round[index])));
}

function show(name, ours, theirs, target, more = '') {
  const ratio = ours / theirs;
  const verdict = `${ratio <= target ? 'within' : 'OVER'} ${target}`;
  console.log(
    `${name.padEnd(42)} ${ratio.toFixed(2).padStart(6)} ×  ${verdict.padEnd(12)} ${ours.toFixed(3)} s / ${theirs.toFixed(3)} s${more}`,
  );
}

const boxes = [];

/** A repository with `files` more files of about 1 kB, 100 to a folder. */
function project(content, files = 0) {
  const box = new Sandbox(content, { commit: false });
  boxes.push(box);
  for (let file = 0; file < files; file++) {
    box.write({ [`src/${Math.floor(file / 100)}/${file}.js`]: `// ${file}\n`.repeat(128) });
  }
  // A second passes before the refresh, so that the index is as settled as in a repository in use.
  box.sh('git -c gc.auto=0 add -A && git -c gc.auto=0 commit -qm files && git repack -adq && sleep 1 && git status');
  return box;
}

/** A gate that is one grep over the watched files. */
const trivial = (rows, files = rows) => ({
  ...watched(numbered(files)),
  'verify.sh': '#!/bin/sh\n! grep -l BROKEN *.txt | sed "s/^/FAIL /; s/.txt$//" | grep .\n',
  table: {
    gate: { run: './verify.sh', sources: 'verify.sh' },
    rows: numbered(rows).map((name) => row(name, `${name}.txt`)),
  },
});

const PEAK = `data:text/javascript,import fs from "fs";process.on("exit",()=>fs.writeFileSync(process.env.OUTSIDE+"/peak",""+process.resourceUsage().maxRSS))`;
const COPY = 'cp -a . "$TMPDIR/copy" && rm -rf "$TMPDIR/copy"';
const MEASURED = `'${process.execPath}' --import '${PEAK}' '${BIN}' -j 2`;
const peak = (box) => `, peak ${Math.round(box.read('../outside/peak') / 1024)} MB (limit 400)`;

const BENCHES = {
  cpu() {
    const names = numbered(30);
    const burn = (turns) => `i=0; while [ $i -lt ${turns} ]; do i=$((i + 1)); done`;
    const box = project(watched(names));
    const [calibration] = compare([[box, burn(200_000)]], 7);
    const [checks] = compare([[box, './verify.sh']]);
    const first = burn(Math.round((200_000 * (0.3 - checks)) / calibration));
    box.write({
      'verify.sh': gateScript(Object.fromEntries(names.map((name) => [name, intact(`${name}.txt`)])), { first }),
    });
    box.commit();
    const loop = `./verify.sh || exit; for n in ${names.join(' ')}; do
      cp $n.txt "$OUTSIDE/saved"; echo BROKEN >>$n.txt; ./verify.sh >"$OUTSIDE/log" && exit 1
      grep -qx "FAIL $n" "$OUTSIDE/log" || exit; cp "$OUTSIDE/saved" $n.txt; done; git diff --quiet`;
    const [serial, full, fast] = compare([loop, `${CLI} -j 2`, `${CLI} -j 2 --fast`].map((command) => [box, command]));
    show('30 rows / serial shell loop', full, serial, 0.65);
    show('30 rows, --fast / serial shell loop', fast, serial, 0.3);
  },

  staged() {
    const { table, ...files } = trivial(30);
    const yaml = `gate: ${JSON.stringify(table.gate)}\nrows:\n${table.rows.map((one) => `  - ${JSON.stringify(one)}\n`).join('')}`;
    const box = project({ ...files, 'mutations/gate.yaml': yaml }, 10_000);
    box.sh('echo more >>src/0/0.js && git add -A');
    const [ours, node] = compare(
      [`${CLI} --staged`, `'${process.execPath}' -e 0`].map((command) => [box, command]),
      11,
    );
    show('--staged, nothing selected / node -e 0', ours, node, 5);
  },

  copy() {
    const box = project(trivial(42), 10_000);
    const commands = [`${CLI} -j 2 run n0 n1`, COPY, `${CLI} -j 2`];
    const [two, copy, all] = compare(
      commands.map((command) => [box, command]),
      5,
    );
    const [status] = compare([[box, 'git status']], 11);
    show('2 rows, 10,000 files / cp -a and rm -rf', two, copy, 4);
    show('each further row / git status', (all - two) / 40, status, 6);
  },

  files() {
    const [small, large] = [10_000, 100_000].map((files) => project(trivial(2), files));
    const work = [MEASURED, COPY].flatMap((command) => [small, large].map((box) => [box, command]));
    const [few, many, fewCopied, manyCopied] = compare(work);
    const disk = `; cp -a and rm -rf grow ${(manyCopied / fewCopied).toFixed(1)} ×`;
    show('100,000 files / 10,000 files', many, few, 12, peak(large) + disk);
  },

  rows() {
    const [small, large] = [100, 1000].map((rows) => project(trivial(rows, 1000)));
    const [few, many] = compare([small, large].map((box) => [box, MEASURED]));
    show('1,000 rows / 100 rows', many, few, 12, peak(large));
  },
};

console.log(`Node ${process.version}, ${os.availableParallelism()} cores (${os.cpus()[0]?.model}), ${os.type()}`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHES)) {
  try {
    BENCHES[name]();
  } finally {
    for (const box of boxes.splice(0)) fs.rmSync(box.base, { recursive: true });
  }
}
