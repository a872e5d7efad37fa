import { compare, MEASURED, peak, show } from './kit.js';
import { soundProject } from './sound-project.js';

export function audit() {
  const [small, large] = [100, 1000].map(soundProject);
  const runsOf = (box) => {
    const before = box.trials;
    const [seconds] = compare([[box, `${MEASURED} audit --cold`]], 1);
    return { seconds, runs: box.trials - before };
  };
  const [few, many] = [small, large].map(runsOf);
  const [gate] = compare([[large, 'npm run check']]);
  const runs = `; the tools ran ${few.runs} times for 100 files, and ${many.runs} for 1,000`;
  show('an audit of 1,000 files / its gate', many.seconds, gate, 15, peak(large) + runs);
}
