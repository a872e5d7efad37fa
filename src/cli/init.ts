import fs from 'node:fs';
import path from 'node:path';
import { asList } from '../base/collections.js';
import { EXIT, UsageError } from '../base/errors.js';
import { count, listed } from '../base/words.js';
import { locateOrStart, recoverProject } from '../project/project.js';
import { oneLine } from '../report/text.js';
import { addCommand } from '../results/findings.js';
import { FIRST_TABLE } from '../setup/draft-table.js';
import { leftOutLines } from '../setup/first-gates.js';
import { installHook } from '../setup/hook.js';
import { init, type Initialised, type WrittenGate } from '../setup/init.js';
import { findTableFiles } from '../table/find.js';
import { type Context, showProgress } from './context.js';

const MOST_LISTED = 40;

function nextSteps({ name, gate, needed }: WrittenGate): string[] {
  // Without the setting of PATH that a stage of a package script starts with.
  const title = `${name === 'gate' ? 'The gate' : name} (${oneLine(gate.run.replace(/^(export )?PATH="[^"]*"( &&)? /, ''))})`;
  if (!needed?.length || gate.format === 'exit') {
    return [`${title} ${needed ? 'is green' : 'was not run'}, and needs at least one row:`, `  ${addCommand(name)}`];
  }
  const commands = needed.slice(0, MOST_LISTED).map((check) => `  ${oneLine(addCommand(name, check))}`);
  const rest = needed.length > MOST_LISTED ? [`  and ${needed.length - MOST_LISTED} more`] : [];
  const need = `${count(needed.length, 'check')} ${needed.length === 1 ? 'needs' : 'need'} a row`;
  return [`${title} is green. ${need}:`, ...commands, ...rest];
}

function paragraphsOf(file: string, { gates, red, leftOut, warning }: Initialised): string[] {
  const paragraphs = [
    [`Wrote ${file}.`],
    leftOutLines(leftOut),
    ...red.map((why) => [why, `It is not in the table. Once it passes, add it under "gates" in ${file}.`]),
    gates.flatMap(nextSteps),
    ['FILE is one that the check watches. A scratch copy opens in $EDITOR: break it and save.'],
    ['The quick way to rows is to let stock faults find them:', '  npx gate-mutate audit --write'],
    asList(warning),
  ];
  return paragraphs.filter((lines) => lines.length > 0).map((lines) => lines.join('\n'));
}

export async function initCommand(context: Context): Promise<number> {
  const { flags, signal, out } = context;
  const project = await locateOrStart({ root: flags.C });
  const existing = await findTableFiles(project.projectRoot, []);
  if (flags.gate?.trim() === '') throw new UsageError('--gate needs a command.');
  if (flags.hook && !project.repository) throw new UsageError('--hook needs a git repository. Run git init first.');
  if (existing.length > 0) {
    if (flags.gate) {
      throw new UsageError(`There is a table already, and init overwrites nothing. Set the gate in ${existing[0]}.`);
    }
    out.say(`There is a table already, and it was left alone: ${listed(existing)}`);
  } else {
    const recovered = await recoverProject(project);
    if (recovered) out.say(recovered);
    const spec = { project, signal, cold: flags.cold, emit: showProgress(context) };
    const initialised = await init(spec, { command: flags.gate, run: flags.run });
    out.show('');
    out.say(paragraphsOf(path.relative('.', path.join(project.projectRoot, FIRST_TABLE)), initialised).join('\n\n'));
  }
  if (flags.hook) out.say('', await installHook(project, fs.realpathSync(process.argv[1]!)));
  if (flags.hook && existing.length === 0) {
    out.say('The hook will refuse commits until you have added the rows and staged the table.');
  }
  return EXIT.ok;
}
