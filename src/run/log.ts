import fs from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { Output } from '../verdict/output.js';

// The block in hand outlives each minor collection, and V8 grows its heap by what does, so it is small.
const buffer = Buffer.allocUnsafe(8 * 1024);

export function outputOf(file: string): Output {
  return new Output(function* () {
    const decoder = new StringDecoder();
    const fd = fs.openSync(file, 'r');
    try {
      for (let length; (length = fs.readSync(fd, buffer)) > 0;) yield decoder.write(buffer.subarray(0, length));
      yield decoder.end();
    } finally {
      fs.closeSync(fd);
    }
  });
}
