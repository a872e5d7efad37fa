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
  const open = gates.length - sizeOf('enforced');
  const page = pageOf(
    'ci',
    report,
    ['No finding', open > 0 && `${count(open, 'gate')} not known to be enforced`],
    entriesOf,
  );
  const told = new Set(report.findings.map(({ reason }) => reason));
  const entries = gates.map(({ gate, status, place, reason }) => {
    const remark = [place && showPlace(place), !told.has(reason) && reason].filter(Boolean).join(': ');
    return lineOf(TONES[status], status, gate, remark);
  });
  const cases = gates.flatMap(({ gate: name, status, reason: message }): TestCase[] =>
    TONES[status] === 'bad'
      ? []
      : [{ suite: 'ci', name, outcome: status === 'enforced' ? 'passed' : 'skipped', message }],
  );
  return {
    ...page,
    isEmpty: gates.length === 0 && report.error !== null,
    totals: [`${sizeOf('enforced')} of ${count(gates.length, 'gate')} enforced`, ...others].join(', '),
    sections: [{ id: 'gates', title: 'Gates', blocks: [{ type: 'list', head: ['Status', 'Gate', 'Why'], entries }] }],
    cases: [...page.cases, ...cases],
  };
}
