// Runs a real linter or test runner on a few files, for what it prints.

import { spawnSync } from 'node:child_process';
import { sourcesIn } from '../../dist/lib/output/sources.js';
import { PROJECT, sandbox } from './sandbox.js';
import { needs, TOOL_MODULES } from './tools.js';

export const installed = (name) => needs(name, `test -d '${TOOL_MODULES}/${name}'`);

/** The tools find their own installations by the real home, and none may call home. */
export const TOOL_ENV = {
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? `${process.env.HOME}/.rustup`,
  PYENV_ROOT: process.env.PYENV_ROOT,
  GOCACHE: `${PROJECT}/node_modules/.cache/go`,
  PYTHONDONTWRITEBYTECODE: '1',
  NX_DAEMON: 'false',
  NX_NO_CLOUD: 'true',
  NX_ISOLATE_PLUGINS: 'false',
  TURBO_TELEMETRY_DISABLED: '1',
  TURBO_NO_UPDATE_NOTIFIER: '1',
  npm_config_manage_package_manager_versions: 'false',
};

/** Gives a function that writes more files, runs a command, and gives its output as `reading` takes it. */
export function toolBox(t, files) {
  const box = sandbox(t, files, { git: false });
  return (command, written = {}) => {
    const before = (file) => (box.has(file) ? box.read(file) : '');
    const broken = Object.fromEntries(Object.entries(written).map(([file, text]) => [file, [before(file), text]]));
    box.write({ ...written });
    const options = { cwd: box.dir, env: { ...box.env, ...TOOL_ENV }, encoding: 'utf8', timeout: 240_000 };
    const { stdout, status } = spawnSync('sh', ['-c', `(${command}) 2>&1`], options);
    return { red: stdout, exitCode: status, broken, source: sourcesIn(box.dir, box.dir, (file) => written[file]) };
  };
}
