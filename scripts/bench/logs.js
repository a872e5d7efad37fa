// Logs of the kinds that gates print. No two lines are alike, so that nothing is gained by remembering a line.
const WORDS =
  'parser returns value for an empty list when user account is created with default options and handles nested request headers'.split(
    ' ',
  );

let seed = 1;
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
const word = () => WORDS[random(WORDS.length)];
const words = (count) => Array.from({ length: count }, word).join(' ');
const file = (ending) => `src/${word()}/${word()}-${random(500)}.${ending}`;
const some = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1)).join('\n');
const time = () => `2026-01-05T10:${10 + random(50)}:${10 + random(50)}.${100 + random(900)}Z`;
const frame = () => `    at ${word()} (/home/me/app/${file('js')}:${random(300)}:${random(80)})`;

/** Each gives a few dozen lines. */
export const LOGS = {
  build: () =>
    [
      some(10, () => `   Compiling ${word()}-${word()} v0.${random(30)}.${random(9)}`),
      some(10, () => `dist/assets/${word()}-${random(1e6)}.js    ${random(400)}.12 kB │ gzip: ${random(90)}.40 kB`),
      some(10, () => `gcc -O2 -Wall -Iinclude -c ${file('c')} -o build/${word()}.o`),
    ].join('\n'),
  server: () =>
    [
      some(15, () => `${time()} INFO  GET /api/${word()}/${random(1e5)} 200 ${random(90)}ms ${words(3)}`),
      some(10, () => `{"level":30,"time":${1767600000000 + random(1e6)},"pid":${random(9999)},"msg":"${words(6)}"}`),
      `Error: ${words(5)}\n${some(8, frame)}`,
    ].join('\n'),
  tests: () =>
    [
      `PASS ${file('test.js')}\n  ${words(2)}\n${some(12, () => `    ✓ ${words(7)} (${random(90)} ms)`)}\n`,
      some(10, () => `tests/test_${word()}.py::test_${words(5).replaceAll(' ', '_')} PASSED   [ ${random(99)}%]`),
      some(4, (n) => `ok ${n} - ${words(7)}\n  ---\n  duration_ms: ${random(90)}.${random(1e6)}\n  ...`),
    ].join('\n'),
  warnings: () =>
    [
      `/home/me/app/${file('js')}\n${some(8, () => `  ${random(300)}:${random(80)}  warning  ${words(7)}  no-${word()}`)}\n`,
      some(
        4,
        () =>
          `${file('c')}:${random(300)}:5: warning: ${words(6)} [-W${word()}]\n   12 |   ${words(5)}\n      |   ^~~~`,
      ),
    ].join('\n'),
  tasks: () => some(30, () => `\x1b[36m@app/${word()}:build:\x1b[0m ${words(4)} ${file('ts')} in ${random(900)}ms`),
};

/** A log of about this many characters, in which the kinds take turns. */
export function logOf(length, kinds = Object.values(LOGS)) {
  let log = '';
  while (log.length < length) for (const kind of kinds) log += `${kind()}\n`;
  return log;
}
