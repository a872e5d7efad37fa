// Finds the tests in a Python file, for a runner that says that it skipped some and does not name them.

export interface DefinedTest {
  /** Its class, if it has one, and its name. */
  path: string[];
  /** The line of its first decorator, or else of its `def`. */
  line: number;
  /** It or its class has a decorator that may skip it. */
  maySkip: boolean;
}

export function testsIn(source: string): DefinedTest[] {
  const tests: DefinedTest[] = [];
  let inClass: { name: string; maySkip: boolean } | undefined;
  let decorated: { line: number; maySkip: boolean } | undefined;
  for (const [index, text] of source.split('\n').entries()) {
    if (/^\s*@/.test(text)) (decorated ??= { line: index + 1, maySkip: false }).maySkip ||= /^[^(]*skip/.test(text);
    const [, indent, keyword, name] = /^(\s*)(?:async )?(def|class) (\w+)/.exec(text) ?? [];
    if (name === undefined) continue;
    const { line = index + 1, maySkip = false } = decorated ?? {};
    decorated = undefined;
    if (!indent) inClass = keyword === 'class' ? { name, maySkip } : undefined;
    if (keyword !== 'def' || !name.startsWith('test') || (indent && !inClass)) continue;
    tests.push({ path: inClass ? [inClass.name, name] : [name], line, maySkip: maySkip || inClass?.maySkip === true });
  }
  return tests;
}
