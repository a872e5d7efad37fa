import { pushTo } from '../base/collections.js';
import { type Change, overlap } from '../mutate/change.js';

export interface Member {
  labels: (string | null)[];
  changes: Change[];
  /** Members of different kinds never share a pool. */
  kind: string;
}

/** Each member's own set of trials. No set lies inside another, so no member can account for another's pattern. */
export interface Design {
  trials: number;
  sets: number[][];
}

const choose = (n: number, k: number): number => (k === 0 ? 1 : (choose(n - 1, k - 1) * n) / k);

function* subsets(size: number, of: number, from = 0): Generator<number[]> {
  if (size === 0) yield [];
  else {
    for (let first = from; first < of; first++) {
      for (const rest of subsets(size - 1, of, first + 1)) yield [first, ...rest];
    }
  }
}

export function design(members: number): Design {
  let trials = 2;
  while (choose(trials, trials >> 1) < members) trials++;
  const all = [...subsets(trials >> 1, trials)];
  // Spread over the whole list, so that each trial holds about half of the members.
  return {
    trials,
    sets: Array.from({ length: members }, (_, index) => all[Math.floor((index * all.length) / members)]!),
  };
}

class Pool<T extends Member> {
  readonly members: T[] = [];
  private readonly labels = new Set<string | null>();
  private readonly changes = new Map<string, Change[]>();
  private readonly folders = new Set<string>();

  accepts({ labels, changes, kind }: T): boolean {
    if (this.members.length > 0 && (this.members[0]!.kind !== kind || labels.some((label) => this.labels.has(label)))) {
      return false;
    }
    return changes.every(
      (change) =>
        !this.changes.get(change.path)?.some((other) => overlap(change, other)) &&
        !this.folders.has(change.path) &&
        !foldersOf(change.path).some((folder) => this.changes.has(folder)),
    );
  }

  add(member: T): void {
    this.members.push(member);
    for (const label of member.labels) this.labels.add(label);
    for (const change of member.changes) {
      pushTo(this.changes, change.path, change);
      for (const folder of foldersOf(change.path)) this.folders.add(folder);
    }
  }
}

const foldersOf = (file: string): string[] => Array.from(file.matchAll(/\//g), ({ index }) => file.slice(0, index));

/** Groups members that can be applied together, and keeps the groups that pooling makes cheaper. */
export function formPools<T extends Member>(members: T[]): T[][] {
  const pools: Pool<T>[] = [];
  // The pools before a label's last one have all refused it or hold it, so a row with many files stays cheap.
  const firstOpen = new Map<string | null | undefined, number>();
  for (const member of members) {
    let index = firstOpen.get(member.labels[0]) ?? 0;
    while (!(pools[index] ??= new Pool()).accepts(member)) index++;
    pools[index]!.add(member);
    firstOpen.set(member.labels[0], index + 1);
  }
  return pools.map((pool) => pool.members).filter((pool) => design(pool.length).trials < pool.length);
}
