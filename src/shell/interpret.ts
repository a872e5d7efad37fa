import type * as Ast from 'unbash';
import { BUILTINS } from './builtins.js';
import { existsIn, testExpression } from './conditions.js';
import { calculate, expandText, expandWord, matchesPattern } from './expand.js';
import { runLoop } from './loops.js';
import {
  type Call,
  forkState,
  type Host,
  Jump,
  parseShell,
  placeAt,
  type Script,
  showCommand,
  type Source,
  startState,
  type State,
  Unfollowable,
} from './state.js';
import { isKnown } from './unknown.js';
import { Variables } from './variables.js';

type Node = Ast.PipelineNode | Ast.AndOr | Ast.Statement | Ast.CompoundList | Ast.ParsedScript;

const DEEPEST_CALLS = 50;
const CAN_BE_GATE = new Set(['Script', 'AndOr', 'Pipeline', 'Command', 'Subshell', 'If', 'For', 'TestCommand']);

const isNegated = (node: Node): boolean =>
  node.type === 'Pipeline' && node.prefixes.filter(({ type }) => type === 'Negation').length % 2 === 1;

function statusAtExit(body: () => number): number {
  try {
    return body();
  } catch (jump) {
    if (jump instanceof Jump) return jump.kind === 'exit' || jump.kind === 'return' ? jump.value : 0;
    throw jump;
  }
}

/** Works out the exit status of a script as bash would, from what the host says of each program. */
export function interpret(script: Script, host: Host): number {
  const shell = new Interpreter(startState(script), host);
  return shell.toTheEnd(() => [script, ...(script.more ?? [])].reduce((_status, part) => shell.runSource(part), 0));
}

class Interpreter extends Variables {
  /** The status of the last `$(…)`, which becomes that of a bare assignment. */
  private substituted = 0;

  constructor(
    state: State,
    private readonly host: Host,
    private depth = 0,
  ) {
    super(state);
  }

  substitute(script: Ast.ParsedScript): string {
    let output = '';
    const { options } = this.state;
    this.substituted = this.subshell(script, {
      print: (text) => (output += text),
      isCaptured: true,
      options: { ...options, errexit: options.errexit && options.inheritErrexit },
    });
    return output.replace(/\n+$/, '');
  }

  /** Runs a shell process up to its exit, with its EXIT trap. */
  toTheEnd(body: () => number): number {
    const status = (this.state.status = statusAtExit(body));
    return statusAtExit(() => (this.runTrap('EXIT'), status));
  }

  runSource(source: Source): number {
    const script = parseShell(source.text);
    const [error] = script.errors ?? [];
    if (error) throw new Unfollowable(`"${showCommand(source.text)}" does not parse: ${error.message}`);
    return this.nested({ source }, () => this.run(script));
  }

  /** Runs `body` with some of the state changed, and changes it back. */
  private within(changes: Partial<State>, body: () => number): number {
    const before = Object.keys(changes).map((key) => [key, this.state[key as keyof State]]);
    Object.assign(this.state, changes);
    try {
      return body();
    } finally {
      Object.assign(this.state, Object.fromEntries(before));
    }
  }

  /** The same for a function or a sourced file, which `return` leaves. */
  private nested(changes: Partial<State>, body: () => number): number {
    if (++this.depth > DEEPEST_CALLS) throw new Unfollowable('a script calls itself');
    try {
      return this.within(changes, body);
    } catch (jump) {
      if (jump instanceof Jump && jump.kind === 'return') return jump.value;
      throw jump;
    } finally {
      this.depth--;
    }
  }

  private subshell(node: Node, changes: Partial<State> = {}): number {
    const shell = new Interpreter({ ...forkState(this.state), ...changes }, this.host, this.depth);
    return shell.toTheEnd(() => shell.run(node));
  }

  private tested(how: Call['tested'], node: Node): number {
    return this.within({ tested: how }, () => this.run(node));
  }

  ask(clause: Node): { holds: boolean; isOpen: boolean } {
    const asked = this.host.asked();
    return { holds: this.tested('condition', clause) === 0, isOpen: this.host.asked() > asked };
  }

