import { type Diagnostic, finding, placeAt, type Status, type Test } from '../diagnostic.js';
import { MOST_HELD, type Shape, TAKEN } from '../line-reader.js';
import { endsOf } from '../names.js';
import { detach } from '../output.js';
import { neverRan } from './failures.js';

const OUTCOMES: Record<string, Status> = { PASSED: 'passed', FAILED: 'failed', ERROR: 'failed' };
const OUTCOME = 'PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS';
const NODE_ID = String.raw`(?<file>[^\s:]+\.\w+)::(?<path>[^\s[]+(?:\[.*?\])?)`;
const RESULTS = [
  new RegExp(String.raw`^(?:\[ *\d+%\] )?(?<outcome>${OUTCOME}) ${NODE_ID}(?: - .*| *)$`),
  new RegExp(String.raw`^${NODE_ID} (?<outcome>${OUTCOME})\b`),
];
const UNCOLLECTED = /^ERROR (\S+\.py)(?: - .*)?$/;
const SECTION = /^=+ (.+) =+$|^\d+ (?:failed|passed|errors?|warnings?)\b.* in [\d.]+s/;
/** Under a test's heading, these show source and captured output. */
const SHOWN = ['FAILURES', 'ERRORS', 'PASSES', 'XFAILURES'];
const WARNED = /^(?: {2}|[^\s:]+\.py(?:::\S+)?(?:: \d+ warnings?)?$)/;
const HEADING = /^_+ (\S.*?) _+$/;

/** A parameter may hold `::` and dots. */
function partsOf(path: string, separator: string): string[] {
  const [, plain, parameters] = /^([^[]*)(.*)$/.exec(path)!;
  const parts = plain!.split(separator);
  return [...parts.slice(0, -1), parts.at(-1)! + parameters!];
}

export const pytest: Shape = ({ isLabel }) => {
  let section = '';
  let showing = false;
  // The headings of failures stand in for the summary lines, which `-r` can turn off.
  const headings = new Map<string, Diagnostic>();
  const summarised = new Set<string>();

  function result(line: string, { file, path, outcome }: Record<string, string>): Diagnostic[] {
    const parts = partsOf(path!, '::');
    const aliases = [
      ...endsOf(parts, '::'),
      parts.join('.'),
      `${file!.replace(/^.*\/|\.\w+$/g, '')}.${parts.join('.')}`,
    ];
    const [check, status] = [`${file}::${path}`, OUTCOMES[outcome!] ?? 'skipped'];
    const within = [file!, ...parts.slice(0, -1).flatMap((name) => [name, `${file}::${name}`])];
    const listed = line.startsWith('FAILED');
    const test: Test = {
      check,
      id: check,
      aliases,
      status,
      kind: 'test',
      tool: 'pytest',
      text: line,
      place: placeAt(file),
      within,
      listed,
    };
    if (outcome === 'ERROR') return neverRan(test);
    if (status !== 'failed') return [test];
    if (summarised.size < MOST_HELD) summarised.add(detach(parts.join('.')));
    const suites = within.filter(isLabel);
    return [
      test,
      ...suites.map((suite): Diagnostic => ({
        check: suite,
        status,
        kind: 'test',
        tool: 'pytest',
        text: line,
        parent: true,
      })),
    ];
  }

  return {
    read(line) {
      const title = SECTION.exec(line);
      if (title) [section, showing] = [title[1] ?? '', false];
      if (section === 'warnings summary' && WARNED.test(line)) return TAKEN;
      showing ||= SHOWN.includes(section) && HEADING.test(line);
      if (showing) {
        const name = section === 'FAILURES' && headings.size < MOST_HELD && HEADING.exec(line)?.[1];
        if (name && !name.startsWith('_ ')) {
          const [check, aliases] = [detach(name), endsOf(partsOf(detach(name), '.'), '.')];
          headings.set(check, { check, aliases, status: 'failed', kind: 'test', tool: 'pytest', text: detach(line) });
        }
        return TAKEN;
      }
      for (const shape of line.includes('::') ? RESULTS : []) {
        const groups = shape.exec(line)?.groups;
        if (groups) return result(line, groups);
      }
      const file = UNCOLLECTED.exec(line)?.[1];
      return file === undefined ? undefined : [finding('pytest', '', 'failed', line, placeAt(file))];
    },
    end() {
      const rest = summarised.size > 0 ? [] : [...headings.values()];
      headings.clear();
      summarised.clear();
      return rest;
    },
  };
};

const UNITTEST = String.raw`(?<name>\w+) \((?<suite>\w+(?:\.\w+)+)\)`;
const UNITTEST_FAILURE = new RegExp(`^(?:FAIL|ERROR): ${UNITTEST}`);
const UNITTEST_PROGRESS = new RegExp(String.raw`^${UNITTEST} \.\.\. (?<outcome>ok|skipped|FAIL|ERROR)`);
const FRAME = /^ {2}File "(.+)", line (\d+), in (\w+)$/;

function unittestNames({ name, suite }: Record<string, string>): Omit<Test, 'status' | 'text'> {
  const id = suite!.endsWith(`.${name}`) ? suite! : `${suite}.${name}`;
  return {
    check: name!,
    id,
    aliases: [...endsOf(id.split('.'), '.'), `${name} (${suite})`],
    kind: 'test',
    tool: 'unittest',
  };
}

export const unittest: Shape = () => {
  let open: Test | undefined;
  let ran = true;

  function close(): Diagnostic[] {
    const done = open;
    open = undefined;
    return !done ? TAKEN : ran ? [done] : neverRan(done);
  }

  return {
    read(line, next) {
      if (open) {
        const [, file, number, method] = FRAME.exec(line) ?? [];
        open.place ??= placeAt(file, number);
        ran &&= !/^(async)?setUp/i.test(method ?? '');
        return next === '' ? close() : TAKEN;
      }
      const failure = /^-{20}/.test(next) && UNITTEST_FAILURE.exec(line)?.groups;
      if (failure) {
        [open, ran] = [{ ...unittestNames(failure), status: 'failed', text: line }, true];
        return TAKEN;
      }
      const progress = UNITTEST_PROGRESS.exec(line)?.groups;
      if (!progress) return undefined;
      // A failure is read from its traceback, which shows whether the test ran.
      return [{ ...unittestNames(progress), status: progress.outcome === 'ok' ? 'passed' : 'skipped', text: line }];
    },
    end: close,
  };
};
