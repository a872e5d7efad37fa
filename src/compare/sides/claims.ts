// The rows of two tables, side by side: which of the base's rows the head has kept, and which files it no longer tries.
import { groupBy } from '../../base/collections.js';
import { definitionOf, type Gate, type Row, type Table } from '../../table/model.js';

/** One check of one row, at one gate. */
export interface Claim {
  row: Row;
  gate: Gate;
  label: string;
}

function hasGap({ gap }: Row, gate: Gate): boolean {
  if (gap === undefined || typeof gap === 'string') return gap !== undefined;
  return [gate.name, ...gate.columns.map(({ name }) => name)].some((key) => key !== null && key in gap);
}

/** A row with a gap, or one of an advisory gate, claims nothing. */
export function claimsOf(table: Table | undefined): Claim[] {
  return (table?.rows ?? []).flatMap((row) =>
    [...row.targets].flatMap(([name, labels]) => {
      const gate = table?.gates.get(name);
      return !gate || gate.advisory || hasGap(row, gate) ? [] : labels.map((label) => ({ row, gate, label }));
    }),
  );
}

/** The table's gate of the same name, or else of the same command. */
export function sameGateIn(table: Table | undefined, gate: Gate): Gate | undefined {
  const gates = [...(table?.gates.values() ?? [])];
  return gates.find(({ name }) => name === gate.name) ?? gates.find(({ run }) => String(run) === String(gate.run));
}

/** Equal for claims that try the same thing, whatever their rows' ids, places and remarks. */
const essenceOf = ({ row, label, gate }: Claim): string =>
  definitionOf([label, row.files, row.steps, row.together, row.says, row.when, gate.when]);

/** How much speaks for a new claim being an old one, rewritten. With 0, nothing does. */
function likeness(old: Claim, now: Claim): number {
  if (now.row.when !== old.row.when || now.gate.when !== old.gate.when) return 0;
  const isSameEdit = definitionOf([now.row.steps, now.row.files]) === definitionOf([old.row.steps, old.row.files]);
  return 4 * Number(now.label === old.label) + 3 * Number(isSameEdit) + 2 * Number(now.row.id === old.row.id);
}

/** Each of the base's claims that the head does not have as it was → the head's claim that took its place, if any did. */
export function rewrittenClaims(before: Claim[], head: Table | undefined): Map<Claim, Claim | undefined> {
  const after = claimsOf(head);
  const byEssence = groupBy(after, essenceOf);
  const twinOf = (claim: Claim) =>
    byEssence.get(essenceOf(claim))?.find(({ gate }) => gate === sameGateIn(head, claim.gate));
  const twins = new Set(before.map(twinOf));
  const unmatched = new Set(after.filter((claim) => !twins.has(claim)));
  const successors = new Map<Claim, Claim | undefined>();
  for (const claim of before.filter((one) => !twinOf(one))) {
    const [best] = [...unmatched]
      .filter((one) => likeness(claim, one) > 0)
      .sort((a, b) => likeness(claim, b) - likeness(claim, a));
    if (best) unmatched.delete(best);
    successors.set(claim, best);
  }
  return successors;
}
