// `for` and `while`.
import type * as Ast from 'unbash';
import { calculate, expandWord, type Scope } from './expand.js';
import { Jump } from './state.js';
import { ANOTHER, isKnown, UNKNOWN } from './unknown.js';

type Loop = Ast.For | Ast.While | Ast.ArithmeticFor;

/** What a loop needs of the shell that runs it. */
interface Shell extends Scope {
  run(node: Loop['body']): number;
  /** Whether a condition holds, and whether that was an open question. */
  ask(clause: Ast.While['clause']): { holds: boolean; isOpen: boolean };
}

/**
 * Yields before each round. A loop whose end is not known goes round once. If that round fails, it goes round again
 * with another item, because only the last round gives the loop its status.
 */
function* rounds(node: Loop, shell: Shell, hasFailed: () => boolean): Generator<void> {
  if (node.type === 'For') {
    for (const value of node.wordlist?.flatMap((word) => expandWord(word, shell)) ?? shell.get('@')!) {
      const isOpen = /[*?]|\{.*(,|\.\.).*\}/.test(value) || !isKnown(value);
      yield shell.set(node.name.value, isOpen ? UNKNOWN : value);
      if (isOpen && hasFailed()) yield shell.set(node.name.value, ANOTHER);
    }
  } else if (node.type === 'While') {
    for (let open = 0; open < (hasFailed() ? 2 : 1); yield) {
      const { holds, isOpen } = shell.ask(node.clause);
      if (holds !== (node.kind === 'while')) return;
      open += Number(isOpen);
    }
  } else {
    for (calculate(node.initialize, shell); calculate(node.test, shell) !== 0; calculate(node.update, shell)) {
      yield;
      if (Number.isNaN(calculate(node.test, shell))) return;
    }
  }
}

/** `onLeave` is called after a `break` or a `continue`, which succeed as commands. */
export function runLoop(node: Loop, shell: Shell, onLeave: () => number): number {
  let status = 0;
  for (const all = rounds(node, shell, () => status !== 0); !all.next().done;) {
    try {
      status = shell.run(node.body);
    } catch (jump) {
      if (!(jump instanceof Jump) || jump.kind === 'exit' || jump.kind === 'return') throw jump;
      if (jump.value > 1) throw new Jump(jump.kind, jump.value - 1);
      status = onLeave();
      if (jump.kind === 'break') break;
    }
  }
  return status;
}
