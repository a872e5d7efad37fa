// How fast a gate's output is read, against taking the same file apart into lines.
import fs from 'node:fs';
import { loadFormat } from '../../dist/lib/output/formats/index.js';
import { readObservation } from '../../dist/lib/output/observation.js';
import { outputOf } from '../../dist/lib/output/output.js';
import { allTools } from '../../dist/lib/tools/index.js';
import { project, show } from './kit.js';
import { logOf, LOGS } from './logs.js';

const reader = {
  gate: { name: 'gate', run: 'true', format: 'text', patterns: {} },
  format: await loadFormat('text', allTools()),
  labels: new Set(['lint', 'types', 'no-var', 'adds two numbers']),
};
const broken = { paths: ['a.txt'], texts: () => [{ before: 'a\n', after: 'b\n' }] };

/** The least CPU time of three runs. */
function cpuSeconds(work) {
  const times = Array.from({ length: 3 }, () => {
    const start = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1e6;
  });
  return Math.min(...times);
}

export function reading() {
  const box = project({ 'a.txt': 'a\n' });
  const file = `${box.outside}/log`;
  for (const [name, kinds, target] of [
    ['build and server logs', [LOGS.build, LOGS.server, LOGS.tasks], 6],
    ['tests and warnings', [LOGS.tests, LOGS.warnings], 30],
  ]) {
    fs.writeFileSync(file, logOf(20e6, kinds));
    const output = outputOf(file);
    const ours = cpuSeconds(() => readObservation(reader, { ending: { exitCode: 1 }, output, broken }));
    const lines = cpuSeconds(() => {
      for (const line of output.lines()) line.trim();
    });
    const speed = Math.round(fs.statSync(file).size / 1e6 / ours);
    show(`reading ${name} / splitting them`, ours, lines, target, `, ${speed} MB for each second of CPU`);
  }
}
