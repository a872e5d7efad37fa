import { groupBy, unique } from '../../base/collections.js';
import { showPlace } from '../../base/paths.js';
import { count, listed } from '../../base/words.js';
import type { CiReport } from '../../results/ci.js';
import type { Finding } from '../../results/finding.js';
import type { FindingEntry, Page, TestCase } from '../page.js';
import { entryOf, lineOf, pageOf } from './common.js';

const TONES = { enforced: 'good', unknown: 'warn', unenforced: 'bad', absent: 'bad' } as const;

/** Gates that share one fault share its entry. */
function entriesOf(findings: Finding[]): FindingEntry[] {
  const alike = groupBy(findings, ({ kind, place, reason, hint, files, why, advisory }) =>
    JSON.stringify([kind, place, reason, hint, files, why, advisory]),
  );
  return Array.from(alike.values(), (same) => ({
    ...entryOf(same[0]!),
    title: listed(unique(same.map(({ subject }) => subject)), 10),
  }));
}

export function describeCi(report: CiReport): Page {
  const { gates } = report;
  const byStatus = groupBy(gates, ({ status }) => status);
  const sizeOf = (status: keyof typeof TONES) => byStatus.get(status)?.length ?? 0;
  const others = (['unenforced', 'absent', 'unknown'] as const)
    .filter(sizeOf)
    .map((status) => `${sizeOf(status)} ${status}`);
  const entries = gates.map(({ gate, status, place, reason }) =>
    lineOf(TONES[status], status, gate, place ? `${showPlace(place)}: ${reason}` : reason),
  );
  const open = gates.length - sizeOf('enforced');
  return pageOf(report, {
    ...{ command: 'ci', found: report, entriesOf, isEmpty: gates.length === 0 && report.error !== null },
    passed: 'No finding',
    reservation: open > 0 && `${count(open, 'gate')} not known to be enforced`,
    totals: [`${sizeOf('enforced')} of ${count(gates.length, 'gate')} enforced`, ...others].join(', '),
    sections: [{ id: 'gates', title: 'Gates', blocks: [{ type: 'list', head: ['Status', 'Gate', 'Why'], entries }] }],
    cases: gates
      .filter(({ status }) => TONES[status] !== 'bad')
      .map(({ gate, status, reason }): TestCase => ({
        suite: 'ci',
        name: gate,
        outcome: status === 'enforced' ? 'passed' : 'skipped',
        message: reason,
      })),
  });
}
