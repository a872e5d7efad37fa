import { parentPort, workerData } from 'node:worker_threads';
import { explain } from '../../base/errors.js';
import { Mirror } from './mirror.js';
import type { Reply, Request } from './mirror-thread.js';
import type { Source } from './source.js';

const { source, repoRoot } = workerData as { source: Source; repoRoot: string };
const mirror = new Mirror(source, repoRoot);

parentPort!.on('message', ({ method, files }: Request) => {
  let reply: Reply;
  try {
    reply = { value: mirror[method](files) };
  } catch (thrown) {
    const { message, exitCode } = explain(thrown);
    reply = { error: { message, exitCode } };
  }
  parentPort!.postMessage(reply);
});
