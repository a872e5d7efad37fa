import { showPlace } from '../../base/paths.js';
import { count, listed, shellWord } from '../../base/words.js';
import type { CompareReport } from '../../results/compare.js';
import type { Finding } from '../../results/finding.js';
import type { Field, Page } from '../page.js';
import { entryOf, field, pageOf, type Pass } from './common.js';

/** The comment is offered in the file's own syntax, and not at all in a file that has no such comments. */
function waysToAccept({ id, place }: Finding): Field[] {
  const mark = /\.([cm]?[jt]sx?|jsonc|json5|go|rs)$/.test(place?.file ?? '') ? '//' : '#';
  const takesComment = place?.line && !/\.(json|md)$/.test(place.file);
  return [
    ...field('if it is meant, add to a commit message', id && `Accept-Weakening: ${id} REASON`, 'command'),
    ...(takesComment
      ? field(`or write above ${showPlace(place)}`, `${mark} gate-mutate: allow REASON`, 'command')
      : []),
    ...field('or pass', id && `--accept ${shellWord(id)}`, 'command'),
  ];
}

export function describeCompare(report: CompareReport): Page {
  const { base, head, changed, stages, findings } = report;
  const open = new Set(findings);
  const withWaysOut = (finding: Finding) => {
    const entry = entryOf(finding);
    return open.has(finding) ? { ...entry, body: [...entry.body, ...waysToAccept(finding)] } : entry;
  };
  const pass: Pass = ['No weakening found', changed > 0 && stages.length === 0 && 'no stage was compared'];
  const page = pageOf('compare', report, pass, (some) => some.map(withWaysOut));
  const against = base ? ` against ${base.ref} (${base.commit.slice(0, 10)}${base.cached ? ', cached' : ''})` : '';
  return {
    ...page,
    isEmpty: report.error !== null && findings.length === 0,
    totals: `the ${head}${against}, ${count(changed, 'file')} changed, ${count(stages.length, 'stage')} compared`,
    facts: field('compared', listed(stages, 10)),
    cases: report.ok ? [...page.cases, { suite: 'compare', name: 'no weakening', outcome: 'passed' }] : page.cases,
  };
}
