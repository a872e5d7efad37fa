import {
  type Document as YamlDocument,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  visit,
  type YAMLError,
} from 'yaml';
import { LIMITS, megabytes } from '../base/limits.js';
import { count, quote } from '../base/words.js';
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

const MOST_ALIASES = 20_000;

/** How large a node is once the aliases in it are written out, and how many that takes. */
interface Size {
  bytes: number;
  aliases: number;
}

/** Finds the first alias with which a document would expand past a limit, before anything is expanded. */
function aliasPastLimit(
  document: YamlDocument,
  targets: Map<unknown, Node | undefined>,
  textBytes: number,
): { offset: number; cause: string } | undefined {
  const sizes = new Map<unknown, Size>([[document, { bytes: textBytes, aliases: 0 }]]);
  let found: ReturnType<typeof aliasPastLimit>;
  visit(document, {
    Node(_key, node, parents) {
      if (node.anchor) sizes.set(node, { bytes: node.range![1] - node.range![0], aliases: 0 });
      const anchor = targets.get(node);
      if (!anchor) return undefined;
      const { bytes, aliases } = sizes.get(anchor)!;
      for (const size of parents.flatMap((parent) => sizes.get(parent) ?? [])) {
        size.bytes += bytes;
        size.aliases += aliases + 1;
      }
      const whole = sizes.get(document)!;
      const cause = parents.includes(anchor)
        ? 'this alias stands inside its own anchor; write the value out'
        : whole.bytes > LIMITS.tableBytes
          ? `with this alias written out, the file is over the limit of ${megabytes(LIMITS.tableBytes)}; repeat less`
          : whole.aliases > MOST_ALIASES &&
            `aliases are used over the limit of ${count(MOST_ALIASES, 'time')}; split the file`;
      if (cause) found = { offset: node.range![0], cause };
      return cause ? visit.BREAK : undefined;
    },
  });
  return found;
}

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
  // After a tab, the other errors are its echo, and their advice would mislead.
  const tabs = errors.filter(({ code }) => code === 'TAB_AS_INDENT');
  for (const { pos, code, message } of (tabs.length > 0 ? tabs : errors).toReversed()) {
    const cause = code === 'MULTIPLE_DOCS' ? 'it holds several documents; use a file for each' : message;
    messages.set(lineAt(pos[0]), `not valid YAML: ${cause}. ${WAYS_OUT[code] ?? ''}`.trim());
  }
  const anchors = new Map<string, Node>();
  const targets = new Map<unknown, Node | undefined>();
  visit(document, {
    Node(_key, node) {
      if (node.anchor) anchors.set(node.anchor, node);
      if (isAlias(node)) targets.set(node, anchors.get(node.source));
      if (node.tag === '!') messages.set(lineAt(node.range![0]), `YAML drops a bare "!". ${QUOTE_IT}`);
      if (isScalar(node) && node.type === 'PLAIN' && /^-?\u00a0|:\u00a0/.test(node.source ?? '')) {
        messages.set(lineAt(node.range![0]), 'has a no-break space where YAML needs a plain one; type it again');
      }
      if (!isAlias(node) || anchors.has(node.source)) return;
      messages.set(lineAt(node.range![0]), `YAML reads ${quote(`*${node.source}`)} as an alias. ${QUOTE_IT}`);
    },
  });
  const excess = targets.size > 0 && aliasPastLimit(document, targets, text.length);
  if (excess) messages.set(lineAt(excess.offset), excess.cause);
  for (const [line, message] of messages) problem(line, message);

  // The library looks an anchor up by walking the whole document, each time.
  const resolved = (node: unknown) => targets.get(node) ?? node;

  /** The node at a path, and the offset of the last key on the way that exists. */
  function find(at: KeyPath): { node: unknown; offset: number } {
    let node: unknown = document.contents;
    let offset = document.contents?.range[0] ?? 0;
    for (const key of at) {
      node = resolved(node);
      const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      const start = pair?.key ?? node;
      if (isNode(start)) offset = start.range![0];
    }
    return { node: resolved(node), offset };
  }

  return {
    value: messages.size > 0 ? undefined : document.toJS({ maxAliasCount: -1 }),
    lineOf: (at) => lineAt(find(at).offset),
    spellingOf(at) {
      const { node } = find(at);
      return isScalar(node) && ['number', 'boolean'].includes(typeof node.value) ? node.source : undefined;
    },
  };
}
