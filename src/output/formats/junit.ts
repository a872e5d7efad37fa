import { SaxesParser } from 'saxes';
import { type Diagnostic, placeAt, type Test } from '../diagnostic.js';
import { type Format, type FormatInput, type Names, NoReport, Unreadable } from '../format.js';
import { endsOf, namesInSuites } from '../names.js';

/** References to control characters, which XML forbids and tools write all the same. */
const FORBIDDEN = /&#(x0*(1[\da-f]|[0-8bcef])|0*([0-8]|1[124-9]|2\d|3[01]));|[\ufffe\uffff]/gi;
const ROOT = /<(testsuites?)(?:\s(?:"[^"]*"|'[^']*'|[^>"'])*?)?(\/?)>/g;
/** A tag of a root's name, or text in which one means nothing. */
const nestingOf = (root: string) =>
  new RegExp(String.raw`<!\[CDATA\[[^]*?\]\]>|<!--[^]*?-->|<(/?)${root}(?:\s(?:"[^"]*"|'[^']*'|[^>"'])*?)?(/?)>`, 'g');

/** Each report, without the lines around it. One that does not close runs to the end. */
function* reportsIn(text: string): Generator<string> {
  const roots = new RegExp(ROOT);
  for (let root; (root = roots.exec(text));) {
    const tags = nestingOf(root[1]!);
    tags.lastIndex = roots.lastIndex;
    let depth = root[2] ? 0 : 1;
    for (let tag; depth > 0 && (tag = tags.exec(text));) {
      if (tag[1] !== undefined && !tag[2]) depth += tag[1] ? -1 : 1;
    }
    roots.lastIndex = depth > 0 ? text.length : tags.lastIndex;
    yield text.slice(root.index, roots.lastIndex).replace(FORBIDDEN, '');
  }
}

const isPath = (name: string): boolean => /\.(?:[cm]?[jt]sx?|py|rb|php)$/.test(name);

function testOf(name: string, { classname, file, line }: Record<string, string>, suites: string[]): Test {
  const within = [...suites];
  const test: Test = {
    check: name,
    status: 'passed',
    kind: 'test',
    tool: 'junit',
    text: `passed: ${name}`,
    listed: true,
  };
  // node:test gives every test the class `test`, and nests its suites instead.
  if (!classname || classname === 'test') {
    return { ...test, within, place: placeAt(file, line), ...namesInSuites(suites, name) };
  }
  const aliases = [...endsOf([...classname.split('.'), name], '.'), ...endsOf(name.split(' > '), ' > ')];
  return {
    ...test,
    within,
    id: `${classname}.${name}`,
    aliases,
    place: placeAt(file ?? [classname].find(isPath), line),
  };
}

function testsIn(report: string, { tools, source }: FormatInput): Diagnostic[] {
  const tests: Diagnostic[] = [];
  const suites: string[] = [];
  let current: Test | undefined;
  let fields: Record<string, string> = {};
  const parser = new SaxesParser({ fragment: true, xmlns: false });
  parser.on('opentag', ({ name: tag, attributes }) => {
    // node:test escapes quotes twice.
    const name = (attributes.name ?? '').replaceAll('&quot;', '"');
    if (tag === 'testsuite') suites.push(name);
    if (tag === 'testcase') [current, fields] = [testOf(name, attributes, suites), {}];
    // A TODO that fails is both skipped and failed.
    if (!current || current.status === 'skipped' || !['failure', 'error', 'skipped'].includes(tag)) return;
    const { message = '' } = attributes;
    if (current.status === 'passed') fields = attributes;
    current.status = tag === 'skipped' ? 'skipped' : 'failed';
    current.text = `${current.status}: ${current.check}${message && `: ${message.split('\n')[0]}`}`;
  });
  parser.on('closetag', ({ name: tag }) => {
    if (tag === 'testsuite') suites.pop();
    if (tag !== 'testcase' || !current) return;
    tests.push(...tools.test(current, { fields, source }));
    current = undefined;
  });
  try {
    parser.write(report).close();
  } catch (error) {
    throw new Unreadable(`its XML is broken at ${(error as Error).message}`);
  }
  return tests;
}

/** A test with subtests is written as a suite, so a label may mean one. */
function* labelledSuites(tests: Diagnostic[], { isLabel }: Names): Generator<Test> {
  const taken = new Set(tests.flatMap(({ check, aliases = [] }) => [check, ...aliases]));
  for (const { within = [], status, text, place, tool } of tests.filter((one) => one.kind === 'test')) {
    for (const check of within) {
      if (isLabel(check) && !taken.has(check)) yield { check, status, kind: 'test', tool, text, place, parent: true };
    }
  }
}

export const junit: Format = {
  document: true,
  read(input) {
    const reports = [...reportsIn(input.output.text())];
    if (reports.length === 0) throw new NoReport('there is no <testsuite> in it');
    const tests = reports.flatMap((report) => testsIn(report, input));
    return [...tests, ...labelledSuites(tests, input)];
  },
};
