import fs from 'node:fs';
import path from 'node:path';
import { asList } from '../base/collections.js';
import { EXIT, UsageError } from '../base/errors.js';
import { count, listed } from '../base/words.js';
import { mayBeSettings } from '../files/kind.js';
import { locateOrStart, readTableIfAny, recoverProject } from '../project/project.js';
import { oneLine } from '../report/text.js';
import { leftOutLines, withoutPath } from '../setup/init/first-gates.js';
import { installHook } from '../setup/init/hook.js';
import { init, type Initialised } from '../setup/init/init.js';
import { findTableFiles } from '../table/find.js';
import { type Context, showProgress } from './context.js';

function gateLine({ name, gate, needed, members }: Initialised['gates'][number]): string {
  const title = `${name === 'gate' ? 'The gate' : name} (${oneLine(gate.each ?? withoutPath(gate.run ?? ''))})`;
  if (members) {
    return `${title} is ${count(members, 'gate')}${needed ? ', all green' : ''}. Each needs at least one row.`;
  }
  if (!needed?.length || gate.format === 'exit') {
    return `${title} ${needed ? 'is green' : 'was not run'}, and needs at least one row.`;
  }
  const need = `${count(needed.length, 'check')} ${needed.length === 1 ? 'needs' : 'need'} a row`;
  return `${title} is green. ${need}: ${oneLine(listed(needed, 12))}`;
}

/** Known tools get their rows from an audit, and a project's own scripts from the search. */
function offers(gates: Initialised['gates']): string[] {
  const isOfTools = ({ tools, files, gate }: Initialised['gates'][number]) =>
    tools.length > 0 && !gate.checks && gate.format !== 'pre-commit' && files.every(mayBeSettings);
  const commands = [
    ['npx gate-mutate add FILE', 'write one yourself: break a scratch copy of FILE in $EDITOR'],
    ...(gates.some(({ tools }) => tools.length > 0)
      ? [['npx gate-mutate audit --write', 'let stock faults find them for linters, compilers and tests']]
      : []),
    ...(gates.every(isOfTools) ? [] : [['npx gate-mutate add --auto', 'find them for each check of your own scripts']]),
  ];
  const width = Math.max(...commands.map(([command]) => command!.length));
  return ['To get rows:', ...commands.map(([command, what]) => `  ${command!.padEnd(width)}  # ${what}`)];
}

function paragraphsOf(file: string, initialised: Initialised): string[] {
  const { gates, red, leftOut, warning } = initialised;
  const paragraphs = [
    [`Wrote ${file}.`],
    leftOutLines(leftOut),
    ...red.map((why) => [
      why,
      'It is not in the table. Once it passes, add it with: npx gate-mutate init --gate COMMAND',
    ]),
    gates.map(gateLine),
    asList(warning),
  ];
  return paragraphs.filter((lines) => lines.length > 0).map((lines) => lines.join('\n'));
}

export async function initCommand(context: Context): Promise<number> {
  const { flags, signal, out } = context;
  const project = await locateOrStart({ root: flags.C });
  const existing = await findTableFiles(project.projectRoot, []);
  if (flags.gates?.some((command) => command.trim() === '')) throw new UsageError('--gate needs a command.');
  if (flags.hook && !project.repository) throw new UsageError('--hook needs a git repository. Run git init first.');
  if (existing.length > 0 && !flags.gates) {
    out.say(`There is a table already, and it was left alone: ${listed(existing)}`);
  } else {
    const recovered = await recoverProject(project);
    if (recovered) out.say(recovered);
    const spec = { project, signal, cold: flags.cold, emit: showProgress(context) };
    const gates: Initialised['gates'] = [];
    for (const command of flags.gates ?? [undefined]) {
      const initialised = await init(spec, { command, run: flags.run, table: await readTableIfAny(project) });
      const file = path.relative('.', path.join(project.projectRoot, initialised.file));
      out.show('');
      out.say(paragraphsOf(file, initialised).join('\n\n'), '');
      gates.push(...initialised.gates);
    }
    out.say(offers(gates).join('\n'));
  }
  if (flags.hook) out.say('', await installHook(project, fs.realpathSync(process.argv[1]!)));
  if (flags.hook && existing.length === 0) {
    out.say('The hook will refuse commits until you have added the rows and staged the table.');
  }
  return EXIT.ok;
}
