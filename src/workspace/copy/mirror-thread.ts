import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { ExpectedError } from '../../base/errors.js';
import type { Mirror } from './mirror.js';
import type { Source } from './source.js';

export interface Request {
  method: 'sync' | 'accept' | 'remove';
  files: string[];
}

export interface Reply {
  value?: unknown;
  error?: { message: string; exitCode: number };
}

/** A mirror in its own thread: blocking calls are several times faster, and copies proceed side by side. */
export class MirrorThread {
  private readonly worker: Worker;

  constructor(source: Source, repoRoot: string) {
    this.worker = new Worker(new URL('./mirror-worker.js', import.meta.url), {
      workerData: { source, repoRoot },
      execArgv: [],
      env: {},
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    });
  }

  /** One call at a time. An abort ends the wait, not the work: `stop` does that. */
  async call<M extends Request['method']>(
    method: M,
    files: string[] = [],
    signal?: AbortSignal,
  ): Promise<ReturnType<Mirror[M]>> {
    this.worker.postMessage({ method, files } satisfies Request);
    const [{ value, error }] = (await once(this.worker, 'message', { signal })) as [Reply];
    if (error) throw new ExpectedError(error.message, error.exitCode);
    return value as ReturnType<Mirror[M]>;
  }

  async stop(): Promise<void> {
    await this.worker.terminate();
  }
}
