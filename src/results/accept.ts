// Findings that the user has looked at and chosen to keep.
import type { Place } from '../base/paths.js';
import type { Finding, Findings } from './finding.js';

const ALLOW = /(?:#|\/\/|\/\*|<!--)\s*gate-mutate:\s*allow\s+(\S.*?)\s*(?:\*\/|-->)?\s*$/;

/** The reason in a `gate-mutate: allow REASON` comment on a place's line, or alone on the line above it. */
export function allowedAt(place: Place | undefined, read: (file: string) => string | undefined): string | undefined {
  if (!place?.line) return undefined;
  const lines = read(place.file)?.split('\n') ?? [];
  const [above = '', own = ''] = [lines[place.line - 2], lines[place.line - 1]];
  const isOnlyComment = /^\s*(#|\/\/|\/\*|<!--)/.test(above);
  return (ALLOW.exec(own) ?? (isOnlyComment ? ALLOW.exec(above) : null))?.[1];
}

/** Moves each finding for which `whyAccepted` gives a reason to `accepted`. With `strict`, notices are findings too. */
export function sortOut(
  found: Pick<Findings, 'findings' | 'notices'>,
  whyAccepted: (finding: Finding) => string | undefined,
  strict = false,
): Findings {
  const sorted: Findings = { findings: [], notices: strict ? [] : found.notices, accepted: [] };
  for (const finding of strict ? [...found.findings, ...found.notices] : found.findings) {
    const why = whyAccepted(finding);
    if (why === undefined) sorted.findings.push(finding);
    else sorted.accepted.push({ ...finding, why });
  }
  return sorted;
}
