import { sideBySide, type Strategy } from '../strategies/strategy.js';
import { split, type Sweepable } from '../strategies/sweep.js';
const ROUND = 8;
export interface SweepLimits {
  /** Smaller parts of a split are left unsettled. */
  smallest: number;
  /** Whether to try another group, given how many trials there have been, and how many of them settled nothing. */
  goOn(tried: number, wasted: number): boolean;
}

/** `tryGroup` breaks a group and settles those that it can. A group of which it settles none is split. */
export function* sweepAll<T extends Sweepable, A>(
  start: T[][],
  tryGroup: (group: T[]) => Strategy<Map<T, A>>,
  { smallest, goOn }: SweepLimits,
): Strategy<Map<T, A>> {
  const settled = new Map<T, A>();
  const queue = [...start];
  let [tried, wasted] = [0, 0];
  for (;;) {
    // A few at a time, so that the limits are looked at often.
    const round = queue.splice(0, ROUND).filter((_, index) => goOn(tried + index, wasted));
    if (round.length === 0) return settled;
    const answers = yield* sideBySide(round.map(tryGroup));
    for (const [index, answer] of answers.entries()) {
      const group = round[index]!;
      for (const [item, value] of answer) settled.set(item, value);
      const rest = group.filter((item) => !answer.has(item));
      if (answer.size === 0 && rest.length > 1) queue.push(...split(rest).filter((part) => part.length >= smallest));
      else if (answer.size > 0 && rest.length > 0) queue.push(rest);
      tried++;
      wasted += Number(answer.size === 0);
    }
  }
}
