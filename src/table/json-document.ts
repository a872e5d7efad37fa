import * as jsonc from 'jsonc-parser';
import { quote } from '../base/words.js';
import type { KeyPath } from './problems.js';
import type { Document, SyntaxProblem } from './validate.js';

const keyOf = (at: KeyPath): string => JSON.stringify(at);

export function parseJson(text: string, problem: SyntaxProblem): Document {
  const lines = new Map<string, number>();
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  let broken = false;
  const onValue = (line: number, at: KeyPath) => {
    if (!lines.has(keyOf(at))) lines.set(keyOf(at), line + 1);
  };
  jsonc.visit(
    text,
    {
      onObjectBegin: (_offset, _length, line, _column, at) => onValue(line, at()),
      onLiteralValue: (_value, _offset, _length, line, _column, at) => onValue(line, at()),
      onObjectProperty(name, _offset, _length, line, _column, parent) {
        const at = keyOf([...parent(), name]);
        if (lines.has(at) && !broken) problem(line + 1, `the key ${quote(name)} is written twice; keep one`);
        lines.set(at, line + 1);
      },
      onError(code, _offset, _length, line, column) {
        const cause = jsonc.printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
        // Later errors only echo the first.
        if (!broken) problem(line + 1, `not valid JSON: ${cause.toLowerCase()} at column ${column + 1}`);
        broken = true;
      },
    },
    options,
  );
  const lineOf = (at: KeyPath): number => lines.get(keyOf(at)) ?? (at.length > 0 ? lineOf(at.slice(0, -1)) : 1);
  return { value: jsonc.parse(text, [], options), lineOf };
}
