import type { Assignment, ParsedScript } from 'unbash';
import { expandText, expandWord, type Scope } from './expand.js';
import type { State } from './state.js';
import { SETTING } from './unknown.js';

const SPECIAL = new Map<string, (state: State) => string | number>([
  ['?', ({ status }) => status],
  ['#', ({ argv }) => argv.length - 1],
  ['!', ({ jobs }) => jobs.length],
  ['PWD', ({ cwd }) => cwd],
  ['BASH_SOURCE', ({ source }) => source.place.file],
]);

/** The variables and parameters of a shell process. */
export abstract class Variables implements Scope {
  constructor(readonly state: State) {}

  abstract substitute(script: ParsedScript): string;

  get(name: string): string[] | undefined {
    const { argv, variables, inherited } = this.state;
    if (/^\d+$/.test(name)) return Number(name) < argv.length ? [argv[Number(name)]!] : undefined;
    if (name === '@' || name === '*') return argv.slice(1);
    if (SPECIAL.has(name)) return [String(SPECIAL.get(name)!(this.state))];
    return variables.get(name) ?? (Object.hasOwn(inherited, name) ? [inherited[name]!] : undefined);
  }

  set(name: string, value: string): void {
    this.state.variables.set(name, [value]);
  }

  /** A name in lower case, or one that the script sets somewhere, is taken not to come from the environment. */
  missing(name: string): string {
    const isOwn = /^(\d+|[a-z]\w*)$/.test(name) || this.state.source.text.includes(`${name}=`);
    return isOwn && !name.startsWith('npm_') ? '' : SETTING;
  }

  protected assign({ name, value, append, index }: Assignment): void {
    const before = append || index ? (this.get(name) ?? []) : [];
    if (value.type === 'Word' && !index) return this.set(name, (before[0] ?? '') + expandText(value, this));
    const added =
      value.type === 'Word' ? [expandText(value, this)] : value.elements.flatMap((word) => expandWord(word, this));
    this.state.variables.set(name, [...before, ...added]);
  }

  /** What a program is started with. `own` are the names and values that are set for it alone. */
  protected environment(own: string[][]): Record<string, string> {
    const { inherited, exported, variables } = this.state;
    const entries = [...own];
    for (const [name, [value = '']] of variables) {
      if (exported.has(name) || Object.hasOwn(inherited, name)) entries.unshift([name, value]);
    }
    return entries.length === 0 ? inherited : { ...inherited, ...(Object.fromEntries(entries) as object) };
  }
}
