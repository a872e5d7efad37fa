import type { Result } from '../../results/report.js';
import { gateAndColumn, nameOf, reasonOf } from '../../results/wording.js';
import { filesInBrief } from '../folders.js';
import type { Screen } from '../screen.js';
import { oneLine } from '../text.js';
import { alike, filesOf, isSwept } from './groups.js';
import { remarksOf, SIGNS, toneOf } from './wording.js';

export const VERDICT_WIDTH = 'false-alarm'.length;
const MOST_FAILURES = 3;

export const tinted = (screen: Screen, result: Result, text: string): string =>
  screen.tint(result.advisory && !result.ok ? 'warn' : toneOf(result), text);

/** One line for results that came out alike. */
export function resultLine(screen: Screen, results: Result[], noun?: string): string {
  const first = results[0]!;
  const lane = gateAndColumn(first);
  const stale = first.consumer && first.verdict === 'survived' && !first.ok && reasonOf(first);
  const remarks = [stale, remarksOf(results)].filter(Boolean).join('; ');
  const details = [filesInBrief(filesOf(results), noun), lane && `[${lane}]`, remarks && `(${remarks})`];
  const head = tinted(screen, first, `${SIGNS[toneOf(first)]} ${first.verdict.padEnd(VERDICT_WIDTH)}`);
  return `${head} ${oneLine(nameOf(first))}  ${screen.paint.dim(oneLine(details.filter(Boolean).join(' ')))}`.trimEnd();
}

/** Shows results as they come. Those of a sweep, and a row's failures past the first few, wait to share a line. */
export class ResultLines {
  private row = { id: '', swept: false, failures: 0, held: [] as Result[] };
  private fresh: Result[] = [];

  constructor(private readonly screen: Screen) {}

  add(result: Result): void {
    if (result.id !== this.row.id) this.endRow(result.id);
    // A sweep's results come in one burst, and its first may not show that it is one.
    if (this.fresh.push(result) === 1) setImmediate(() => this.showFresh());
  }

  endRow(next = ''): void {
    this.showFresh();
    const noun = this.row.swept ? 'file' : 'more file';
    for (const group of alike(this.row.held)) this.screen.write(resultLine(this.screen, group, noun));
    this.row = { id: next, swept: false, failures: 0, held: [] };
  }

  private showFresh(): void {
    const { row, screen } = this;
    row.swept ||= isSwept(this.fresh);
    for (const result of this.fresh.splice(0)) {
      if (row.swept || (toneOf(result) !== 'good' && ++row.failures > MOST_FAILURES)) row.held.push(result);
      else {
        screen.write(resultLine(screen, [result]));
      }
    }
  }
}
