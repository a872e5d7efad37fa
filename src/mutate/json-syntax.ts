import * as jsonc from 'jsonc-parser';
import { lineAt } from './line-ends.js';
import { addMember, type Keys, removeMember, type Span, type Syntax } from './syntax.js';

const OPTIONS = { allowTrailingComma: true };

const spanOf = ({ offset, length }: jsonc.Node): Span => ({ start: offset, end: offset + length });

function locate(text: string, keys: Keys) {
  const parent = jsonc.findNodeAtLocation(jsonc.parseTree(text, [], OPTIONS)!, keys.slice(0, -1))!;
  return { parent, members: parent.children!, node: jsonc.findNodeAtLocation(parent, keys.slice(-1)) };
}

// The library's own `modify` reformats the lines that it touches, and drops the comments beside a removed key.
export const json: Syntax = {
  name: 'JSON',

  parse(text) {
    const errors: jsonc.ParseError[] = [];
    const value: unknown = jsonc.parse(text, errors, OPTIONS);
    const [first] = errors;
    if (first) throw new Error(`${jsonc.printParseErrorCode(first.error)} on line ${lineAt(text, first.offset)}`);
    return value;
  },

  set(text, keys, value) {
    const { parent, members, node } = locate(text, keys);
    const written = JSON.stringify(value);
    if (node) return [{ ...spanOf(node), text: written }];
    const member = parent.type === 'array' ? written : `${JSON.stringify(keys.at(-1))}: ${written}`;
    return addMember(text, parent.offset, members.map(spanOf), member);
  },

  unset(text, keys) {
    const { parent, members, node } = locate(text, keys);
    return removeMember(text, members.map(spanOf), members.indexOf(parent.type === 'array' ? node! : node!.parent!));
  },
};
