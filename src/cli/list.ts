import { groupBy } from '../base/collections.js';
import { EXIT } from '../base/errors.js';
import { showPlace } from '../base/paths.js';
import { count, listed } from '../base/words.js';
import { list } from '../prove/inspect.js';
import { oneLine, toJson } from '../report/text.js';
import type { Row } from '../table/model.js';
import type { Context } from './context.js';
import { toOptions } from './flags.js';

function expectation({ targets, control }: Row): string {
  const of = ([gate, labels]: [string, string[]]) =>
    (gate === 'gate' ? '' : `${gate}: `) + (control ? 'stays green' : labels.join(', '));
  return [...targets].map(of).join('; ');
}

export async function listCommand({ args, flags, signal, out }: Context): Promise<number> {
  const { rows, notes, mutants } = await list(toOptions(flags, args, signal));
  const byRow = groupBy(mutants, (mutant) => mutant.row);
  if (flags.json) {
    const described = rows.map((row) => ({
      id: row.id,
      place: row.place,
      labels: Object.fromEntries(row.targets),
      mutations: (byRow.get(row) ?? []).map(({ files, diff, unapplied }) => ({
        files,
        unapplied: unapplied?.reason,
        ...(flags.diff && { diff }),
      })),
    }));
    process.stdout.write(
      toJson({ version: 1, ok: true, exitCode: EXIT.ok, error: null, findings: [], rows: described, notes }),
    );
    return EXIT.ok;
  }
  const { bold, dim, red } = out.paint;
  const width = rows.reduce((most, row) => Math.min(40, Math.max(most, row.id.length)), 0);
  for (const row of rows) {
    const own = byRow.get(row) ?? [];
    const files = listed(
      own.flatMap((mutant) => mutant.files),
      3,
    );
    out.write(
      `${bold(oneLine(row.id).padEnd(width))}  ${oneLine(expectation(row))}  ${dim(oneLine(`${files} (${showPlace(row.place)})`).trim())}`,
    );
    for (const { diff, unapplied } of own) {
      if (unapplied) out.write(red(`    unapplied: ${oneLine(unapplied.reason)}`));
      else if (flags.diff) out.write(...out.diff(diff, '    '));
    }
  }
  out.say(...notes, `${count(rows.length, 'row')}, ${count(mutants.length, 'mutation')}.`);
  return EXIT.ok;
}
