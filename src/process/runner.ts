import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CannotMeasure, messageOf } from '../base/errors.js';
import { LIMITS } from '../base/limits.js';
import { Capture } from './capture.js';
import { commandMark, withMark } from './marks.js';
import { stopAll } from './stop.js';

/** How a command came to its end. */
export interface Ending {
  how: 'exited' | 'signalled' | 'timeout' | 'overflow';
  exitCode: number | null;
  signal: string | null;
  durationMs: number;
}

export interface Job {
  /** A shell command, or arguments. */
  command: string | string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  /** Gets both streams. */
  log: string;
  /** Gets standard output alone. */
  stdout?: string;
  input?: Buffer;
}

const FIFO_BATCH = 32;
const TICK_MS = 100;
/** A longer gap between two ticks means that we were suspended. */
const LONGEST_TICK_MS = 1000;
const NOT_FOUND = 127;

// Node writes to a pipe asynchronously, so a gate that calls process.exit() would lose the tail of its output.
// The last stat must be of something else: after one of a pipe, Node's realpath stops following links.
const BLOCKING_OUTPUT = `try {
  const fs = require('node:fs');
  const pipes = ['stdout', 'stderr'].filter((name, index) => fs.fstatSync(index + 1).isFIFO());
  fs.statSync(__filename);
  if (require('node:worker_threads').isMainThread) for (const name of pipes) process[name]._handle.setBlocking(true);
} catch {}
`;

/** Calls back after a time in which being suspended, by Ctrl-Z or a closed laptop, does not count. */
function afterWaking(ms: number, callback: () => void): NodeJS.Timeout {
  let [last, passed] = [performance.now(), 0];
  return setInterval(
    () => {
      const gap = performance.now() - last;
      last += gap;
      passed += gap > LONGEST_TICK_MS ? TICK_MS : gap;
      if (passed >= ms) callback();
    },
    Math.min(ms, TICK_MS),
  );
}

interface Exit extends Pick<Ending, 'exitCode' | 'signal'> {
  /** Why it could not be started. */
  complaint?: string;
}

function start(job: Job, mark: string, output: [number, number]): { pid?: number; exit: Promise<Exit> } {
  const [file, ...args] = typeof job.command === 'string' ? ['/bin/sh', '-c', job.command] : job.command;
  const unstarted = (error: unknown): Exit => ({
    exitCode: NOT_FOUND,
    signal: null,
    complaint: `${file}: ${messageOf(error)}\n`,
  });
  let child: ChildProcess;
  try {
    // Its own process group, so that all of it can be ended, and so that Ctrl-C reaches us alone.
    child = spawn(file!, args, {
      cwd: job.cwd,
      env: withMark(job.env, mark),
      stdio: [job.input ? 'pipe' : 'ignore', ...output],
      detached: true,
    });
  } catch (error) {
    return { exit: Promise.resolve(unstarted(error)) };
  }
  // A command need not read its input.
  child.stdin?.on('error', () => {}).end(job.input);
  const exit = new Promise<Exit>((resolve) => {
    child.on('error', (error) => resolve(unstarted(error)));
    child.on('exit', (exitCode, signal) => resolve({ exitCode, signal }));
  });
  return { pid: child.pid, exit };
}

/** Runs commands to their end, descendants included. */
export class Runner {
  private readonly fifos: string[] = [];
  private readonly preload: string;
  private serial = 0;

  /** `mark` is what all processes of this run carry; `folder` is private to it. */
  constructor(
    private readonly folder: string,
    private readonly mark: string,
    private readonly signal: AbortSignal,
  ) {
    this.preload = path.join(folder, 'blocking-output.cjs');
    fs.writeFileSync(this.preload, BLOCKING_OUTPUT);
  }

  /** The `NODE_OPTIONS` under which Node programs lose no output. */
  nodeOptions(inherited = ''): string {
    return `${inherited} --require ${JSON.stringify(this.preload)}`.trim();
  }

  /** Throws if the run is aborted or the log cannot be written, but only once every process has ended. */
  async run(job: Job): Promise<Ending> {
    this.signal.throwIfAborted();
    this.requireFolder();
    const log = fs.openSync(job.log, 'w');
    const stdout = job.stdout === undefined ? undefined : fs.openSync(job.stdout, 'w');
    try {
      return await this.supervise(job, log, stdout);
    } finally {
      for (const fd of [log, stdout]) if (fd !== undefined) fs.closeSync(fd);
    }
  }

  private async supervise(job: Job, log: number, stdout?: number): Promise<Ending> {
    let cut: 'timeout' | 'overflow' | undefined;
    let failure: unknown;
    let written = 0;
    let stop!: () => void;
    const stopped = new Promise<void>((resolve) => (stop = resolve));
    const cutShort = (how: typeof cut) => ((cut ??= how), stop());
    const writeTo = (fds: (number | undefined)[]) => (bytes: Buffer) => {
      if ((written += bytes.length) > LIMITS.outputBytes) return cutShort('overflow');
      try {
        for (const fd of fds) if (fd !== undefined) fs.writeFileSync(fd, bytes);
      } catch (error) {
        failure ??= error;
        stop();
      }
    };
    const out = new Capture(this.nextFifo(), writeTo([log, stdout]));
    const err = new Capture(this.nextFifo(), writeTo([log]));

    const mark = commandMark(this.mark, this.serial++);
    const started = performance.now();
    const { pid, exit } = start(job, mark, [out.fd, err.fd]);
    const timer = afterWaking(job.timeoutMs, () => cutShort('timeout'));
    this.signal.addEventListener('abort', stop);
    await Promise.race([exit, stopped]);
    const durationMs = Math.round(performance.now() - started);
    clearInterval(timer);
    this.signal.removeEventListener('abort', stop);

    await stopAll(mark, pid === undefined ? undefined : { id: pid, started }, !cut && !this.signal.aborted);
    const { exitCode, signal, complaint = '' } = await exit;
    for (const capture of [out, err]) capture.drain();
    const [lastOut, lastErr] = [out.close(), err.close()];
    writeTo([log, stdout])(lastOut);
    const between = lastOut.length > 0 && lastErr.length > 0 ? '\n' : '';
    writeTo([log])(Buffer.concat([Buffer.from(between), lastErr, Buffer.from(complaint)]));
    this.signal.throwIfAborted();
    if (failure) throw failure;
    this.requireFolder();
    return { how: cut ?? (signal ? 'signalled' : 'exited'), exitCode, signal, durationMs };
  }

  private requireFolder(): void {
    if (fs.existsSync(this.preload)) return;
    throw new CannotMeasure(
      `The run's own folder, ${this.folder}, was emptied while it was in use. ` +
        'If the gate clears that place, point TMPDIR at another one.',
    );
  }

  /** Each is used once, so that a stray writer cannot reach a later trial. */
  private nextFifo(): string {
    if (this.fifos.length === 0) {
      this.fifos.push(...Array.from({ length: FIFO_BATCH }, () => path.join(this.folder, `pipe-${this.serial++}`)));
      const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
      execFileSync('mkfifo', this.fifos, { env, stdio: 'pipe' });
    }
    return this.fifos.pop()!;
  }
}
