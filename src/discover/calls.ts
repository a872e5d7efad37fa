// The calls of known tools among the commands of a script.
import path from 'node:path';
import type { Call } from '../shell/state.js';
import { launchedBy } from '../shell/tasks/launchers.js';
import { isKnown } from '../shell/unknown.js';
import { type ToolCall, toolsOf } from '../tools/index.js';

/** Launchers that decide which installation of a tool is run. The others find it on the PATH. */
const PICKS_INSTALLATION = /^(python -m|(uv|poetry|pdm|pipenv) run|bundle exec)$/;

/** A tool that launches another, as in `c8 mocha`, gives a call of each. Folders are absolute. */
export function toolCallsOf(call: Call): ToolCall[] {
  let env = Object.fromEntries(Object.entries(call.env).filter(([name, value]) => isKnown(name + value)));
  const found: ToolCall[] = [];
  let { argv, cwd } = call;
  let launcher: string[] = [];
  let isFed = false;
  for (;;) {
    const launched = launchedBy(argv);
    const [tool] = toolsOf({ argv: launched ? launched.launcher.split(' ') : argv });
    if (tool) {
      const unquoted = argv.filter((word) => /[*?]/.test(word) && call.written.includes(word));
      found.push({
        ...{ tool, argv, cwd },
        ...(unquoted.length > 0 && { unquoted }),
        ...((isFed || !isKnown(argv.join())) && { isIncomplete: true }),
        ...(launcher.length > 0 && { launcher }),
        ...(Object.keys(env).length > 0 && { env }),
      });
    }
    if (!launched) return found;
    if (PICKS_INSTALLATION.test(launched.launcher)) launcher = [...launcher, ...argv.slice(0, -launched.argv.length)];
    // What `node --experimental-vm-modules node_modules/.bin/tool` gives to Node holds for the tool.
    const ofNode = launched.launcher === 'node' ? argv.slice(1, -launched.argv.length) : [];
    if (ofNode.length > 0) env = { ...env, NODE_OPTIONS: [env.NODE_OPTIONS ?? [], ofNode].flat().join(' ') };
    isFed ||= launched.launcher === 'xargs';
    argv = launched.argv;
    cwd = path.resolve(cwd, launched.folder);
  }
}
