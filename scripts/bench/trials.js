import { gateScript, intact, numbered, row, watched } from '../../tests/support/gates.js';
import { CLI } from '../../tests/support/sandbox.js';
import { compare, MEASURED, peak, project, show, trivial } from './kit.js';

export function cpu() {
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
}

export function rows() {
  const [small, large] = [100, 1000].map((rows) => project(trivial(rows, 1000)));
  const [few, many] = compare([small, large].map((box) => [box, MEASURED]));
  show('1,000 rows / 100 rows', many, few, 12, peak(large));
}

export function gates() {
  const names = numbered(3);
  const burn = 'i=0; while [ $i -lt 700000 ]; do i=$((i + 1)); done';
  const scripts = names.map((name) => [`${name}.sh`, gateScript({ [name]: intact(`${name}.txt`) }, { first: burn })]);
  const table = {
    gates: Object.fromEntries(names.map((name) => [name, `./${name}.sh`])),
    rows: names.map((name) => row(name, `${name}.txt`, { gate: name })),
  };
  const box = project({ ...watched(names), ...Object.fromEntries(scripts), table });
  const [one, ours, twoJobs] = compare(
    ['./n0.sh', CLI, `${CLI} -j 2`].map((command) => [box, command]),
    5,
  );
  show('3 gates with a row each / one gate run', ours, one, 6.5);
  show('the same with -j 2', twoJobs, one, 6.5);
}

/** As a real gate of 43 rows is: one check fails on almost any edit, five rows rewrite one script, and some checks have two rows. */
export function pool() {
  const names = numbered(36);
  const [onScript, twice] = [names.slice(0, 5), names.slice(5, 11)];
  const checks = {
    ...Object.fromEntries(names.map((name) => [name, intact(`${name}.txt`)])),
    ...Object.fromEntries(onScript.map((name) => [name, `! grep -qx 'echo ${name}' install.sh`])),
    ...Object.fromEntries(twice.map((name) => [name, intact(`${name}.txt ${name}.more`)])),
    unchanged: 'cat *.txt *.more install.sh | cksum | cmp -s - sum',
  };
  const rows = [
    ...onScript.map((name) => row(name, 'install.sh', { mutation: { write: `echo ${name}\n` } })),
    ...names.slice(5).map((name) => row(name, `${name}.txt`)),
    ...twice.map((name) => row(name, `${name}.more`)),
    row('unchanged', 'n0.txt'),
  ];
  const box = project({
    ...watched(names, { rows }),
    ...Object.fromEntries(twice.map((name) => [`${name}.more`, '\n'])),
    'install.sh': 'echo installing\n',
    'verify.sh': gateScript(checks, { first: 'i=0; while [ $i -lt 1000000 ]; do i=$((i + 1)); done' }),
  });
  box.sh('cat *.txt *.more install.sh | cksum >sum');
  box.commit();
  const [one, fast] = compare(
    [
      [box, './verify.sh'],
      [box, `${CLI} -j 2 --fast`],
    ],
    5,
  );
  show('43 entangled rows, --fast / a gate run for each', fast, 43 * one, 0.22, `, ${box.trials / 5 - 1} runs`);
}
