import { type Command, forEachChild, type PipelineNode, type SyntaxNode } from 'unbash';
import type { Place } from '../base/paths.js';
import { parseShell, placeAt, type Source } from './state.js';

/** One of the commands that a script joins with `&&`, `;` or a new line. */
export interface Item {
  text: string;
  place: Place;
  /** The program's name, if it is a simple command. One that only assigns has an empty name. */
  name?: string;
  /** A simple command with no redirection and no variable set before it. */
  isBare: boolean;
  /** It is a list with `||`, which needs braces to be joined to others. */
  isList: boolean;
  hasPipe: boolean;
  needsBash: boolean;
}

const BASH_ONLY =
  /^(TestCommand|ArithmeticCommand|ArrayValue|BraceExpansion|ProcessSubstitution|HereString|AnsiCQuoted|ExtendedGlob)$/;

function descendants(node: SyntaxNode, found: SyntaxNode[] = []): SyntaxNode[] {
  found.push(node);
  forEachChild(node, (child) => void descendants(child, found));
  return found;
}

/** Whether a part of an item bears on the other items, or depends on them in a way that cannot be carried along. */
function isEntangled(node: SyntaxNode, item: SyntaxNode): boolean {
  const isInCd = item.type === 'Command' && item.name?.value === 'cd';
  if (node.type === 'Statement') return Boolean(node.background);
  if (node.type === 'SimpleExpansion' || node.type === 'ParameterExpansion') {
    return !isInCd && /^\$\{?([\d@*#?!]|BASH|PIPESTATUS)/.test(node.text);
  }
  if (node.type !== 'Command') return node.type === 'Function' || node.type === 'HereDoc';
  const name = node.name?.value ?? '';
  if (name === 'exit') return node === item || !/^[1-9]/.test(node.args[0]?.text ?? '');
  if (/^(|cd|export|set|unset)$/.test(name)) return node !== item && item.type !== 'Subshell';
  return /^(trap|exec|eval|return|shift|wait|read|pushd|popd|shopt|local|declare|readonly)$/.test(name);
}

/** Splits a script into commands that each work alone, given those before them that set something up. */
export function sequenceOf(source: Source): Item[] | undefined {
  const script = parseShell(source.text);
  if (script.errors?.length || script.commands.some(({ background }) => background)) return undefined;
  const nodes = script.commands.flatMap(({ command }): (PipelineNode | typeof command)[] =>
    command.type === 'AndOr' && !command.operators.includes('||') ? [...command.commands] : [command],
  );
  if (nodes.some((item) => descendants(item).some((node) => isEntangled(node, item)))) return undefined;
  return nodes.map((item) => {
    const inner = descendants(item);
    const command: Command | undefined = item.type === 'Command' ? item : undefined;
    return {
      text: source.text.slice(item.pos, item.end).replace(/\s*\\\n\s*/g, ' '),
      place: placeAt(source, item.pos),
      name: command && (command.name?.value ?? ''),
      isBare: command?.prefix.length === 0 && command.redirects.length === 0,
      isList: item.type === 'AndOr',
      hasPipe: inner.some((node) => node.type === 'Pipeline' && node.commands.length > 1),
      needsBash: inner.some(
        (node) => BASH_ONLY.test(node.type) || (node.type === 'Redirect' && node.operator.startsWith('&')),
      ),
    };
  });
}
