// Reads and judges what a gate printed, with no process and no repository.
import assert from 'node:assert/strict';
import { formatsOf, loadFormat } from '../../dist/lib/output/formats/index.js';
import { readObservation } from '../../dist/lib/output/observation.js';
import { Output } from '../../dist/lib/output/output.js';
import { allTools } from '../../dist/lib/tools/index.js';
import { Baseline } from '../../dist/lib/verdict/baseline.js';
import { isCaught, judge } from '../../dist/lib/verdict/judge.js';

const formats = Object.fromEntries(
  await Promise.all(Object.keys(formatsOf(allTools())).map(async (name) => [name, await loadFormat(name, allTools())])),
);

/** In small pieces, so that lines cross the edges of blocks as they do in a file. */
const outputOf = (text) => new Output(() => text.match(/[^]{1,1000}/g) ?? []);

const BROKEN = { 'a.txt': ['a\n', 'a\nBROKEN\n'] };

/**
 * A gate that prints `green`, and `red` with `exitCode` once it is broken. `broken` maps each broken file to its text
 * before and after. `after` gives a later trial against the same baseline.
 */
export function reading({ green = '', red, exitCode = 1, labels = [], broken = BROKEN, redBy = 'exit', ...rest }) {
  const gate = { name: 'gate', run: './verify.sh', format: 'text', red: redBy, patterns: {}, ...rest };
  const reader = { gate, format: formats[gate.format], labels: new Set(labels) };
  const observe = (text, code, files) =>
    readObservation(reader, {
      ending: { how: 'exited', exitCode: code, durationMs: 1 },
      output: outputOf(text),
      source: rest.source,
      broken: {
        paths: Object.keys(files),
        texts: () => Object.values(files).map(([before, after]) => ({ before, after })),
      },
    });
  const baseline = new Baseline(reader, observe(green, 0, {}));
  // A harmless edit makes this gate print what its baseline does.
  const harmless = baseline.trial;
  function after(text, files, code = 1) {
    const trial = observe(text, code, files);
    const judged = (label, { strict = false, ...expected } = {}) =>
      judge(label, { expected: { labels: [label], also: [], ...expected }, baseline, trial, strict, harmless });
    /** Each new complaint, as `status check file`. */
    const complaints = (label) =>
      baseline
        .complaints(trial, label)
        .map(({ status, check, place }) => [status, check, place?.file].filter(Boolean).join(' '));
    return { baseline, trial, judged, complaints, after };
  }
  return after(red, broken, exitCode);
}

/** The judgement on a label that is the table's only one. */
export const judgedAlone = (label, outputs, options) => reading({ labels: [label], ...outputs }).judged(label, options);

/**
 * `expected` maps a verdict to the labels that must get it. They are the table's. Gives the reading.
 * `caught` is `proven` or `noticed`, and `uncaught` is `skipped` or `wrong-red`.
 */
export function assertVerdicts(outputs, expected) {
  const read = reading({ ...outputs, labels: Object.values(expected).flat() });
  for (const [verdict, labels] of Object.entries(expected)) {
    for (const label of labels) {
      const { verdict: got, hint } = read.judged(label);
      const group = isCaught(got) ? 'caught' : ['skipped', 'wrong-red'].includes(got) && 'uncaught';
      const loosely = verdict === group ? verdict : got;
      assert.equal(
        loosely,
        verdict,
        `${label} is ${got}, not ${verdict} (${hint}), by:\n${outputs.red.slice(0, 6000)}`,
      );
    }
  }
  return read;
}
