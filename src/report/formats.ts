import type { REPORT_KINDS } from '../base/report-file.js';
import type { Annotation } from './github.js';
import { type TestCase, toJunit } from './junit.js';
import { toJson } from './text.js';

export type ReportKind = (typeof REPORT_KINDS)[number];

/** The ways in which the report of a run, or that of an audit, is written. */
export interface Formats<R> {
  toMarkdown(report: R): string;
  toHtml(report: R): string;
  testCasesOf(report: R): TestCase[];
  annotationsOf(report: R): Annotation[];
}

export function render<R>(report: R, kind: ReportKind, formats: Formats<R>): string {
  const toXml = () => toJunit(formats.testCasesOf(report));
  return { '.json': toJson, '.xml': toXml, '.md': formats.toMarkdown, '.html': formats.toHtml }[kind](report);
}
