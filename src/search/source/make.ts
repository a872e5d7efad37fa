// What a makefile tells of a gate: the targets that its goals lead to, and the literals of their recipes.
import { hole, type Literal, shifted } from './literal.js';
import type { Message } from './messages.js';
import { shellLiterals } from './shell-literals.js';

export const isMakefile = (file = ''): boolean => /(^|\/)(GNU)?makefile$|\.mk$/i.test(file);

const RULE = /^(\w[\w./-]*) *:(?!=)(?:.*\\\n)*.*\n?(?:(?:#.*\n|\n)*\t(?:.*\\\n)*.*\n?)*/gm;

const blank = (text: string): string => text.replace(/./g, ' ');

/** Takes the place of the first `$` of `$$`. */
const FILLER = '\uf8fd';
const MAKE_VARIABLE = /^(?:export +)?\w+ *[:?+]?= *((?:.*\\\n)*.*)/gm;

/** Reads a makefile's recipes as the shell script that they nearly are. Each character stays in its place. */
export function makeLiterals(source: string): Literal[] {
  const values = Array.from(source.matchAll(MAKE_VARIABLE), ({ 0: line, 1: value = '', index }): Literal[] => {
    const [start, end] = [index + line.length - value.length, index + line.length];
    const command = /^\$\((?:shell|wildcard) (.*)\)$/.exec(value)?.[1];
    if (command) return shifted(shellLiterals(`: ${command}`), start);
    const text = value.replace(/\\\n/g, ' ').replace(/\$\((\w+)\)/g, (_, name: string) => hole(name));
    return [
      {
        kind: /^\d+$/.test(text) ? 'number' : 'text',
        text: text.replaceAll('$$', '$').replace(/^(["'])(.*)\1$/, '$2'),
        start,
        end,
      },
    ];
  });
  const script = source
    .replace(MAKE_VARIABLE, blank)
    .replace(/(?<!\$)\$\((\w+)\)/g, '$${$1}')
    .replaceAll('$$', `${FILLER}$`)
    .replace(/^\t[@+-]+|(?<!\\\n)^[^\s#].*/gm, blank);
  const recipes = shellLiterals(script).map((one) => ({ ...one, text: one.text.replaceAll(FILLER, '') }));
  return [...values.flat(), ...recipes].filter(({ text }) => text !== '').sort((a, b) => a.start - b.start);
}

export const targetsOf = (makefile: string): Message[] =>
  Array.from(makefile.matchAll(RULE), ({ 0: rule, 1: name = '', index: start }) => ({
    ...{ role: 'target' as const, pieces: [name], sentence: name, start, end: start + rule.length },
    ...{ literals: [], stops: false, fails: false },
  })).filter(({ start, end }) => makefile.slice(start, end).includes('\n\t'));

/** The makefile with blanks in place of the rules that `callers`, the gate's commands and scripts, never lead to. */
export function withoutIdleRules(makefile: string, callers: string): string {
  const rules = Array.from(makefile.matchAll(RULE), ([rule, name = '']) => ({ name, rule }));
  const variables = Array.from(makefile.matchAll(MAKE_VARIABLE), ([rule]) => ({
    name: /\w+(?= *\W?=)/.exec(rule)![0],
    rule,
  }));
  const wordsIn = (text: string) => text.replace(/#.*|^\t(?!.*\bmake\b).*/gim, '').match(/[\w./-]+/g) ?? [];
  const reached = new Set(wordsIn(callers.match(/\bmake\b.*/g)?.join('\n') ?? ''));
  if (!rules.some(({ name }) => reached.has(name))) return makefile;
  // A set visits what is added to it while it is walked.
  for (const word of reached) {
    for (const { rule } of [...rules, ...variables].filter(({ name }) => name === word)) {
      for (const next of wordsIn(rule)) reached.add(next);
    }
  }
  return makefile.replace(RULE, (rule, name: string) => (reached.has(name) ? rule : blank(rule)));
}
