import path from 'node:path';
import { sumOf, unique } from '../base/collections.js';
import { EXIT, UsageError } from '../base/errors.js';
import { isGlob } from '../base/globs.js';
import { type Location, resolveFolder, whyForbidden } from '../base/paths.js';
import { count, listed, shellWord, shorten } from '../base/words.js';
import { locate, readTable, recoverProject } from '../project/project.js';
import type { Screen } from '../report/screen.js';
import { oneLine } from '../report/text.js';
import type { Miss } from '../search/ledger.js';
import type { FoundRow } from '../search/rows.js';
import type { Found } from '../search/search.js';
import { addAuto, type GateResult } from '../setup/auto/auto.js';
import { type Gate, normalName } from '../table/model.js';
import { type Context, showPhases } from './context.js';

const OF_ONE_ROW = ['append', 'find', 'with', 'create', 'delete', 'says', 'gap'] as const;
const NAME_WIDTH = 36;
const FILE_WIDTH = 16;
const MOST_SILENT = 10;

function toProjectGlob(location: Location, given: string, from = '.'): string {
  const full = path.resolve(from, given);
  const file = path.relative(location.projectRoot, isGlob(given) ? full : resolveFolder(full)) || '**';
  const why = whyForbidden(location, file);
  if (why) throw new UsageError(`${given} ${why}.`);
  return file;
}

function rowLine(
  out: Screen,
  { row: { label, says, files, why = '' }, tripsOthers }: FoundRow,
  { names = [] }: Found,
): string {
  const mark = tripsOthers ? out.paint.yellow('○') : out.paint.green('✓');
  const width = Math.min(NAME_WIDTH, Math.max(0, ...names.map(({ length }) => length)));
  const name = oneLine(shorten([label, says].filter(Boolean).join(': '), 2 * NAME_WIDTH)).padEnd(width);
  const others = tripsOthers ? ' Other checks fail too.' : '';
  return `${mark} ${name}  ${oneLine(files).padEnd(FILE_WIDTH)}  ${out.paint.dim(oneLine(why + others))}`;
}

function missLines(out: Screen, { name, site, refusal, isSure }: Miss): string[] {
  const place = site?.script.file ? `  ${oneLine(site.script.file)}:${site.line}` : '';
  const mark = isSure || refusal?.verdict === 'unenforced' ? out.paint.red('✗') : out.paint.yellow('?');
  const head = `${mark} ${refusal?.verdict ?? 'no row'}  ${oneLine(shorten(name, 100))}${out.paint.dim(place)}`;
  if (!refusal) return [head];
  return [
    head,
    `    With an edit of ${oneLine(refusal.file)}, ${oneLine(refusal.reason)}.`,
    ...(refusal.hint ? [`    hint: ${oneLine(refusal.hint)}`] : []),
  ];
}

function explainMisses(
  out: Screen,
  { gate, misses = [], silent = [], tried, isCutShort, lacksRows }: GateResult,
  namesGate: boolean,
): void {
  if (misses.length === 0 && silent.length === 0 && !lacksRows) return;
  out.write(
    '',
    ...(namesGate ? [out.paint.bold(oneLine(gate.name))] : []),
    ...misses.flatMap((miss) => missLines(out, miss)),
    ...silent
      .slice(0, MOST_SILENT)
      .map(({ file, why }) => `${out.paint.yellow('?')} no message  ${oneLine(file)}  ${out.paint.dim(oneLine(why))}`),
  );
  if (silent.length > 0) {
    out.say(
      out.prose(
        `The gate failed on ${silent.length === 1 ? 'that edit' : 'those edits'} without a word, so a row could not tell the check from a crash. Give each check a message, such as: || { echo "FAIL no licence"; exit 1; }`,
        0,
      ),
    );
  }
  if (isCutShort) return out.say('The --budget ran out. Run the same command again to go on from here.');
  if (misses.length + silent.length > 0 && misses.every(({ refusal }) => refusal)) return;
  const what =
    misses.length === 0
      ? 'No edit made a check of this gate fail'
      : `No edit made ${misses.length === 1 ? 'it' : 'these'} fail`;
  const edits = `${count(tried?.edits ?? 0, 'edit')} of ${count(tried?.files ?? 0, 'file')}`;
  const how =
    "planting the gate's own words and patterns, changing keys, numbers and lines, and adding and deleting files";
  out.say(
    out.prose(`${what}. It tried ${edits}: ${how}. It never changes a line of code.`, 0),
    `Mend a check that cannot fail, or list it under "exempt". For one that can, write a row: npx gate-mutate add FILE${namesGate ? ` --gate ${shellWord(gate.name)}` : ''}`,
  );
}

