// Reads and judges what a gate printed, with no process and no repository.
import { FORMATS } from '../../dist/lib/output/formats/index.js';
import { readObservation } from '../../dist/lib/output/observation.js';
import { Output } from '../../dist/lib/output/output.js';
import { Baseline } from '../../dist/lib/verdict/baseline.js';
import { judge } from '../../dist/lib/verdict/judge.js';

const formats = Object.fromEntries(
  await Promise.all(Object.entries(FORMATS).map(async ([name, load]) => [name, await load()])),
);

/** In small pieces, so that lines cross the edges of blocks as they do in a file. */
const outputOf = (text) => new Output(() => text.match(/[^]{1,1000}/g) ?? []);

/**
 * A gate that prints `green`, and then `red` with `exitCode` once it is broken. `broken` maps each broken file to its
 * text before and after.
 */
export function reading({
  green = '',
  red,
  exitCode = 1,
  labels = [],
  broken = { 'a.txt': ['a\n', 'a\nBROKEN\n'] },
  ...rest
}) {
  const gate = { name: 'gate', format: 'text', red: 'exit', patterns: {}, ...rest };
  const reader = { gate, format: formats[gate.format], labels: new Set(labels) };
  const observe = (text, code, files) =>
    readObservation(reader, {
      ending: { how: 'exited', exitCode: code, durationMs: 1 },
      output: outputOf(text),
      broken: {
        paths: Object.keys(files),
        texts: () => Object.values(files).map(([before, after]) => ({ before, after })),
      },
    });
  const baseline = new Baseline(reader, observe(green, 0, {}));
  const trial = observe(red, exitCode, broken);
  const judged = (label, { strict = false, ...expected } = {}) =>
    judge(label, { expected: { labels: [label], also: [], ...expected }, baseline, trial, strict });
  /** Each new complaint, as `status check file`. */
  const complaints = (label) =>
    baseline.complaints(trial, label).map(({ status, check, file }) => [status, check, file].filter(Boolean).join(' '));
  return { baseline, trial, judged, complaints };
}

/** The judgement on a label that is the table's only one. */
export const judgedAlone = (label, outputs, options) => reading({ labels: [label], ...outputs }).judged(label, options);