  private runTrap(signal: string): void {
    const text = this.state.traps.get(signal);
    const { status, source } = this.state;
    if (text) this.within({ traps: new Map(), status }, () => this.runSource({ ...source, text }));
  }

  /** Takes the status of a command that `set -e` applies to. */
  private checked(status: number): number {
    this.state.status = status;
    if (status === 0 || this.state.tested) return status;
    this.runTrap('ERR');
    if (this.state.options.errexit) throw new Jump('exit', status);
    return status;
  }

  private statusFor(node: Node | Ast.CaseItem, answer: boolean | undefined): number {
    if (answer !== undefined) return answer ? 0 : 1;
    return this.host.decide(showCommand(this.state.source.text.slice(node.pos, node.end))) ? 0 : 1;
  }

  run(node: Node): number {
    this.host.tick();
    const { source, cwd } = this.state;
    const given = CAN_BE_GATE.has(node.type)
      ? this.host.statusOf?.(source.text.slice(node.pos, node.end), cwd, () => placeAt(source, node.pos))
      : undefined;
    if (given === undefined) return (this.state.status = this.statusOf(node));
    return isNegated(node) ? (this.state.status = given) : this.checked(given);
  }

  private statusOf(node: Node): number {
    const { state } = this;
    switch (node.type) {
      case 'Script':
      case 'CompoundList':
        return node.commands.reduce((_status, statement) => this.run(statement), 0);
      case 'Statement':
        if (!node.background) return this.run(node.command);
        state.jobs.push(this.subshell(node.command));
        return 0;
      case 'AndOr':
        return node.commands.reduce((status, command, index) => {
          if (index > 0 && (node.operators[index - 1] === '&&') !== (status === 0)) return status;
          if (index === node.operators.length) return this.run(command);
          const how = node.operators.includes('||') ? 'list' : 'chain';
          return this.tested(state.tested && state.tested !== 'chain' ? state.tested : how, command);
        }, 0);
      case 'Pipeline':
        return this.pipeline(node);
      case 'Command':
        return this.checked(this.alone(this.redirected(node.redirects, () => this.command(node))));
      case 'Subshell':
        return this.checked(this.alone(this.subshell(node.body)));
      case 'TestCommand':
        return this.checked(
          this.alone(this.statusFor(node, testExpression(node.expression, this, existsIn(state, this.host)))),
        );
      case 'ArithmeticCommand': {
        const value = calculate(node.expression, this);
        return this.checked(this.alone(this.statusFor(node, Number.isNaN(value) ? undefined : value !== 0)));
      }
      case 'Redirected':
        return this.redirected(node.redirects, () => this.run(node.command));
      case 'BraceGroup':
        return this.run(node.body);
      case 'Function':
        state.functions = new Map(state.functions).set(node.name.value, { node, source: state.source });
        return 0;
      case 'If': {
        const branch = [node, ...node.elif].find(({ clause }) => this.tested('condition', clause) === 0);
        const body = branch?.then ?? node.else;
        return body ? this.run(body) : 0;
      }
      case 'Case':
        return this.cases(node);
      case 'For':
      case 'While':
      case 'ArithmeticFor':
        return runLoop(node, this, () => (state.status = this.alone(0)));
      default:
        throw new Unfollowable(`"${showCommand(state.source.text.slice(node.pos, node.end))}" is not understood`);
    }
  }

  private alone(status: number): number {
    this.set('PIPESTATUS', String(status));
    return status;
  }

