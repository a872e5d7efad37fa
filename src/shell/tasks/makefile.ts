import path from 'node:path';
import type { Place } from '../../base/paths.js';
import type { Source } from '../state.js';
import { UNKNOWN } from '../unknown.js';

export interface Rule {
  place: Place;
  prerequisites: string[];
  recipe: Source[];
}

export interface Makefile {
  /** The file itself, and those that it includes. */
  files: string[];
  rules: Map<string, Rule>;
  variables: Map<string, string>;
  /** Whether a line of a recipe means the same outside make: nothing is exported, and nothing conditional. */
  isPlain: boolean;
}

const DEEPEST_REFERENCE = 8;
const LONGEST_VALUE = 10_000;
const GIVES_NOTHING = /^(info|warning|error|eval)\s|^if .*,\s*\$\((error|warning) /s;
const ASSIGNMENT = /^(?:(?:export|override)\s+)*([\w.-]+)\s*(:{1,3}|[?+!])?=\s*(.*)$/s;

/** Replaces references to variables. What a function of make would give is unknown. */
export function expandMake(text: string, lookUp: (name: string) => string | undefined, depth = 0): string {
  if (depth > DEEPEST_REFERENCE || text.length > LONGEST_VALUE) return UNKNOWN;
  let expanded = '';
  for (let at = 0; at < text.length && expanded.length <= LONGEST_VALUE; at++) {
    if (text[at] !== '$' || text[++at] === '$') {
      expanded += text[at];
      continue;
    }
    const [start, open] = [at, text[at] ?? ''];
    const close = { '(': ')', '{': '}' }[open];
    for (let nesting = close ? 1 : 0; nesting > 0 && ++at < text.length;) {
      nesting += Number(text[at] === open) - Number(text[at] === close);
    }
    const name = close ? text.slice(start + 1, at) : open;
    if (GIVES_NOTHING.test(name)) continue;
    expanded += /[\s:$]/.test(name) ? UNKNOWN : expandMake(lookUp(name) ?? '', lookUp, depth + 1);
  }
  return expanded;
}

function* logicalLines(text: string): Generator<[line: string, number: number]> {
  let number = 1;
  for (const line of text.split(/(?<!\\\r?)\r?\n/)) {
    yield [line, number];
    number += line.split('\n').length;
  }
}

/** Reads rules and variables. Both arms of a conditional count. */
export function readMakefile(first: string, textOf: (file: string) => string | undefined): Makefile | undefined {
  const makefile: Makefile = { files: [], rules: new Map(), variables: new Map(), isPlain: true };
  const { files, rules, variables } = makefile;
  const wordsOf = (text: string) => expandMake(text, (name) => variables.get(name)).match(/[^\s|]+/g) ?? [];

  function read(file: string): void {
    const text = files.includes(file) ? undefined : textOf(file);
    if (text === undefined) return;
    files.push(file);
    let current: Rule[] = [];
    let isInDefine = false;
    for (const [raw, number] of logicalLines(text)) {
      const place = { file, line: number };
      const line = raw
        .replace(/\\\r?\n\s*/g, ' ')
        .replace(/(?<!\\)#.*/s, '')
        .trim();
      const [, name, operator, value = ''] = ASSIGNMENT.exec(line) ?? [];
      const [, targets, prerequisites = '', inline] = /^([^:=]+)::?([^=;]*)(?:;(.*))?$/s.exec(line) ?? [];
      if (/^(export|ifn?eq|ifn?def|\.?SHELL|\.ONESHELL|\.EXPORT_ALL)/.test(raw)) makefile.isPlain = false;
      if (isInDefine || /^define\s/.test(raw)) {
        if (!isInDefine) variables.set(line.split(/\s+/)[1]!, UNKNOWN);
        isInDefine = line !== 'endef';
      } else if (raw.startsWith('\t') && current.length > 0) {
        for (const rule of current) rule.recipe.push({ text: raw.slice(1), place });
      } else if (name) {
        const before = variables.get(name);
        const now = operator?.startsWith(':') ? wordsOf(value).join(' ').replaceAll('$', '$$$$') : value;
        if (operator === '?' && before !== undefined) continue;
        variables.set(name, operator === '!' ? UNKNOWN : operator === '+' ? `${before ?? ''} ${now}` : now);
      } else if (/^[-s]?include\s/.test(line)) {
        for (const other of wordsOf(line).slice(1)) read(path.resolve(path.dirname(first), other));
      } else if (targets) {
        current = wordsOf(targets).map((target) => {
          const rule = rules.get(target) ?? { place, prerequisites: [], recipe: [] };
          rule.prerequisites.push(...wordsOf(prerequisites));
          if (inline?.trim()) rule.recipe.push({ text: inline, place });
          rules.set(target, rule);
          return rule;
        });
      }
    }
  }
  read(first);
  return files.length > 0 ? makefile : undefined;
}
