import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

export async function eventually(condition, what) {
  const deadline = Date.now() + 120_000;
  while (!condition()) {
    assert.ok(Date.now() < deadline, `never saw ${what}`);
    await sleep(10);
  }
}

export const isRunning = (pid) =>
  /^\s*[^\sZ]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout);

/** Put last in a gate script, it holds a failing trial until `release`. */
export const PAUSE = `if [ $failed = 1 ] && [ ! -e "$OUTSIDE/released" ]; then
  echo $$ >"$OUTSIDE/pid.new"; mv "$OUTSIDE/pid.new" "$OUTSIDE/pid"
  while [ -d "$OUTSIDE" ] && [ ! -e "$OUTSIDE/released" ]; do sleep 0.05; done
fi`;

/** Starts a run, and returns once its gate has reached `PAUSE`. */
export async function paused(box, args = ['--in-place'], options = {}) {
  const running = box.start(args, options);
  await eventually(() => box.has('../outside/pid'), 'the gate pause');
  return {
    running,
    gate: Number(box.read('../outside/pid')),
    release: () => box.write({ '../outside/released': '' }),
    kill: async () => (running.kill('SIGKILL'), void (await running)),
  };
}
