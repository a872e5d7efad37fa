import picomatch from 'picomatch';
import { cached } from '../../base/cached.js';
import { showCommand } from '../../shell/state.js';
import { isKnown, UNKNOWN } from '../../shell/unknown.js';
import type { Config } from '../config.js';
import type { PathFilter, World } from './pipeline.js';

/** One of GitLab's own variables is not set if it is empty here. One that is missing may be set on the service. */
export type Variables = Record<string, string>;

/** The project's name, which is taken to be whatever a rule compares it with. */
export const OWN_NAME = 'this project';

type Truth = boolean | undefined;

const TOKEN = /\$\{?\w+\}?|"[^"]*"|'[^']*'|\/(?:\\.|[^/])*\/[a-z]*|[=!][=~]|&&|\|\||\w+|\S/g;

function matches(text: string, pattern: string): Truth {
  const [, source, flags = ''] = /^\/(.*)\/([a-z]*)$/s.exec(pattern) ?? [];
  try {
    return source === undefined
      ? text === pattern
      : new RegExp(source.replace(/\\A/g, '^').replace(/\\z/g, '$'), flags).test(text);
  } catch {
    return undefined;
  }
}

/** Evaluates GitLab's `if` expressions, for which there is no library. */
function evaluate(expression: string, variables: Variables): Truth {
  const tokens: string[] = expression.match(TOKEN) ?? [];
  const take = (token: string) => tokens[0] === token && tokens.shift();

  function operand(): string | null {
    const token = tokens.shift() ?? '';
    const value = token.startsWith('$') ? variables[token.replace(/\W/g, '')] : token.replace(/^(["'])(.*)\1$/s, '$2');
    if (token === 'null' || (value === '' && /^\$\{?CI_/.test(token))) return null;
    return /^[$"'/]/.test(token) ? (value ?? UNKNOWN) : UNKNOWN;
  }

  function comparison(): Truth {
    if (take('!')) return [true, false][Number(comparison())];
    if (take('(')) return [joined('||'), take(')')][0] as Truth;
    const left = operand();
    const operator = /^[=!][=~]$/.test(tokens[0] ?? '') ? tokens.shift()! : undefined;
    const right = operator && operand();
    if (!isKnown(`${left}${right}`)) return undefined;
    if (!operator) return Boolean(left);
    const holds =
      left === OWN_NAME ||
      right === OWN_NAME ||
      (operator[1] === '=' ? left === right : matches(left ?? '', right ?? ''));
    return holds === undefined ? undefined : holds === (operator[0] === '=');
  }

  function joined(operator: '&&' | '||'): Truth {
    const truths: Truth[] = [];
    do truths.push(operator === '||' ? joined('&&') : comparison());
    while (take(operator));
    const decisive = operator === '||';
    return truths.includes(decisive) ? decisive : truths.includes(undefined) ? undefined : !decisive;
  }
  const truth = joined('||');
  return tokens.length > 0 || expression.includes('$[[') ? undefined : truth;
}

export interface Situation {
  world: World;
  variables: Variables;
  /** The words of `only` and `except` that the event answers to. */
  refs: string[];
  exists(globs: string[]): boolean;
}

function holds(expression: string, { variables, world }: Situation): boolean {
  return evaluate(expression, variables) ?? world.decide(showCommand(expression));
}

/** In GitLab's globs, `**` crosses folders only before a slash: `src/**` is `src/*`. */
const globsOf = (config: Config): string[] =>
  (config.get('paths') ?? config).texts.filter(Boolean).map((glob) => glob.replace(/\*\*(?!\/)/g, '*'));

const filterOf = cached((config: Config): PathFilter => {
  const globs = globsOf(config).map((glob) => glob.replace(/\$\{?\w+\}?/g, '**'));
  return { place: config.place, matches: picomatch(globs, { dot: true, nonegate: true }) };
});

const changes = (config: Config | undefined, { world }: Situation): boolean =>
  !config || world.touches(filterOf(config));

/** The first rule that applies. */
export const ruleFor = (rules: Config[], situation: Situation): Config | undefined =>
  rules.find((rule) => {
    const [condition, exists] = [rule.get('if'), rule.get('exists')];
    return (
      (!condition || holds(condition.text, situation)) &&
      (!exists || situation.exists(globsOf(exists))) &&
      (rule.get('changes') && rule.get('when')?.text === 'never'
        ? situation.world.decide(`changes: ${globsOf(rule.get('changes')!).join(', ')}`)
        : changes(rule.get('changes'), situation))
    );
  });

/** Whether `only` and `except`, the older form of rules, let a job run. */
export function isSelected(only: Config | undefined, except: Config | undefined, situation: Situation): boolean {
  const tests = (config: Config): (() => boolean)[] => {
    const refs = config.value instanceof Map ? config.get('refs') : config;
    const variables = config.get('variables');
    const isRef = (ref: string) => situation.refs.some((one) => matches(one, ref.replace(/@.*/, '')));
    return [
      ...(refs ? [() => refs.texts.some(isRef)] : []),
      ...(variables ? [() => variables.texts.some((text) => holds(text, situation))] : []),
    ];
  };
  const isWanted = !only || (tests(only).every((test) => test()) && changes(only.get('changes'), situation));
  return isWanted && !(except && tests(except).some((test) => test()));
}
