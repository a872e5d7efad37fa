import { parentPort, workerData } from 'node:worker_threads';
import { explain } from '../../base/errors.js';
import { Mirror, type MirrorSpec } from './mirror.js';
import { answer, type Reply, type Request } from './mirror-thread.js';

const mirror = new Mirror(workerData as MirrorSpec);

parentPort!.on('message', (request: Request) => {
  let reply: Reply;
  try {
    reply = { value: answer(mirror, request) };
  } catch (thrown) {
    const { message, exitCode } = explain(thrown);
    reply = { error: { message, exitCode } };
  }
  parentPort!.postMessage(reply);
});