export async function addAutoCommand({ args, flags, signal, out, err }: Context): Promise<number> {
  const stray = OF_ONE_ROW.find((flag) => flags[flag] !== undefined);
  if (stray) throw new UsageError(`--${stray} describes one row, and --auto finds its own. Leave one of them out.`);
  if (flags.jobs !== undefined && !(Number.isInteger(flags.jobs) && flags.jobs > 0)) {
    throw new UsageError('--jobs must be a whole number, 1 or more.');
  }
  if (flags.budget === 0) throw new UsageError('--budget must be more than 0 seconds.');
  const project = await locate({ root: flags.C, table: flags.table });
  const recovered = await recoverProject(project);
  if (recovered) out.say(recovered);
  const table = await readTable(project);
  const namesGate = table.gates.size > 1;

  let [shownGate, lastSaid]: [Gate | undefined, number] = [undefined, Date.now()];
  const { allowEdits, cold, gate, budget, jobs } = flags;
  const result = await addAuto({ project, signal, allowEdits, cold, emit: showPhases(out) }, table, {
    ...{ gate, budget, jobs, label: flags.label && normalName(flags.label) },
    files: args.map((file) => toProjectGlob(project, file, flags.C)),
    onRow(own, row, found) {
      if (namesGate && own !== shownGate) out.write(out.paint.bold(oneLine(own.name)));
      [shownGate, lastSaid] = [own, Date.now()];
      out.write(rowLine(out, row, found));
    },
    onStep(text) {
      out.show(`${text}…`);
      // A log has no live line, so it gets a sign of life now and then.
      if (out.isLive || Date.now() - lastSaid < 10_000) return;
      lastSaid = Date.now();
      err.say(`${text}…`);
    },
  });
  out.show('');

  const { gates, files, warnings, interruption } = result;
  for (const one of interruption ? [] : gates) {
    if (one.skipped) out.say(`${namesGate ? one.gate.name : 'The gate'} was not searched: ${one.skipped}`);
    else explainMisses(out, one, namesGate);
  }
  const rows = sumOf(gates, (one) => one.rows.length);
  const checks = sumOf(gates, (one) => unique(one.rows.map(({ row, site }) => row.label ?? site ?? row.says)).length);
  const keys = unique(gates.flatMap((one) => (one.rows.length > 0 ? Object.keys(one.keys) : []))).filter(
    (key) => key !== 'format',
  );
  const isComplete = !gates.some(({ lacksRows, isCutShort }) => lacksRows || isCutShort);
  const saved = `Saved ${count(rows, 'row')} for ${count(checks, 'check')} in ${listed(files)}`;
  const written =
    keys.length > 0
      ? `, with the ${namesGate ? "gates'" : "gate's"} ${keys.map((key) => `"${key}"`).join(' and ')}`
      : '';
  const trials = count(
    sumOf(gates, ({ runs = 0 }) => runs),
    'trial',
  );
  const nothing =
    isComplete && !interruption
      ? 'Nothing to add: every check that the search knows of has a row.'
      : 'No row was saved.';
  out.say(
    ...(rows > 0 || !isComplete ? [''] : []),
    rows > 0 ? `${saved}${written}. That took ${trials}.` : nothing,
    ...warnings,
  );
  if (interruption) throw interruption;
  return isComplete && warnings.length === 0 ? EXIT.ok : EXIT.finding;
}
