// Runs programs for the tests. A library for this would cost each test file more to load than most tests take.
import { spawn, spawnSync } from 'node:child_process';

const withoutLastNewline = (text) => text.replace(/\r?\n$/, '');

/** Runs a shell command and gives both streams. Unless `reject` is false, it throws if the command fails. */
export function shell(command, { reject = true, ...options } = {}) {
  const { error, status, signal, stdout, stderr } = spawnSync('sh', ['-c', command], {
    encoding: 'utf8',
    maxBuffer: Infinity,
    ...options,
  });
  if (error) throw error;
  const all = withoutLastNewline(stdout + stderr);
  if (reject && status !== 0) {
    throw Object.assign(new Error(`${signal ?? `exit code ${status}`} of: ${command}\n${all}`), {
      exitCode: status,
      all,
    });
  }
  return all;
}

/** Gives a promise of how a program ended and what it printed. The promise also has the program's `pid` and `kill`. */
export function start(program, args, { input, ...options }) {
  const child = spawn(program, args, { stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'], ...options });
  child.stdin?.end(input);
  const printed = { stdout: '', stderr: '', all: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      printed[stream] += text;
      printed.all += text;
    });
  }
  const ended = new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (exitCode, signal) => {
      const streams = Object.entries(printed).map(([stream, text]) => [stream, withoutLastNewline(text)]);
      resolve({ exitCode: exitCode ?? undefined, signal: signal ?? undefined, ...Object.fromEntries(streams) });
    });
  });
  const { pid, stdout, stderr } = child;
  return Object.assign(ended, { pid, stdout, stderr, kill: (signal) => child.kill(signal) });
}
