import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type YAMLError } from 'yaml';
import { quote } from '../base/words.js';
import type { KeyPath } from './problems.js';
import type { Document, SyntaxProblem } from './validate.js';

const QUOTE_IT = 'Put text that starts with a symbol, or holds ": ", in quotes.';
const WAYS_OUT: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Keep one.',
  BAD_DQ_ESCAPE: 'Use single quotes around backslashes.',
  BLOCK_AS_IMPLICIT_KEY: QUOTE_IT,
  BAD_SCALAR_START: QUOTE_IT,
  TAG_RESOLVE_FAILED: QUOTE_IT,
  NON_STRING_KEY: QUOTE_IT,
};

export function parseYaml(text: string, problem: SyntaxProblem): Document {
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), {
    lineCounter,
    merge: true,
    stringKeys: true,
    prettyErrors: false,
  });
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;

  // An unknown tag is only a warning, but it would drop the "!" from a glob or a command.
  const errors = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
  const messages = new Map<number, string>();
  for (const { pos, code, message } of errors.toReversed()) {
    const cause = code === 'MULTIPLE_DOCS' ? 'it holds several documents; use a file for each' : message;
    messages.set(lineAt(pos[0]), `not valid YAML: ${cause}. ${WAYS_OUT[code] ?? ''}`.trim());
  }
  const anchors = new Set<string>();
  visit(document, {
    Node(_key, node) {
      if (node.anchor) anchors.add(node.anchor);
      if (node.tag === '!') messages.set(lineAt(node.range![0]), `YAML drops a bare "!". ${QUOTE_IT}`);
      if (isScalar(node) && node.type === 'PLAIN' && /^-?\u00a0|:\u00a0/.test(node.source ?? '')) {
        messages.set(lineAt(node.range![0]), 'has a no-break space where YAML needs a plain one; type it again');
      }
      if (!isAlias(node) || anchors.has(node.source)) return;
      messages.set(lineAt(node.range![0]), `YAML reads ${quote(`*${node.source}`)} as an alias. ${QUOTE_IT}`);
    },
  });
  for (const [line, message] of messages) problem(line, message);

  /** The node at a path, and the offset of the last key on the way that exists. */
  function find(at: KeyPath): { node: unknown; offset: number } {
    let node: unknown = document.contents;
    let offset = document.contents?.range[0] ?? 0;
    for (const key of at) {
      if (isAlias(node)) node = node.resolve(document);
      const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      const start = pair?.key ?? node;
      if (isNode(start)) offset = start.range![0];
    }
    return { node: isAlias(node) ? node.resolve(document) : node, offset };
  }

  return {
    value: messages.size > 0 ? undefined : document.toJS({ maxAliasCount: 100_000 }),
    lineOf: (at) => lineAt(find(at).offset),
    spellingOf(at) {
      const { node } = find(at);
      return isScalar(node) && ['number', 'boolean'].includes(typeof node.value) ? node.source : undefined;
    },
  };
}
