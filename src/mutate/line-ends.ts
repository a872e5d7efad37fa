export interface Replacement {
  start: number;
  end: number;
  text: string;
}

/** A file's text as a table's author sees it: with LF line ends and no byte order mark. */
export class TextView {
  readonly text: string;
  private readonly bom: string;
  private readonly body: string;
  private readonly lastLineEnd: number;
  private lineEnd = -1;

  /** A `literal` view leaves line ends alone, for steps that speak of CR themselves. */
  constructor(
    content: string,
    private readonly literal = false,
  ) {
    this.bom = content.startsWith('\ufeff') ? '\ufeff' : '';
    this.body = content.slice(this.bom.length);
    this.lastLineEnd = this.body.lastIndexOf('\n');
    this.text = literal ? this.body : this.body.replaceAll('\r\n', '\n');
  }

  /** The whole content after replacements, which are in order. Nothing outside them changes. */
  replace(replacements: Replacement[]): string {
    const offsetOf = this.offsetMapper();
    const parts: string[] = [];
    let done = 0;
    for (const { start, end, text } of replacements) {
      const from = offsetOf(start);
      parts.push(this.body.slice(done, from), this.isCrlfAt(from) ? text.replace(/\r?\n/g, '\r\n') : text);
      done = offsetOf(end);
    }
    return this.bom + parts.join('') + this.body.slice(done);
  }

  /** Maps rising offsets in the view to offsets in the body. */
  private offsetMapper(): (offset: number) => number {
    let hidden = 0;
    let next = this.literal ? -1 : this.body.indexOf('\r\n');
    return (offset) => {
      while (next !== -1 && next - hidden < offset) {
        hidden++;
        next = this.body.indexOf('\r\n', next + 2);
      }
      return offset + hidden;
    };
  }

  /** New text takes the line end of the line that it lands on, or at the very end of the one before. */
  private isCrlfAt(offset: number): boolean {
    if (this.text.length === this.body.length) return false;
    // Offsets rise, so the end of a long line is looked for once.
    if (offset > this.lineEnd) this.lineEnd = offset > this.lastLineEnd ? Infinity : this.body.indexOf('\n', offset);
    return this.body[Math.min(this.lineEnd, this.lastLineEnd) - 1] === '\r';
  }
}

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;
