// Small shell gates and their rows.
export const intact = (files) => `! grep -q BROKEN ${files}`;

export const row = (label, files, rest) => ({ label, files, mutation: { append: 'BROKEN\n' }, ...rest });

/** `checks` maps a label to the shell condition under which it passes. */
export function gateScript(checks, { first = '', last = '' } = {}) {
  const body = Object.entries(checks).map(
    ([label, condition]) => `if ${condition}; then echo 'ok ${label}'; else echo 'FAIL ${label}'; failed=1; fi`,
  );
  return `#!/bin/sh\nprintf . >>"$OUTSIDE/trials"\nfailed=0\n${first}\n${body.join('\n')}\n${last}\nexit $failed\n`;
}

/** A project in which each name is a check, a file that it watches, and a row. */
export function watched(names, { gate, checks, rows, table, ...script } = {}) {
  return {
    ...Object.fromEntries(names.map((name) => [`${name}.txt`, `${name}\n`])),
    'verify.sh': gateScript(
      { ...Object.fromEntries(names.map((name) => [name, intact(`${name}.txt`)])), ...checks },
      script,
    ),
    table: {
      gate: { run: './verify.sh', ...gate },
      rows: rows ?? names.map((name) => row(name, `${name}.txt`)),
      ...table,
    },
  };
}

export const numbered = (count) => Array.from({ length: count }, (_, index) => `n${index}`);

/** A project whose gate prints `green` until a.txt is broken, and then prints `red` and exits with `exitCode`. */
export function printing({ green = '', red, exitCode = 1, gate, rows }) {
  return {
    'a.txt': 'a\n',
    'green.out': green,
    'red.out': red,
    'verify.sh': `#!/bin/sh\nif ${intact('a.txt')}; then cat green.out; else cat red.out; exit ${exitCode}; fi\n`,
    table: {
      gate: { run: './verify.sh', checks: false, ...gate },
      rows: rows.map((one) => (typeof one === 'string' ? row(one, 'a.txt') : one)),
    },
  };
}
