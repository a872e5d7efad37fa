import { isAlias, isMap, isScalar, isSeq, LineCounter, parseAllDocuments, Scalar } from 'yaml';
import { UsageError } from '../base/errors.js';
import type { Place } from '../base/paths.js';
import { cached } from '../base/cached.js';
import type { RepoFiles } from '../shell/repo-files.js';

type Value = string | number | boolean | null | Config[] | Map<string, Config>;

const MOST_VALUES = 100_000;

/** A value in a YAML file of any shape, and where it is written. */
export class Config {
  constructor(
    readonly value: Value,
    readonly place: Place,
    readonly tag?: string,
  ) {}

  get(...keys: string[]): Config | undefined {
    const [key, ...rest] = keys;
    if (key === undefined) return this;
    return this.value instanceof Map ? this.value.get(key)?.get(...rest) : undefined;
  }

  get entries(): [string, Config][] {
    return this.value instanceof Map ? [...this.value] : [];
  }

  /** A single value counts as a list of one. */
  get items(): Config[] {
    return Array.isArray(this.value) ? this.value : this.value === null ? [] : [this];
  }

  get text(): string {
    return typeof this.value === 'object' ? '' : String(this.value);
  }

  get texts(): string[] {
    return this.items.map(({ text }) => text);
  }

  /** As plain data, with each text passed through `convert`. */
  plain(convert: (text: string) => unknown = (text) => text, budget = { left: MOST_VALUES }): unknown {
    const { value } = this;
    if (budget.left-- < 0) throw new ConfigError(this.place, 'its aliases expand to too many values');
    if (Array.isArray(value)) return value.map((item) => item.plain(convert, budget));
    if (value instanceof Map) {
      return Object.fromEntries(this.entries.map(([key, one]) => [key, one.plain(convert, budget)]));
    }
    return typeof value === 'string' ? convert(value) : value;
  }
}

export class ConfigError extends UsageError {
  constructor(
    readonly place: Place,
    cause: string,
  ) {
    super(cause);
  }
}

/** Reads a file's last document, as GitLab lets a header go before it. Throws a `ConfigError` for bad YAML. */
function readConfig(file: string, files: RepoFiles): Config | undefined {
  const text = files.text(file);
  if (text === undefined) return undefined;
  const lineCounter = new LineCounter();
  const documents = parseAllDocuments(text, { lineCounter, prettyErrors: false, uniqueKeys: false });
  const at = (offset: number, below = 0): Place => ({ file, line: lineCounter.linePos(offset).line + below });
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) throw new ConfigError(at(error.pos[0]), `not valid YAML: ${error.message}`);
  const anchors = new Map<string, Config>();

  /** A map or a list is placed at its key, and a text at its own first line. */
  function convert(node: unknown, place: Place): Config {
    if (isAlias(node)) {
      const anchored = anchors.get(node.source);
      if (!anchored) throw new ConfigError(place, `not valid YAML: no anchor &${node.source} is set before it`);
      return anchored;
    }
    if (!isMap(node) && !isSeq(node) && !isScalar(node)) return new Config(null, place);
    const placeOf = (inner: unknown) => at((inner as Scalar | null)?.range?.[0] ?? node.range![0]);
    let config: Config;
    if (isScalar(node)) {
      const isBlock = node.type === Scalar.BLOCK_LITERAL || node.type === Scalar.BLOCK_FOLDED;
      const start = { ...at(node.range![0], Number(isBlock)), isFolded: node.type !== Scalar.BLOCK_LITERAL };
      config = new Config(node.value as Value, start);
    } else if (isSeq(node)) {
      config = new Config(
        node.items.map((item) => convert(item, placeOf(item))),
        place,
        node.tag,
      );
    } else {
      const pairs = node.items.map(({ key, value }) => [String(key), convert(value, placeOf(key))] as const);
      const merged = pairs.flatMap(([key, one]) => (key === '<<' ? one.items.toReversed() : []));
      config = new Config(
        new Map([...merged.flatMap((one) => one.entries), ...pairs.filter(([key]) => key !== '<<')]),
        place,
      );
    }
    if (node.anchor) anchors.set(node.anchor, config);
    return config;
  }
  return convert(documents.findLast(({ contents }) => isMap(contents))?.contents, at(0));
}

const readerOf = cached((files: RepoFiles) => cached((file) => readConfig(file, files)));

/** Reads each file once. A bad one counts as missing, and its error is kept, so that the others are still read. */
export class Configs {
  readonly errors: ConfigError[] = [];

  constructor(private readonly files: RepoFiles) {}

  readonly read = cached((file) => this.attempt(() => readerOf(this.files)(file)));

  attempt<T>(action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      if (!this.errors.some(({ place }) => place.file === error.place.file)) this.errors.push(error);
      return undefined;
    }
  }
}
