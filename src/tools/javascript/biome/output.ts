import {
  type Diagnostic,
  finding,
  PARSE_ERROR,
  placeAt,
  type Rule,
  statusOfSeverity,
} from '../../../output/diagnostic.js';
import type { ToolOutput } from '../../../output/known-tools.js';
import { type Shape, TAKEN, Warnings } from '../../../output/line-reader.js';
import { endsOf } from '../../../output/names.js';
import { annotationIn } from '../../../output/shapes/annotations.js';

const tool = 'biome';
const HEADER = /^(?:(\S.*?)(?::(\d+):\d+)? )?(\S+) +(?:[A-Z]+ +)*━+$/;
const MESSAGE = /^ {2}([×✖!⚠iℹ]) (.*)/;
/** `biome ci` adds these by itself on GitHub. */
const ANNOTATION = /^::\w+ title=[\w/]+,file=.*,line=\d+,endLine=\d+,col=\d+,endColumn=\d+::/;

/** `a.js:1:1 lint/group/rule ━━━`, and below it a sign for the severity. */
const findings: Shape = {
  sign: /^(?:::\w+ title=|\S[^━]*━+$)/,
  reader() {
    const warnings = new Warnings();
    let header: RegExpExecArray | null = null;
    let inBody = false;

    /** `found` has its category as its check. Biome may fail for a warning, and never does for mere information. */
    function named(found: Rule, isWarning: boolean): Diagnostic[] {
      const check = found.check === 'parse' ? PARSE_ERROR : found.check;
      const rule = { ...found, check, aliases: check ? endsOf(found.check.split('/'), '/') : undefined };
      if (rule.status === 'failed') return [rule];
      return isWarning ? warnings.hold(rule) : [{ ...rule, warning: 'tolerated' }];
    }

    return {
      isOpen: () => inBody,
      read(line, next) {
        inBody &&= line === '' || line.startsWith('  ');
        if (!inBody) {
          if (ANNOTATION.test(line)) return named(annotationIn(line, tool)!, line.startsWith('::warning'));
          header = next === '' && line.endsWith('━') && !line.startsWith('━') ? HEADER.exec(line) : null;
          inBody = header !== null;
          return inBody ? TAKEN : undefined;
        }
        if (!header || line === '') return TAKEN;
        const [, sign, message = ''] = MESSAGE.exec(line) ?? [];
        // A script may draw such a rule over its own marks.
        inBody = sign !== undefined && (header[1] !== undefined || message.startsWith('Some '));
        if (!sign || !inBody) return undefined;
        const [title, file, number, category] = header;
        header = null;
        if (message.startsWith('Some warnings were emitted')) return warnings.asFailed();
        if (message.startsWith('Some errors were emitted')) return warnings.asTolerated();
        const check = message.includes('aborted due to parsing errors') ? '' : category!;
        const found = finding(tool, check, statusOfSeverity(sign), title.replace(/ *━+$/, ''), placeAt(file, number));
        return named(found, /[!⚠]/.test(sign));
      },
      end: () => warnings.asTolerated(),
    };
  },
};

export const output: ToolOutput = { shapes: [findings] };
