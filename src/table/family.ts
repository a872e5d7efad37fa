// A gate with `each` is a family: one gate for each file that matches, named by the file's path.
import path from 'node:path';
import { asList } from '../base/collections.js';
import type { GateDefinition } from './schema.js';

/** Gives the files that match a glob, relative to the project root. */
export type FileLister = (glob: string) => Promise<string[]>;

export const listOnDisk =
  (cwd: string): FileLister =>
  async (pattern) => {
    const ignore = ['**/{.git,node_modules,.venv}/**'];
    const { default: glob } = await import('fast-glob');
    const found = glob.sync(pattern, {
      cwd,
      dot: true,
      followSymbolicLinks: false,
      onlyFiles: false,
      markDirectories: true,
      suppressErrors: true,
      ignore,
    });
    return found.filter((file) => !file.endsWith('/')).map((file) => path.normalize(file));
  };

const VARIABLE = /\$GATE_MUTATE_FILE\b|\$\{GATE_MUTATE_FILE\}/g;

/** The gate of one file. `own` are the keys that the table gives that file alone. */
export function memberOf(family: GateDefinition, file: string, own?: GateDefinition): GateDefinition {
  const { run, checks, ...shared } = { ...family, ...own };
  const fromCwd = path.relative(shared.cwd ?? '.', file);
  const program = `./${fromCwd}`.replace(/^\.\/(?=\.\.\/)/, '');
  // A name that a shell would act on is left to the variable.
  const isPlain = /^\w[\w@./+-]*$|^\.[\w./-]+$/.test(fromCwd);
  const filled = (text: string, value = fromCwd) => text.replace(VARIABLE, () => value);
  const command =
    run === undefined
      ? isPlain
        ? program
        : [program]
      : Array.isArray(run)
        ? run.map((one) => filled(one))
        : isPlain
          ? filled(run)
          : run;
  const listed =
    typeof checks === 'object' && checks.files
      ? { ...checks, files: asList(checks.files).map((one) => filled(one, file)) }
      : checks;
  return {
    ...{ ...shared, each: undefined, run: command, checks: listed },
    env: { ...shared.env, GATE_MUTATE_FILE: fromCwd },
    sources:
      shared.sources === undefined ? undefined : [file, ...asList(shared.sources).map((one) => filled(one, file))],
  };
}
