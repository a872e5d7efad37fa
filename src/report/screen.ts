import { Chalk, type ChalkInstance, supportsColor, supportsColorStderr } from 'chalk';
import type { Tone } from './page.js';
import { defused, oneLine, visible } from './text.js';

/** A stream for people to read: lasting lines, and on a terminal one live line below them. */
export class Screen {
  readonly paint: ChalkInstance;
  readonly isLive: boolean;
  private live = '';

  constructor(private readonly stream: NodeJS.WriteStream) {
    const support = stream === process.stderr ? supportsColorStderr : supportsColor;
    const wanted = !process.env.NO_COLOR && (stream.isTTY || process.env.FORCE_COLOR !== undefined);
    this.paint = new Chalk({ level: wanted && support ? 1 : 0 });
    this.isLive = stream.isTTY && process.env.TERM !== 'dumb';
  }

  /** For text that is already safe to show. */
  write(...lines: string[]): void {
    this.stream.write(`${this.live && '\r\x1b[K'}${defused(lines.join('\n'))}\n${this.live}`);
  }

  /** For any text. */
  say(...lines: string[]): void {
    this.write(...lines.map(visible));
  }

  show(status: string): void {
    if (!this.isLive || (!status && !this.live)) return;
    this.live = status && this.paint.dim(oneLine(status).slice(0, (this.stream.columns || 80) - 1));
    this.stream.write(`\r\x1b[K${this.live}`);
  }

  tint(tone: Tone, text: string): string {
    const { green, yellow, red, dim } = this.paint;
    return { good: green, warn: yellow, bad: red, soft: dim }[tone](text);
  }

  /** Prose that starts at an indent. A terminal gets it broken between words, and a log on one line, which can be searched. */
  prose(text: string, indent: number): string {
    const room = (this.isLive ? this.stream.columns || 80 : 0) - indent;
    const line = oneLine(text);
    if (room < 30) return line;
    return line.replace(new RegExp(`(.{1,${room}}|\\S+)(?: +|$)`, 'gy'), `$1\n${' '.repeat(indent)}`).trimEnd();
  }

  diff(diff: string, indent: string): string[] {
    const { green, red, dim } = this.paint;
    const colour = (line: string) =>
      /^(---|\+\+\+|@@|\\)/.test(line) ? dim(line) : line[0] === '+' ? green(line) : line[0] === '-' ? red(line) : line;
    return diff
      ? visible(diff)
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => indent + colour(line))
      : [];
  }

  quoted(output: string, indent: string): string[] {
    return visible(output)
      .split('\n')
      .map((line) => `${indent}${this.paint.dim('│')} ${line}`);
  }
}
