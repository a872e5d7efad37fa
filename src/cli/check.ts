import { EXIT } from '../base/errors.js';
import { showPlace } from '../base/paths.js';
import { count, quote } from '../base/words.js';
import { check } from '../prove/inspect.js';
import { oneLine, toJson } from '../report/text.js';
import { addCommand } from '../results/findings.js';
import type { Context } from './context.js';
import { toOptions } from './flags.js';

// No line here starts with a status word, as this output may be read as part of a gate's.
export async function checkCommand({ args, flags, signal, out }: Context): Promise<number> {
  const { table, rows, notes, nested, mutants, uncovered, rowless, ...checked } = await check(
    toOptions(flags, args, signal),
  );
  const unapplied = checked.unapplied.map(({ row, files, unapplied: why }) => ({
    id: row.id,
    place: row.place,
    files,
    ...why!,
  }));
  const placeOf = (gate: string) => showPlace(table.gates.get(gate)!.place);
  const problems = [
    ...unapplied.map(({ id, place, reason, hint }) => [`${showPlace(place)}: row ${id} is unapplied: ${reason}`, hint]),
    ...uncovered.map(({ gate, check: name }) => [
      `${placeOf(gate)}: the check ${quote(name)} has no row`,
      `run: ${addCommand(gate, name)}`,
    ]),
    ...rowless.map((gate) => [`${placeOf(gate)}: the gate has no rows`, `run: ${addCommand(gate)}`]),
  ];
  const exitCode = problems.length > 0 ? EXIT.finding : EXIT.ok;
  const tried = nested
    ? 'the mutations are untried, as this is nested in a run'
    : `${mutants.length - mutants.filter((one) => one.unapplied).length} of ${count(mutants.length, 'mutation')} can be applied`;
  const summary = `The table has ${count(rows.length, 'valid row')}, and ${tried}. No gate was run, so this proves nothing.`;
  if (flags.json) {
    process.stdout.write(
      toJson({
        version: 1,
        ok: exitCode === EXIT.ok,
        exitCode,
        error: null,
        unapplied,
        uncovered,
        rowless,
        notes: [...notes, summary],
      }),
    );
  } else {
    out.say(
      ...notes,
      ...problems.flatMap(([problem, hint]) => [oneLine(problem!), ...(hint ? [`  hint: ${oneLine(hint)}`] : [])]),
      summary,
    );
  }
  return exitCode;
}
