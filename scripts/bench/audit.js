import { numbered } from '../../tests/support/gates.js';
import { STAND_INS, withOwnTools } from '../../tests/support/stand-ins.js';
import { compare, cpuSeconds, MEASURED, project, show } from './kit.js';
import { soundProject } from './sound-project.js';

/** The CPU time of an audit with every probe and no warm copy, and how often it ran the tools. */
function audited(box, jobs) {
  const before = box.trials;
  return { seconds: cpuSeconds(box, `${MEASURED} audit --cold -j ${jobs}`), runs: box.trials - before };
}

export function audit() {
  const [few, many] = [100, 1000].map((files) => {
    const box = soundProject(files);
    const [gate] = compare([[box, 'npm run check']], 3, cpuSeconds);
    const { seconds, runs } = audited(box, 2);
    show(`an audit of ${files} files / its gate, in CPU time`, seconds, gate, 7);
    return runs;
  });
  console.log(`Prettier, ESLint and tsc ran ${few} times for 100 files, and ${many} times for 1000`);
}

/** The tools are stand-ins, since real ones would take many minutes, and their memory is not counted anyway. One job is the default at this size. */
export function auditMemory() {
  const textOf = (index) =>
    numbered(18)
      .map((name) => `export const ${name} = (value: number) => value + ${index};\n`)
      .join('');
  const files = Array.from({ length: 20_000 }, (_, index) => [
    `src/${Math.floor(index / 100)}/${index}.ts`,
    textOf(index),
  ]);
  const scripts = { check: 'prettier --check . && eslint . && tsc' };
  const box = project({ ...Object.fromEntries(files), ...STAND_INS, 'package.json': JSON.stringify({ scripts }) });
  const { seconds, runs } = audited(withOwnTools(box), 1);
  const peak = Math.round(box.read('../outside/peak') / 1024);
  const verdict = `${peak < 300 ? 'within' : 'OVER'} 300`;
  console.log(
    `an audit of 20,000 files: peak ${peak} MB, ${verdict}; ${runs} runs, ${seconds.toFixed(0)} s of CPU time`,
  );
}
