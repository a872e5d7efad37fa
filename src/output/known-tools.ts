// What a tool's module can say about its output, and all of that put together.
import type { Diagnostic, Rule, Test } from './diagnostic.js';
import type { Format } from './format.js';
import type { Shape } from './line-reader.js';
import { Prefixes, type TaskPrefix } from './prefixes.js';

/** What a TAP or JUnit report says of a test, beside its name and status. */
export interface Notes {
  /** The keys of the YAML under a failed TAP point, or the attributes of JUnit's `failure`, `error` or `skipped`. */
  fields: Record<string, unknown>;
  /** In TAP, its subtests. */
  inner?: Diagnostic[];
  /** In TAP, the last comment above it. */
  comment?: string;
  source(file: string): string | undefined;
}

export interface ToolOutput {
  /** The shapes of text that it prints. */
  shapes?: Shape[];
  /** Given a finding in the common form `file:1:1: message`, says what it means if this tool printed it. */
  ownFinding?(finding: Rule): Partial<Rule> | undefined;
  /** Given a test in a TAP or JUnit report, gives what to read instead if this tool means something else by it. */
  ownTest?(test: Test, notes: Notes): Diagnostic[] | undefined;
  /** How it marks the lines of the tasks that it runs. */
  tasks?: TaskPrefix;
  /** Lines that it prints whichever check failed, as a task runner does around a command. */
  wrapperLines?: RegExp[];
}

/** A value of a gate's `format`. */
export interface NamedFormat {
  /** Matches an output that is probably in this format, so that a hint can suggest it. */
  sign?: RegExp;
  load(): Promise<Format>;
}

export class KnownTools {
  readonly shapes: Shape[];
  readonly prefixes: Prefixes;
  private readonly wrapperLines: RegExp[];
  private readonly findingReaders: ToolOutput[];

  constructor(private readonly outputs: ToolOutput[]) {
    this.shapes = outputs.flatMap(({ shapes = [] }) => shapes);
    this.prefixes = new Prefixes(outputs.flatMap(({ tasks }) => tasks ?? []));
    this.wrapperLines = outputs.flatMap(({ wrapperLines = [] }) => wrapperLines);
    this.findingReaders = outputs.filter((output) => output.ownFinding);
  }

  isWrapperLine(line: string): boolean {
    return /^::(?:end)?group::/.test(line) || this.wrapperLines.some((shape) => shape.test(line));
  }

  /** A finding as the tool that printed it means it. */
  finding(found: Rule): Rule {
    for (const output of this.findingReaders) {
      const own = output.ownFinding!(found);
      if (own) return Object.assign(found, own);
    }
    return found;
  }

  /** A test in a report, as the tool that wrote the report means it. */
  test(found: Test, notes: Notes): Diagnostic[] {
    for (const output of this.outputs) {
      const own = output.ownTest?.(found, notes);
      if (own) return own;
    }
    return [found];
  }
}
