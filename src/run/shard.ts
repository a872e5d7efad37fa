import type { Shard } from './options.js';

/** One shard's share: the heaviest item first, each to the lightest shard, so that all shards agree. */
export function shareOf<T>(items: T[], weights: number[], { index, of }: Shard): T[] {
  const loads = Array<number>(Math.min(of, items.length)).fill(0);
  const own = new Set<number>();
  for (const item of [...items.keys()].sort((a, b) => weights[b]! - weights[a]!)) {
    const lightest = loads.reduce((best, load, shard) => (load < loads[best]! ? shard : best), 0);
    loads[lightest]! += Math.max(1, weights[item]!);
    if (lightest === index - 1) own.add(item);
  }
  return items.filter((_, item) => own.has(item));
}
