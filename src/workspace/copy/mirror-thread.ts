import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { ExpectedError } from '../../base/errors.js';
import type { Size } from '../source/listing.js';
import { Mirror, type MirrorSpec } from './mirror.js';

export interface Request {
  method: keyof Mirror;
  argument: unknown;
}

export interface Reply {
  value?: unknown;
  error?: { message: string; exitCode: number };
}

export const answer = (mirror: Mirror, { method, argument }: Request): unknown => mirror[method](argument as never);

/** Below this, a thread takes longer to start than it saves. */
const SMALL: Size = { files: 1000, bytes: 20 * 1024 * 1024 };

export const isSmall = ({ files, bytes }: Size): boolean => files < SMALL.files && bytes < SMALL.bytes;

/** A mirror in its own thread, unless it is small: blocking calls are several times faster, and copies proceed side by side. */
export class MirrorThread {
  private readonly mirror: Mirror | Worker;
  /** The last call was cut short or failed, so there is no telling what the copy holds. */
  isUnfinished = false;

  constructor(spec: MirrorSpec, size: Size) {
    const options = { workerData: spec, execArgv: [], env: {}, resourceLimits: { maxYoungGenerationSizeMb: 8 } };
    this.mirror = isSmall(size)
      ? new Mirror(spec)
      : new Worker(new URL('./mirror-worker.js', import.meta.url), options);
  }

  /** One call at a time. An abort ends the wait, not the work: `stop` does that. */
  async call<M extends keyof Mirror>(
    method: M,
    argument?: Parameters<Mirror[M]>[0],
    signal?: AbortSignal,
  ): Promise<ReturnType<Mirror[M]>> {
    const request: Request = { method, argument };
    if (this.mirror instanceof Mirror) return answer(this.mirror, request) as ReturnType<Mirror[M]>;
    this.isUnfinished = true;
    this.mirror.postMessage(request);
    const [{ value, error }] = (await once(this.mirror, 'message', { signal })) as [Reply];
    if (error) throw new ExpectedError(error.message, error.exitCode);
    this.isUnfinished = false;
    return value as ReturnType<Mirror[M]>;
  }

  async stop(): Promise<void> {
    if (this.mirror instanceof Worker) await this.mirror.terminate();
  }
}
