// Which gate gets which workspaces, and whose turn it is in each.

/** How much work a gate has: `trials` at the most, of which about `parallel` can run at the same time. */
export interface Load {
  trials: number;
  parallel: number;
}

/**
 * Deals the workspaces out to gates. The gates of one group run at the same time, and the groups in turn.
 * Each workspace costs a gate two baselines, so a gate with little to do takes few and shares the machine.
 */
export function arrange<T extends Load, W>(gates: T[], workspaces: readonly W[]): [gate: T, workspaces: W[]][][] {
  const groups: { gate: T; width: number }[][] = [];
  const spareIn = (group: (typeof groups)[number]) =>
    group.reduce((left, { width }) => left - width, workspaces.length);
  for (const gate of gates) {
    const width = Math.max(1, Math.min(workspaces.length, gate.parallel >> 1));
    const group = groups.find((one) => spareIn(one) >= width);
    if (group) group.push({ gate, width });
    else groups.push([{ gate, width }]);
  }
  return groups.map((group) => {
    const free = [...workspaces];
    for (const member of group) {
      member.width += Math.max(0, Math.min(spareIn(group), member.gate.trials - member.width));
    }
    return group.map(({ gate, width }) => [gate, free.splice(0, width)]);
  });
}

/** Hands each workspace to one piece of work at a time, in the order in which they asked. */
export class Turns<W> {
  private readonly busy = new Set<W>();
  private readonly waiting: { among: readonly W[]; start(workspace: W): void }[] = [];

  /** Does some work in whichever of these workspaces is free first. */
  async take<T>(among: readonly W[], work: (workspace: W) => Promise<T>): Promise<T> {
    const workspace =
      among.find((one) => !this.busy.has(one)) ??
      (await new Promise<W>((start) => this.waiting.push({ among, start })));
    this.busy.add(workspace);
    try {
      return await work(workspace);
    } finally {
      const next = this.waiting.findIndex((one) => one.among.includes(workspace));
      if (next === -1) this.busy.delete(workspace);
      else this.waiting.splice(next, 1)[0]?.start(workspace);
    }
  }
}