  private pipeline(node: Ast.Pipeline): number {
    const { commands } = node;
    const { state } = this;
    const body = () => {
      if (commands.length <= 1) return commands[0] ? this.run(commands[0]) : 0;
      const redirected = [...state.redirected, `|${node.pos}`];
      const statuses = commands.map((one, index) =>
        this.subshell(one, { redirected, print: index < commands.length - 1 ? () => {} : state.print }),
      );
      state.variables.set('PIPESTATUS', statuses.map(String));
      return this.checked(state.options.pipefail ? (statuses.findLast(Boolean) ?? 0) : statuses.at(-1)!);
    };
    if (!isNegated(node)) return body();
    // Bash shields a negated command from `set -e` only if that is on when the command starts.
    const isShielded = state.options.errexit || /Command$/.test(commands[0]?.type ?? '');
    const tested = state.tested === 'condition' ? state.tested : (state.tested || isShielded) && 'list';
    const status = this.within({ tested }, body) === 0 ? 1 : 0;
    // For these two alone, PIPESTATUS holds the negated status.
    return commands.length === 1 && /^(Test|Arithmetic)Command$/.test(commands[0]!.type) ? this.alone(status) : status;
  }

  private cases({ word, items }: Ast.Case): number {
    const text = expandText(word, this);
    const first = items.findIndex((item) => {
      const patterns = item.pattern.map((pattern) => expandText(pattern, this));
      if (patterns.includes('*')) return true;
      if (isKnown(text + patterns.join())) return patterns.some((pattern) => matchesPattern(text, pattern));
      return this.statusFor(item, undefined) === 0;
    });
    if (items[first]?.terminator?.includes('&')) throw new Unfollowable('a `case` goes on to its next branch');
    return first < 0 ? 0 : this.run(items[first]!.body);
  }

  private redirected(redirects: readonly Ast.Redirection[], body: () => number): number {
    if (redirects.length === 0) return body();
    const changes: Partial<State> = {};
    for (const redirect of redirects) {
      if (redirect.type !== 'Redirect' || !redirect.target || redirect.operator.endsWith('&')) continue;
      const file = expandText(redirect.target, this);
      changes.redirected = [...(changes.redirected ?? this.state.redirected), file];
      if (redirect.operator !== '<' && !redirect.descriptor) changes.print = (text) => this.host.write(file, text);
    }
    return this.within(changes, body);
  }

  private command(node: Ast.Command): number {
    const { state } = this;
    const assignments = node.prefix.filter((one) => one.type === 'Assignment');
    this.substituted = 0;
    const words = node.name ? [node.name, ...node.args] : node.args;
    const argv = words.flatMap((arg) => {
      if (arg.type === 'Word') return expandWord(arg, this);
      if (arg.value.type === 'Word') return `${arg.name}=${expandText(arg.value, this)}`;
      this.assign(arg);
      return [];
    });
    if (argv.length === 0) {
      assignments.forEach((one) => this.assign(one));
      return this.substituted;
    }
    const own = assignments.map(({ name, value }) => [name, value.type === 'Word' ? expandText(value, this) : '']);
    const [name, ...args] = argv as [string, ...string[]];
    const defined = state.functions.get(name);
    if (defined) return this.callFunction(defined.node, defined.source, args);
    const builtin = BUILTINS.get(name);
    if (builtin) {
      const place = () => placeAt(state.source, node.pos);
      const statusFor = (answer?: boolean) => this.statusFor(node, answer);
      return builtin(args, { state, host: this.host, statusFor, place, run: (source) => this.runSource(source) }) ?? 0;
    }
    const { cwd, tested, redirected, isCaptured } = state;
    const env = this.environment(own);
    const written = words.map(({ text }) => text);
    const place = placeAt(state.source, node.pos);
    const input = node.redirects.find((one) => one.type === 'HereDoc')?.body.text;
    return this.host.run({ argv, written, cwd, env, tested, redirected, input, isCaptured, place }, state.print);
  }

  private callFunction({ body }: Ast.Function, source: Source, args: string[]): number {
    const { state } = this;
    const hidden: State['hidden'] = new Map();
    const onError = state.traps.get('ERR');
    if (!state.options.errtrace) state.traps.delete('ERR');
    try {
      return this.nested({ source, hidden, argv: [state.argv[0]!, ...args] }, () => this.run(body));
    } finally {
      if (onError && !state.traps.has('ERR')) state.traps.set('ERR', onError);
      for (const [name, values] of hidden) {
        if (values) state.variables.set(name, values);
        else state.variables.delete(name);
      }
    }
  }
}
