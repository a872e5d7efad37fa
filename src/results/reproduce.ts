import { asList } from '../base/collections.js';
import { shellWord } from '../base/words.js';

/** The flags that say which project and table a command is about. */
export interface Whereabouts {
  root?: string;
  table?: string | string[];
}

/** A command that can be pasted into the folder where this one ran. `words` are the subcommand and its arguments. */
export function commandFor({ root, table }: Whereabouts, words: string[]): string {
  const where = [...(root === undefined ? [] : ['-C', root]), ...asList(table).flatMap((glob) => ['--table', glob])];
  return ['npx', 'gate-mutate', ...where, ...words].map(shellWord).join(' ');
}
