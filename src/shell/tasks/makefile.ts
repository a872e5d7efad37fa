// Reads a makefile's rules and variables.
import path from 'node:path';
import type { Place } from '../../base/paths.js';
import { type Barrier, firstOf, notUnderstood } from '../barrier.js';
import { showCommand, type Source } from '../state.js';
import { isKnown, UNKNOWN } from '../unknown.js';

export interface Rule {
  place: Place;
  prerequisites: string[];
  recipe: (Source & { barrier?: Barrier })[];
  barrier?: Barrier;
}

export interface Variable {
  value: string;
  place?: Place;
  /** Set if it may have another value, as after a conditional that cannot be decided. */
  barrier?: Barrier;
}

export interface Makefile {
  /** The file itself, and those that it includes. */
  files: string[];
  rules: Map<string, Rule>;
  variables: Map<string, Variable>;
  exported: Set<string>;
  /** Whether a line of a recipe means the same outside make: nothing is exported, and nothing conditional. */
  isPlain: boolean;
  /** A line that could change any rule. */
  barrier?: Barrier;
}

/** The variables of the command line, which win over the makefile's, and of the environment, which lose. */
export interface Given {
  fixed: Record<string, string>;
  env: Record<string, string>;
}

const DEEPEST_REFERENCE = 8;
const LONGEST_VALUE = 10_000;
const GIVES_NOTHING = /^(info|warning|error)\s|^if .*,\s*\$\((error|warning) /s;
const ASSIGNMENT = /^((?:(?:export|override)\s+)*)([\w.-]+)\s*(:{1,3}|[?+!])?=\s*(.*)$/s;
const CONDITIONAL = /^(else\s+)?if(n?)(eq|def)\s*(.*)$/s;

/** Replaces references to variables. `lookUp` is also told of each call of a function, whose value is unknown. */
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
    const value = lookUp(name);
    expanded += /[\s:$]/.test(name) ? UNKNOWN : expandMake(value ?? '', lookUp, depth + 1);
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

/** One `ifeq` … `endif` that the reader is inside. With a barrier it cannot be decided, and every arm is read. */
interface Conditional {
  isOn: boolean;
  wasOn: boolean;
  barrier?: Barrier;
}

class MakefileReader {
  readonly makefile: Makefile = {
    files: [],
    rules: new Map(),
    variables: new Map(),
    exported: new Set(),
    isPlain: true,
  };
  private readonly conditionals: Conditional[] = [];
  /** The rules that recipe lines belong to, and whether the next such line replaces an earlier recipe. */
  private current: { rules: Rule[]; replaces: boolean } | undefined;

  constructor(
    private readonly folder: string,
    private readonly textOf: (file: string) => string | undefined,
    private readonly given: Given,
  ) {
    for (const [name, value] of Object.entries({ ...given.env, ...given.fixed })) {
      if (name !== 'SHELL' || name in given.fixed) this.makefile.variables.set(name, { value });
    }
  }

  private get barrier(): Barrier | undefined {
    return firstOf(...this.conditionals.map(({ barrier }) => barrier));
  }

  private expand(text: string): Variable {
    let barrier: Barrier | undefined;
    const value = expandMake(text, (name) => {
      const variable = this.makefile.variables.get(name);
      barrier ??= variable?.barrier;
      return variable?.value;
    });
    return { value, barrier };
  }

  private wordsOf = (text: string): string[] => this.expand(text).value.match(/[^\s|]+/g) ?? [];

  private holds(test: string, operands: string): boolean | undefined {
    const [, ...sides] = /^\((.*?),\s*(.*)\)$/s.exec(operands) ?? /^["'](.*)["']\s+["'](.*)["']$/s.exec(operands) ?? [];
    const values = (test === 'def' ? [`$(${operands})`] : sides).map((side) => this.expand(side));
    if (values.length === 0 || values.some(({ value, barrier }) => barrier ?? !isKnown(value))) return undefined;
    return test === 'def' ? values[0]?.value !== '' : values[0]?.value.trim() === values[1]?.value;
  }

  /** Gives whether the line is a part of a conditional. */
  private readConditional(line: string, place: Place): boolean {
    const [, isElse, not, test, operands = ''] = CONDITIONAL.exec(line) ?? [];
    if (!test && line !== 'else' && line !== 'endif') return false;
    const before = test && !isElse ? undefined : this.conditionals.pop();
    if (line === 'endif') return true;
    const holds = test ? this.holds(test, operands) : true;
    const isOn = !before?.wasOn && (holds === undefined || holds !== Boolean(not));
    const barrier = firstOf(before?.barrier, holds === undefined && notUnderstood(`\`${showCommand(line)}\``, place));
    this.conditionals.push({ isOn, barrier, wasOn: Boolean(before?.wasOn) || (isOn && !barrier) });
    return true;
  }

  private assign([, prefix = '', name = '', operator, text = '']: string[], place: Place): void {
    const { variables, exported } = this.makefile;
    const before = variables.get(name);
    if (prefix.includes('export')) exported.add(name);
    if ((operator === '?' && before) || (name in this.given.fixed && !prefix.includes('override'))) return;
    const now = operator?.startsWith(':') ? this.expand(text) : undefined;
    const own = operator === '!' ? UNKNOWN : (now?.value.replaceAll('$', '$$$$') ?? text);
    const value = operator === '+' && before ? `${before.value} ${own}` : own;
    const barrier = firstOf(this.barrier, now?.barrier, operator === '+' && before?.barrier);
    variables.set(name, { value, place, barrier });
  }

  private readRule(targets: string, colons: string, rest: string, place: Place): void {
    const { rules } = this.makefile;
    const [prerequisites = '', inline] = rest.split(/;(.*)/s);
    const own = this.wordsOf(targets).map((target) => {
      const rule = rules.get(target) ?? { place, prerequisites: [], recipe: [] };
      rule.prerequisites.push(...this.wordsOf(prerequisites));
      if (!target.startsWith('.')) rule.barrier ??= firstOf(this.barrier, this.expand(prerequisites).barrier);
      rules.set(target, rule);
      return rule;
    });
    this.current = { rules: own, replaces: colons === ':' && !this.barrier };
    if (inline !== undefined) this.addRecipeLine(inline, place);
  }

  private addRecipeLine(text: string, place: Place): void {
    const { current, barrier } = this;
    if (!current) return;
    for (const rule of current.rules) {
      rule.recipe = [...(current.replaces ? [] : rule.recipe), { text, place, barrier }];
    }
    current.replaces = false;
  }

  private readLine(line: string, place: Place): void {
    const { makefile } = this;
    const assignment = ASSIGNMENT.exec(line);
    const [, targets, colons = '', rest = ''] = /^((?:\$\([^()]*\)|[^:=])+)(::?)(.*)$/s.exec(line) ?? [];
    const forTargets = ASSIGNMENT.exec(rest.trim());
    const unknown = notUnderstood(`\`${showCommand(line)}\``, place);
    this.current = undefined;
    if (assignment) {
      this.assign(assignment, place);
      if (assignment[2] === '.RECIPEPREFIX') makefile.barrier ??= unknown;
    } else if (/^[-s]?include\s/.test(line)) {
      for (const other of this.wordsOf(line).slice(1)) {
        const isRead = this.read(path.resolve(this.folder, other));
        if (!isRead && line.startsWith('include')) makefile.barrier ??= unknown;
      }
    } else if (/^(export|unexport|vpath)\b/.test(line)) {
      if (line.startsWith('export')) this.wordsOf(line).forEach((name) => makefile.exported.add(name));
    } else if (/^\$[({](eval|call|foreach)\b/.test(line)) {
      makefile.barrier ??= unknown;
    } else if (targets && forTargets) {
      // The value holds only for some targets and what they need, so any line that uses it is in doubt.
      const name = forTargets[2] ?? '';
      if (!makefile.variables.has(name)) this.assign(forTargets, place);
      makefile.variables.set(name, { value: makefile.variables.get(name)?.value ?? '', barrier: unknown });
    } else if (targets) {
      this.readRule(targets, colons, rest, place);
    } else if (this.wordsOf(line).length > 0) {
      makefile.barrier ??= unknown;
    }
  }

  /** Gives whether there is such a file. */
  read(file: string): boolean {
    const { makefile } = this;
    const text = this.textOf(file);
    if (text === undefined || makefile.files.includes(file)) return text !== undefined;
    makefile.files.push(file);
    let isInDefine = false;
    for (const [raw, number] of logicalLines(text)) {
      const place = { file, line: number };
      const line = raw
        .replace(/\\\r?\n\s*/g, ' ')
        .replace(/(?<!\\)#.*/s, '')
        .trim();
      const isOn = this.conditionals.every((one) => one.isOn);
      const defined = /^(?:(?:export|override)\s+)*define\s+([^\s=]+)/.exec(raw)?.[1];
      if (/^(export|ifn?eq|ifn?def|\.?SHELL|\.ONESHELL|\.EXPORT_ALL)/.test(raw)) makefile.isPlain = false;
      if (isInDefine || defined) {
        if (defined) makefile.variables.set(defined, { value: UNKNOWN, barrier: notUnderstood('`define`', place) });
        isInDefine = line !== 'endef';
      } else if (raw.startsWith('\t') && this.current) {
        if (isOn) this.addRecipeLine(raw.slice(1), place);
      } else if (!this.readConditional(line, place) && isOn && line !== '') {
        this.readLine(line, place);
      }
    }
    return true;
  }
}

export function readMakefile(
  file: string,
  textOf: (file: string) => string | undefined,
  given: Given = { fixed: {}, env: {} },
): Makefile | undefined {
  const reader = new MakefileReader(path.dirname(file), textOf, given);
  return reader.read(file) ? reader.makefile : undefined;
}
