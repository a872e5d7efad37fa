import { data, Evaluator, type Expr, Lexer, Parser } from '@actions/expressions';
import { isRecord } from '../../base/collections.js';
import { cached } from '../../base/cached.js';
import { showCommand } from '../../shell/state.js';
import { type Decide, isKnown, SETTING, UNKNOWN } from '../../shell/unknown.js';
import type { Config } from '../config.js';

/** GitHub's contexts as plain data, with the status that `success()` and `failure()` report. */
export interface Contexts extends Record<string, unknown> {
  github: object;
  /** The `github` context of an everyday event: no draft, no label, no bot, no fork. */
  everyday: object;
  status: 'success' | 'failure' | 'skipped';
}

/** An object of which only some keys are known. */
export const partly = (known: object = {}): object => ({ ...known, [UNKNOWN]: UNKNOWN });

/** The repository's name or owner, which is taken to be whatever a workflow compares it with. */
export const OWN_NAME = 'this repository';

const NAMES = 'github env vars job jobs steps runner secrets strategy matrix needs inputs'.split(' ');
const FUNCTIONS = ['success', 'failure', 'always', 'cancelled', 'hashfiles'];
const TEMPLATE = /\$\{\{((?:[^'}]|'[^']*')*)\}\}/g;

type Data = data.ExpressionData;
type Node<Visit extends keyof Evaluator> = Parameters<Evaluator[Visit]>[0];

const unknown = new data.StringData(UNKNOWN);
const isOpen = (value: Data): boolean => value.kind === data.Kind.String && !isKnown(value.value);
const isTruthy = (value: Data): boolean =>
  !value.primitive || (value.kind === data.Kind.String ? value.value !== '' : Boolean(value.number()));

function toData(value: unknown): Data {
  if (Array.isArray(value)) return new data.Array(...value.map(toData));
  return isRecord(value) ? new Fields(value) : data.reviver('', value ?? null);
}

/** Converts only the keys that are asked for. */
class Fields extends data.Dictionary {
  constructor(private readonly fields: Record<string, unknown>) {
    super();
  }

  override get(wanted: string): Data | undefined {
    const { fields } = this;
    const key = Object.hasOwn(fields, wanted)
      ? wanted
      : Object.keys(fields).find((one) => one.toLowerCase() === wanted.toLowerCase());
    return toData(fields[key ?? UNKNOWN]);
  }

  override pairs() {
    return Object.entries(this.fields).map(([key, value]) => ({ key, value: toData(value) }));
  }

  override values(): Data[] {
    return this.pairs().map(({ value }) => value);
  }
}

/** The library's evaluator, but what depends on an unknown value is unknown. */
class PartialEvaluator extends Evaluator {
  /** Evaluates operands once, and gives stand-ins that the library can take in their place. */
  private settled(...operands: Expr[]): Expr[] | undefined {
    const values = operands.map((operand) => operand.accept(this));
    return values.some(isOpen) ? undefined : values.map((value) => ({ accept: () => value }) as Expr);
  }

  override visitUnary(node: Node<'visitUnary'>): Data {
    const [expr] = this.settled(node.expr) ?? [];
    return expr ? super.visitUnary({ ...node, expr } as typeof node) : unknown;
  }

  override visitBinary(node: Node<'visitBinary'>): Data {
    const [left, right] = this.settled(node.left, node.right) ?? [];
    if (!left || !right) return unknown;
    const isOwn = [left, right].some((side) => side.accept(this).coerceString() === OWN_NAME);
    return super.visitBinary({ ...node, left, right: isOwn ? left : right } as typeof node);
  }

  override visitLogical({ operator, args }: Node<'visitLogical'>): Data {
    const values = args.map((arg) => arg.accept(this));
    const decisive = values.find((value) => !isOpen(value) && isTruthy(value) === (operator.lexeme === '||'));
    const firstOpen = values.findIndex(isOpen);
    if (firstOpen < 0 || (decisive && values.indexOf(decisive) < firstOpen)) return decisive ?? values.at(-1)!;
    // Its truth is settled, though its value may be that of the unknown operand.
    return decisive?.kind === data.Kind.Boolean ? decisive : unknown;
  }

  override visitIndexAccess(node: Node<'visitIndexAccess'>): Data {
    const isStar = Object.keys(node.index).length === 0;
    const [expr, index = node.index] = this.settled(node.expr, ...(isStar ? [] : [node.index])) ?? [];
    return expr ? super.visitIndexAccess({ expr, index } as typeof node) : unknown;
  }

  override visitFunctionCall(node: Node<'visitFunctionCall'>): Data {
    const args = this.settled(...node.args);
    return args ? super.visitFunctionCall({ ...node, args } as typeof node) : unknown;
  }
}

const functionsFor = cached((status) => {
  const call = (name: string) =>
    name === 'hashfiles' ? unknown : new data.BooleanData(name === 'always' || name === status);
  return new Map(FUNCTIONS.map((name) => [name, { name, minArgs: 0, maxArgs: 255, call: () => call(name) }]));
});

const parse = cached((text) =>
  new Parser(new Lexer(text).lex().tokens, NAMES, [...functionsFor('success').values()]).parse(),
);

function evaluate(text: string, contexts: Contexts): Data {
  try {
    return new PartialEvaluator(parse(text), new Fields(contexts), functionsFor(contexts.status)).evaluate();
  } catch {
    // The library throws plain errors, as for `fromJSON('')`.
    return unknown;
  }
}

export const interpolate = (text: string, contexts: Contexts): string =>
  !text.includes('${{')
    ? text
    : text.replace(TEMPLATE, (_all, inner: string) => {
        const value = evaluate(inner, contexts).coerceString();
        return value === UNKNOWN ? SETTING : value;
      });

const onlyExpression = (text: string): string | undefined => {
  const [match] = text.matchAll(TEMPLATE);
  return match?.[0] === text.trim() ? match[1] : undefined;
};

/** A setting's value. A text that is one expression keeps that expression's type. */
export const valueOf = (config: Config | undefined, contexts: Contexts): unknown =>
  config?.plain((text) => {
    const expression = onlyExpression(text);
    if (expression === undefined) return interpolate(text, contexts);
    return JSON.parse(JSON.stringify(evaluate(expression, contexts), data.replacer)) as unknown;
  });

export const variablesOf = (config: Config | undefined, contexts: Contexts): Record<string, string> =>
  Object.fromEntries(config?.entries.map(([name, { text }]) => [name, interpolate(text, contexts)]) ?? []);

function holds(expression: string, contexts: Contexts, decide: Decide): boolean {
  const value = evaluate(expression, contexts);
  if (!isOpen(value)) return isTruthy(value);
  const everyday = evaluate(expression, { ...contexts, github: contexts.everyday });
  return (!isOpen(everyday) && isTruthy(everyday)) || decide(showCommand(expression));
}

/** Whether a job or a step with this `if` runs. */
export function isRun(condition: Config | undefined, contexts: Contexts, decide: Decide): boolean {
  const text = condition?.text.trim() ?? '';
  const expression = onlyExpression(text) ?? text;
  const asksStatus = /\b(success|failure|always|cancelled)\s*\(/i.test(expression);
  if (!asksStatus && contexts.status !== 'success') return false;
  // Text around `${{ }}` makes a string, which is true.
  return text === '' || (expression === text && text.includes('${{')) || holds(expression, contexts, decide);
}

/** Whether an `if` is false on every event, as `if: false` is. */
export const isNever = (condition: Config | undefined): boolean =>
  /^(\$\{\{)?\s*(false|0|false\s*&&[^|]*|[^|]*&&\s*false)\s*(\}\})?$/.test(condition?.text.trim() ?? '');

/** Whether a setting such as `continue-on-error` is on. */
export function isOn(setting: Config | undefined, contexts: Contexts, decide: Decide): boolean {
  const expression = onlyExpression(setting?.text ?? '');
  if (expression === undefined) {
    return /^(false)?$/.test(setting?.text ?? '') ? false : setting?.text === 'true' || decide(setting?.text ?? '');
  }
  const value = evaluate(expression, contexts);
  return isOpen(value) ? decide(showCommand(expression)) : isTruthy(value) && value.coerceString() !== 'false';
}
