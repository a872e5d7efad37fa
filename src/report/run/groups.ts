// Many results, gathered so that a reader meets each row and each check once.
import { groupBy, unique } from '../../base/collections.js';
import { type Finding, findingsOf } from '../../results/findings.js';
import type { Report, Result } from '../../results/report.js';
import { nameOf } from '../../results/wording.js';
import { filesInBrief } from '../folders.js';
import { toneOf } from './wording.js';

export const filesOf = (results: Result[]): string[] => unique(results.flatMap(({ files }) => files));

export const isSwept = (results: Result[]): boolean => results.some(({ evidence }) => evidence === 'pooled');

/** The results of one row, gate and check that came out alike. Each group starts with its weakest evidence. */
export function alike(results: Result[]): Result[][] {
  const keyOf = (result: Result) => {
    const { id, gate, column, label, verdict } = result;
    return JSON.stringify([id, gate, column, label, toneOf(result) === 'good' || [verdict, result.ok]]);
  };
  const strength = ({ verdict }: Result) => Number(verdict !== 'noticed');
  return Array.from(groupBy(results, keyOf).values(), (group) => group.sort((a, b) => strength(a) - strength(b)));
}

/** A group for each line of a list of results. Only a sweep, or many failures of a row, share one. */
export const linesOf = (results: Result[]): Result[][] =>
  alike(results).flatMap((group) =>
    isSwept(group) || (toneOf(group[0]!) !== 'good' && group.length > 3) ? [group] : group.map((result) => [result]),
  );

/** A check at fault, with all its findings. A control, or a gate with no rows, counts as a check. */
export interface Fault {
  /** Such as "survived", or "survived, unenforced". */
  kind: string;
  title: string;
  /** Its files in a few words. */
  extent: string;
  advisory: boolean;
  files: string[];
  findings: Finding[];
  /** One finding for each different row, kind and hint. */
  examples: Finding[];
}

/** In table order, with the advisory ones last. */
export function faultsOf(report: Report): Fault[] {
  const titleOf = ({ result, gate, subject }: Finding) =>
    result ? nameOf(result) + (gate === 'gate' ? '' : ` [${gate}]`) : subject;
  const byCheck = groupBy(findingsOf(report), (one) => JSON.stringify([one.gate, titleOf(one), !one.result]));
  const faults = Array.from(byCheck.values(), (findings): Fault => {
    const files = filesOf(findings.flatMap(({ result }) => result ?? []));
    const causes = groupBy(findings, ({ result, kind, hint }) => JSON.stringify([result?.id, kind, hint]));
    return {
      kind: unique(findings.map(({ kind }) => kind)).join(', '),
      title: titleOf(findings[0]!),
      extent: findings[0]!.result ? filesInBrief(files) : '',
      advisory: findings.every(({ advisory }) => advisory),
      files,
      findings,
      examples: Array.from(causes.values(), ([first]) => first!),
    };
  });
  return faults.sort((a, b) => Number(a.advisory) - Number(b.advisory));
}
