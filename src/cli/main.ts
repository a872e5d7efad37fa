import { CommanderError } from 'commander';
import { EXIT, UsageError } from '../base/errors.js';
import { Screen } from '../report/screen.js';
import { toJson } from '../report/text.js';
import { conclude, emptyReport } from '../results/findings.js';
import { causeOf, OutputLost, watchForInterruption } from './context.js';
import { parseArguments } from './program.js';

const signal = watchForInterruption();

async function main(argv: string[]): Promise<number> {
  const [out, err] = [new Screen(process.stdout), new Screen(process.stderr)];
  try {
    const { load, args, flags } = parseArguments(argv);
    // Whatever a code table logs must stay out of the JSON.
    if (flags.json) globalThis.console = new (await import('node:console')).Console(process.stderr);
    return await (
      await load()
    )({ args, flags, signal, out, err });
  } catch (thrown) {
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return EXIT.ok;
    const misuse = thrown instanceof CommanderError && new UsageError(`${thrown.message}\nSee: npx gate-mutate --help`);
    const error = causeOf(misuse || thrown, signal);
    out.show('');
    if (argv.includes('--json')) process.stdout.write(toJson(conclude(emptyReport(), [error])));
    err.say(error.message);
    return error.exitCode;
  }
}

const flushed = (stream: NodeJS.WriteStream) => new Promise((resolve) => stream.write('', resolve));

// A table's own code may call process.exit(0), or await what never comes, and neither may pass for success.
function onEarlyExit(): void {
  process.stderr.write(
    'gate-mutate ended early: a code table called process.exit, or awaits a promise that never settles.\n',
  );
  process.exitCode = EXIT.usage;
}

process.on('exit', onEarlyExit);
void main(process.argv.slice(2)).then(async (exitCode) => {
  process.off('exit', onEarlyExit);
  process.exitCode = exitCode;
  // A code table may have left a timer running, so the end is not left to the event loop.
  await Promise.all([flushed(process.stdout), flushed(process.stderr)]);
  // A stream tells of a failed write a moment later.
  await new Promise(setImmediate);
  const lost = signal.reason instanceof OutputLost && exitCode <= EXIT.finding ? signal.reason : undefined;
  if (lost) await new Promise((resolve) => process.stderr.write(`${lost.message}\n`, resolve));
  process.exit(lost?.exitCode ?? exitCode);
});
