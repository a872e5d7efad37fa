// Gates that are plain functions, for the strategies: those are pure, and ask only for observations.
import { loadFormat } from '../../dist/lib/output/formats/index.js';
import { readObservation } from '../../dist/lib/output/observation.js';
import { Output } from '../../dist/lib/output/output.js';
import { toGate } from '../../dist/lib/table/gate.js';
import { allTools } from '../../dist/lib/tools/index.js';
import { Baseline } from '../../dist/lib/verdict/baseline.js';

const text = await loadFormat('text', allTools());

/** A mutation that appends a line to a file. */
export function appending(path, line = 'BROKEN') {
  const splice = { start: 0, end: 0, insert: Buffer.from(`${line}\n`) };
  return { changes: [{ path, before: '', partial: true, after: { splice } }], env: {}, hide: [] };
}

export const claim = (label, path, rest) => ({
  labels: [label],
  also: [],
  trials: 1,
  mutation: appending(path),
  ...rest,
});

/** `gate` gets a map of each broken file to what was added to it, and gives its exit code and its lines. */
export function simulated(gate, labels = []) {
  const reader = { gate: toGate('gate', 'gate', { location: {}, place: {} }), format: text, labels: new Set(labels) };
  const observe = ({ mutations, focus, harmless }) => {
    const broken = new Map();
    for (const { path, after } of mutations.flatMap(({ changes }) => changes)) {
      broken.set(path, harmless ? '\n' : `${after.splice.insert}`);
    }
    const [exitCode, ...lines] = gate(broken, focus);
    const observation = readObservation(reader, {
      ending: { how: 'exited', exitCode, signal: null, durationMs: 1 },
      output: new Output(() => lines.map((line) => `${line}\n`)),
      broken: { paths: [...broken.keys()], texts: () => [...broken.values()].map((after) => ({ before: '', after })) },
    });
    return { ...observation, repoRoot: '/a copy', opened: new Map(), log: '', discard() {} };
  };
  const baselineTrial = observe({ mutations: [] });
  const simulation = {
    baselineTrial,
    baseline: new Baseline(reader, baselineTrial),
    trials: 0,
    follow(strategy) {
      let step = strategy.next();
      for (; !step.done; step = strategy.next(step.value.map(observe))) simulation.trials += step.value.length;
      return step.value;
    },
  };
  return simulation;
}

/** A linter's answer: it fails if there are any lines. */
export const failing = (lines) => [Number(lines.length > 0), ...lines];
