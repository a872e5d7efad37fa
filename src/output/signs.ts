import type { Shape } from './line-reader.js';
import { anyOf } from './prefixes.js';

export const NONE: number[] = [];

/** Finds the shapes whose sign a line matches, in far fewer tests than one for each. */
export class Signs {
  /** The shapes with a keyword, which are tested one by one, and those of them whose keyword is in the block at hand. */
  private readonly searching: { index: number; keyword: string; sign: RegExp }[];
  private inBlock: Signs['searching'] = [];
  /** The other shapes, each with a pattern for all the rest. */
  private readonly quick: { alone: number[]; sign: RegExp; rest?: RegExp }[];
  private readonly anyQuick: RegExp;
  /** A line is most often of the same shape as one just above it. */
  private readonly recent: Signs['quick'] = [];

  constructor(shapes: Shape[]) {
    this.searching = shapes.flatMap(({ keyword, sign }, index) => (keyword ? { index, keyword, sign } : []));
    this.quick = shapes.flatMap(({ keyword, sign }, index) => (keyword ? [] : { alone: [index], sign }));
    this.anyQuick = anyOf(this.quick.map(({ sign }) => sign));
  }

  startBlock(block: string): void {
    this.inBlock = this.searching.filter(({ keyword }) => block.includes(keyword));
  }

  /** Their indexes, in order. */
  matching(text: string): number[] {
    if (text === '') return NONE;
    let found = this.anyQuick.test(text) ? this.quickMatching(text) : NONE;
    for (const { index, keyword, sign } of this.inBlock) {
      if (text.includes(keyword) && sign.test(text)) found = withIndex(found, index);
    }
    return found;
  }

  private quickMatching(text: string): number[] {
    const { quick, recent } = this;
    for (const one of recent) {
      if (!one.sign.test(text)) continue;
      one.rest ??= anyOf(quick.filter((other) => other !== one).map(({ sign }) => sign));
      if (!one.rest.test(text)) return one.alone;
      break;
    }
    const all = quick.filter(({ sign }) => sign.test(text));
    if (all.length === 1) recent.splice(0, Infinity, all[0]!, ...recent.slice(0, 2));
    return all.map(({ alone }) => alone[0]!);
  }
}

/** A sorted list of indexes with one more. */
export function withIndex(indexes: number[], index: number): number[] {
  if (indexes.length === 0) return [index];
  const at = indexes.findIndex((other) => other >= index);
  return indexes[at] === index ? indexes : indexes.toSpliced(at === -1 ? indexes.length : at, 0, index);
}
