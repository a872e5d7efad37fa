// Scripts that share a folder and a prefix become one entry with `each`, so that the next such script needs rows too.
import path from 'node:path';
import { asList, groupBy, unique } from '../../base/collections.js';
import type { Location } from '../../base/paths.js';
import { kebab } from '../../base/words.js';
import { listOnDisk } from '../../table/family.js';
import type { GateDefinition } from '../../table/schema.js';
import type { FirstGate } from './first-gates.js';

/** A gate as it is written. `members` counts the files of a family. */
export type Member<G extends FirstGate> = Omit<G, 'gate'> & {
  gate: GateDefinition & { run?: string };
  members?: number;
};

const ONE_SCRIPT = /^(?:([\w-]+(?: -[\w-]+)*) )?(?:\.\/)?([\w./-]+\/([a-z]+[-_])[\w.-]+?(\.\w+))$/i;

/** What a gate must share with the others of its family, if it is just one script. */
function familyOf({ gate, command = gate.run, tools }: FirstGate) {
  const [, program, file, prefix, ending] = ONE_SCRIPT.exec(command) ?? [];
  // Through a package script, a script finds the installed tools on its PATH. Run directly, it would not.
  if (!file || gate.cwd || (tools.length > 0 && command !== gate.run)) return undefined;
  const keys = {
    each: `${path.dirname(file)}/${prefix}*${ending}`,
    ...gate,
    run: program && `${program} "$GATE_MUTATE_FILE"`,
  };
  return {
    file,
    keys,
    name: kebab(prefix!),
    shared: JSON.stringify({ ...keys, sources: undefined, format: undefined }),
  };
}

export async function withFamilies<G extends FirstGate>(gates: G[], { projectRoot }: Location): Promise<Member<G>[]> {
  const written: Member<G>[] = [];
  for (const group of groupBy(gates, (one) => familyOf(one)?.shared ?? one).values()) {
    const [first] = group as [G];
    const family = familyOf(first);
    const files = group.map((one) => familyOf(one)?.file);
    // A script that matches and is no green gate must not become one unasked.
    const isWhole =
      family &&
      group.length > 1 &&
      (await listOnDisk(projectRoot)(family.keys.each)).every((file) => files.includes(file));
    if (!isWhole) {
      written.push(...group);
      continue;
    }
    const sources = unique(['$GATE_MUTATE_FILE', ...group.flatMap(({ gate }) => asList(gate.sources))]).filter(
      (one) => !files.includes(one),
    );
    const format = group.every(({ gate }) => gate.format === first.gate.format) ? first.gate.format : undefined;
    let { name } = family;
    while ([...gates, ...written].some((one) => one.name === name && !group.includes(one as G))) name += 's';
    written.push({ ...first, name, gate: { ...family.keys, format, sources }, members: group.length });
  }
  return written;
}
