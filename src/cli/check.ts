import { EXIT } from '../base/errors.js';
import { showPlace } from '../base/paths.js';
import { count } from '../base/words.js';
import { check } from '../prove/inspect.js';
import { oneLine, toJson } from '../report/text.js';
import type { Finding } from '../results/finding.js';
import { lacksRow } from '../results/findings.js';
import { commandFor } from '../results/reproduce.js';
import type { Context } from './context.js';
import { toOptions } from './flags.js';

// No line here starts with a status word, as this output may be read as part of a gate's.
export async function checkCommand({ args, flags, signal, out }: Context): Promise<number> {
  const options = toOptions(flags, args, signal);
  const { table, rows, notes, nested, mutants, uncovered, rowless, ...checked } = await check(options);
  const unapplied = checked.unapplied.map(({ row, files, unapplied: why }) => ({
    id: row.id,
    place: row.place,
    files,
    ...why!,
  }));
  const again = (id?: string) =>
    commandFor(options, ['check', ...(id && !id.startsWith('-') ? [id] : []), ...(flags.staged ? ['--staged'] : [])]);
  const ofGate = (gate: string, name?: string) => ({
    ...lacksRow(gate, name, table.gates.get(gate)?.place, options),
    reproduce: again(),
  });
  const findings: Finding[] = [
    ...unapplied.map(({ id, place, files, reason, hint }) => ({
      kind: 'unapplied',
      subject: id,
      reason,
      hint,
      files,
      place,
      id,
      reproduce: again(id),
    })),
    ...uncovered.map(({ gate, check: name }) => ofGate(gate, name)),
    ...rowless.map((gate) => ofGate(gate)),
  ];
  const exitCode = findings.length > 0 ? EXIT.finding : EXIT.ok;
  const tried = nested
    ? 'the mutations were not tried, as this is nested in a run'
    : `${mutants.length - mutants.filter((one) => one.unapplied).length} of ${count(mutants.length, 'mutation')} can be applied`;
  const summary = `The table has ${count(rows.length, 'valid row')}, and ${tried}. No gate was run, so this proves nothing.`;
  if (flags.json) {
    process.stdout.write(
      toJson({
        version: 1,
        ok: exitCode === EXIT.ok,
        exitCode,
        error: null,
        findings,
        unapplied,
        uncovered,
        rowless,
        notes: [...notes, summary],
      }),
    );
  } else {
    out.say(
      ...notes,
      ...findings.flatMap(({ id, place, reason, hint }) => [
        oneLine(`${place ? `${showPlace(place)}: ` : ''}${id ? `row ${id} is unapplied: ` : ''}${reason}`),
        ...(hint ? [`  hint: ${oneLine(hint)}`] : []),
      ]),
      summary,
    );
  }
  return exitCode;
}
