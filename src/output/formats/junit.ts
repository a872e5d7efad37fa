import { SaxesParser } from 'saxes';
import { type Check, type Format, NoReport, Unreadable } from '../format.js';

/** References to control characters, which XML forbids and tools write all the same. */
const FORBIDDEN = /&#(x0*(1[\da-f]|[0-8bcef])|0*([0-8]|1[124-9]|2\d|3[01]));|[\ufffe\uffff]/gi;

/** The report without the lines around it. */
function reportIn(text: string): string {
  const start = text.search(/<testsuites?[\s/>]/);
  if (start === -1) throw new NoReport('there is no <testsuite> in it');
  const root = /^<testsuites?/.exec(text.slice(start, start + 11))![0].slice(1);
  const close = text.lastIndexOf(`</${root}>`);
  const end = close > start ? close + root.length + 3 : text.indexOf('/>', start) + 2;
  return text
    .slice(start, end > start ? end : undefined)
    .replace(/<\?xml[^>]*\?>/g, '')
    .replace(FORBIDDEN, '');
}

export const junit: Format = {
  document: true,
  read({ output }) {
    const checks: Check[] = [];
    const suites: string[] = [];
    let current: Check | undefined;
    const parser = new SaxesParser({ fragment: true, xmlns: false });
    parser.on('opentag', ({ name: tag, attributes }) => {
      // node:test escapes quotes twice.
      const name = (attributes.name ?? '').replaceAll('&quot;', '"');
      if (tag === 'testsuite') suites.push(name);
      if (tag === 'testcase') {
        checks.push((current = { name, status: 'passed', line: `passed: ${name}`, within: [...suites] }));
      }
      // A TODO that fails is both skipped and failed.
      if (!current || current.status === 'skipped' || !['failure', 'error', 'skipped'].includes(tag)) return;
      // node:test reports a test that never ran as failed.
      current.status = tag === 'skipped' || attributes.type === 'cancelledByParent' ? 'skipped' : 'failed';
      current.line = `${current.status}: ${current.name}${attributes.message ? `: ${attributes.message.split('\n')[0]}` : ''}`;
    });
    parser.on('closetag', ({ name: tag }) => {
      if (tag === 'testsuite') suites.pop();
      if (tag === 'testcase') current = undefined;
    });
    const report = reportIn(output.text());
    try {
      parser.write(report).close();
    } catch (error) {
      throw new Unreadable(`its XML is broken at ${(error as Error).message}`);
    }
    return checks;
  },
};
