import fs from 'node:fs';
import net from 'node:net';
import { ignoreErrno } from '../base/errors.js';

const CHUNK = 64 * 1024;
const LF = 0x0a;

/**
 * One output stream of a command, read through a named pipe.
 * Node's own pipes are sockets, on which `echo >/dev/stderr` fails, and a plain file would be truncated by it.
 */
export class Capture {
  /** The end that the command writes to. */
  readonly fd: number;
  private readonly readFd: number;
  private readonly socket: net.Socket;
  private readonly buffer = Buffer.allocUnsafe(CHUNK);
  private unfinished = Buffer.alloc(0);

  /** `onLines` gets whole lines where it can, so that two streams in one log do not cut into each other. */
  constructor(
    private readonly fifo: string,
    private readonly onLines: (bytes: Buffer) => void,
  ) {
    this.readFd = fs.openSync(fifo, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    this.fd = fs.openSync(fifo, fs.constants.O_WRONLY);
    const onread = { buffer: this.buffer, callback: (length: number) => (this.take(length), true) };
    this.socket = new net.Socket({ fd: this.readFd, writable: false, onread } as net.SocketConstructorOpts);
    this.socket.resume();
  }

  /** Reads what is left without waiting for the end, which a stray process could put off for ever. */
  drain(): void {
    for (let reads = 0; reads < 64; reads++) {
      const length = ignoreErrno(['EAGAIN'], () => fs.readSync(this.readFd, this.buffer));
      if (!length) break;
      this.take(length);
    }
  }

  /** Gives the last line, if it had no end. */
  close(): Buffer {
    this.socket.destroy();
    fs.closeSync(this.fd);
    fs.rmSync(this.fifo, { force: true });
    return this.unfinished;
  }

  private take(length: number): void {
    const bytes = this.buffer.subarray(0, length);
    const whole = bytes.lastIndexOf(LF) + 1 || (this.unfinished.length > CHUNK ? length : 0);
    if (whole > 0) {
      if (this.unfinished.length > 0) this.onLines(this.unfinished);
      this.onLines(bytes.subarray(0, whole));
    }
    this.unfinished = Buffer.concat([...(whole > 0 ? [] : [this.unfinished]), bytes.subarray(whole)]);
  }
}
