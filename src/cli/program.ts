import { Command } from 'commander';
import { UsageError } from '../base/errors.js';
import { VERSION } from '../base/version.js';
import type { CommandFunction } from './context.js';
import { type Flags, gatesFlag, gather, sharedFlags } from './flags.js';

export interface Invocation {
  load: () => Promise<CommandFunction>;
  args: string[];
  flags: Flags;
}

const EXAMPLES = `
Examples:
  gate-mutate init                   find your gate, and start a table
  gate-mutate add --auto             find a row for each of its checks
  gate-mutate                        prove every row
  gate-mutate init --hook            install the pre-commit hook
  gate-mutate add config.json        break a file yourself, and save the row
  gate-mutate run secrets --verbose  prove one row, and show all of it
  gate-mutate --changed origin/main  prove the rows that a branch could affect

Exit codes:
  0  passed                3  nothing could be measured
  1  a finding             4  the working tree changed
  2  wrong flags or table

The manual is in this package's docs/ folder. Start with guide.md.`;

const SELECTING = ['-C', '--table', '--changed', '--staged', '--shard', '--failed', '--json'];
const OF_COPIES = ['--jobs', '--timeout', '--allow-edits', '--cold'];
const OF_A_RUN = [
  ...OF_COPIES,
  '--in-place',
  '--strict',
  '--no-skips',
  '--bail',
  '--trials',
  '--fast',
  '--budget',
  '--verbose',
];

/** Throws commander's own error after printing the help or the version, and for a usage error. */
export function parseArguments(argv: string[]): Invocation {
  let invocation!: Invocation;
  const program = new Command('gate-mutate')
    .description(
      'Prove that each check of your gate can fail. Each row of the table in mutations/ breaks what one check watches, in a private copy. The gate must then fail, and name that check.',
    )
    .usage('[command] [options]')
    .version(VERSION, '--version')
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .addHelpText('after', EXAMPLES);
  for (const option of sharedFlags()) program.addOption(option);

  /** Each command is loaded only when it is called. `takes` lists the shared flags that mean something to it. */
  function command(usage: string, summary: string, load: Invocation['load'], takes?: string[]): Command {
    const own = program.command(usage, { isDefault: !takes }).description(summary);
    const shared = program.options.filter((option) => option.long !== '--version');
    const allowed = shared.filter((option) => takes?.includes(option.long ?? option.short!) ?? true);
    own.addHelpText(
      'after',
      `\nIt also takes these, which gate-mutate --help explains:\n  ${allowed.map(({ long, short }) => long ?? short).join(' ')}`,
    );
    return own.action(() => {
      const stray = shared.find(
        (option) => !allowed.includes(option) && program.getOptionValueSource(option.attributeName()) === 'cli',
      );
      if (stray) {
        throw new UsageError(
          `${stray.long} does not go with "${own.name()}". See: npx gate-mutate ${own.name()} --help`,
        );
      }
      invocation = { load, args: own.args, flags: own.optsWithGlobals() };
    });
  }

  const run = () => import('./run.js');
  const recover = () => import('./recover.js');
  command('init', 'find your gate, and start a table', async () => (await import('./init.js')).initCommand, [
    '-C',
    '--cold',
  ])
    .addOption(gatesFlag('use this gate; if there is a table, add the gate to it'))
    .option('--no-run', 'write the table without running the gate')
    .option('--hook', 'install a pre-commit hook');
  command(
    'add [file...]',
    'try a mutation and save it as a row, or find rows with --auto',
    async () => (await import('./add.js')).addCommand,
    ['-C', '--table', '--allow-edits', '--cold', '--jobs', '--budget', '--in-place'],
  )
    .option('--auto', 'find rows for the checks that have none; any files narrow the search')
    .option('--append <text>', 'add this text at the end')
    .option('--find <text>', 'replace this text, which occurs once…')
    .option('--with <text>', '…with this')
    .option('--create <text>', 'plant the file with this text')
    .option('--delete', 'delete the file')
    .option('--label <label>', 'the check that must fail (default: the one that does)')
    .option('--says <text>', 'words that the failure must print (default: some of its own)')
    .option('--gate <name>', 'the gate to try (default: each)')
    .option('--gap <reason>', 'save a row that the gate does not catch, as a known gap')
    .addHelpText('after', '\nWith no mutation given, a scratch copy of the file opens in $EDITOR for you to break.');
  command('run [id-or-label...]', 'prove the rows (the default)', async () => (await run()).runCommand);
  command(
    'audit [path...]',
    'find the files that your tools miss',
    async () => (await import('./audit.js')).auditCommand,
    [...OF_COPIES, '-C', '--table', '--in-place', '--budget', '--json', '--report', '--verbose'],
  )
    .addOption(gatesFlag())
    .option('--probe <name>', 'plant only this kind of fault (repeatable)', gather)
    .option('--write', 'save what was measured as rows of the table');
  command('ci', 'tell whether a failing check fails the pipeline', async () => (await import('./ci.js')).ciCommand, [
    '-C',
    '--table',
    '--strict',
    '--json',
    '--report',
    '--verbose',
  ]).addOption(gatesFlag());
  command(
    'compare [ref]',
    'fail a change that weakens the gate',
    async () => (await import('./compare.js')).compareCommand,
    [...OF_COPIES, '-C', '--table', '--staged', '--strict', '--json', '--report', '--verbose'],
  )
    .allowExcessArguments(false)
    .addOption(gatesFlag())
    .option('--accept <id>', 'accept the finding with this id (repeatable)', gather);
  command(
    'check [id-or-label...]',
    'validate the table, without running the gate',
    async () => (await import('./check.js')).checkCommand,
    [...SELECTING, '--in-place', '--verbose'],
  );
  command(
    'list [id-label-or-file...]',
    'show the rows that "run" would prove',
    async () => (await import('./list.js')).listCommand,
    [...SELECTING, ...OF_A_RUN],
  ).option('--diff', 'show what each mutation does');
  command(
    'repair [id-or-label...]',
    'update rows after files were renamed or edited',
    async () => (await import('./repair.js')).repairCommand,
    [...OF_COPIES, '-C', '--table'],
  );
  command(
    'report <file.json...>',
    'merge shards, or write a report in another format',
    async () => (await run()).reportCommand,
    ['-C', '--json', '--report', '--verbose'],
  );
  command(
    'status',
    'exit 3 if an --in-place run is active or was killed',
    async () => (await recover()).statusCommand,
    ['-C', '--json'],
  );
  command(
    'recover',
    'restore the tree after an --in-place run was killed',
    async () => (await recover()).recoverCommand,
    ['-C', '--json'],
  );
  program.parse(argv, { from: 'user' });
  return invocation;
}
