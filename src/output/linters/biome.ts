import { finding, PARSE_ERROR, placeAt, statusOfSeverity } from '../diagnostic.js';
import { type Shape, TAKEN, Warnings } from '../line-reader.js';
import { endsOf } from '../names.js';

const HEADER = /^(?:(\S.*?)(?::(\d+):\d+)? )?(\S+) +(?:[A-Z]+ +)*━+$/;
const MESSAGE = /^ {2}([×✖!⚠iℹ]) (.*)/;

/** `a.js:1:1 lint/group/rule ━━━`, and below it a sign for the severity. */
export const biome: Shape = () => {
  const warnings = new Warnings();
  let header: RegExpExecArray | null = null;
  let inBody = false;
  return {
    read(line, next) {
      inBody &&= line === '' || line.startsWith('  ');
      if (!inBody) {
        header = next === '' && line.endsWith('━') && !line.startsWith('━') ? HEADER.exec(line) : null;
        inBody = header !== null;
        return inBody ? TAKEN : undefined;
      }
      const [, sign, message] = MESSAGE.exec(line) ?? [];
      if (!header || line === '') return TAKEN;
      // A script may draw such a rule over its own marks.
      inBody = sign !== undefined && (header[1] !== undefined || message!.startsWith('Some '));
      if (!sign || !inBody) return undefined;
      const [title, file, number, category] = header;
      header = null;
      if (message!.startsWith('Some warnings were emitted')) return warnings.asFailed();
      if (message!.startsWith('Some errors were emitted')) return warnings.asTolerated();
      const isUnread = message!.includes('aborted due to parsing errors');
      const name = isUnread ? '' : category === 'parse' ? PARSE_ERROR : category!;
      const aliases = isUnread ? undefined : endsOf(category!.split('/'), '/');
      const diagnostic = {
        ...finding('biome', name, statusOfSeverity(sign), title.replace(/ *━+$/, ''), placeAt(file, number)),
        aliases,
      };
      if (diagnostic.status === 'failed') return [diagnostic];
      return /[!⚠]/.test(sign) ? warnings.hold(diagnostic) : [{ ...diagnostic, warning: 'tolerated' }];
    },
    end: () => warnings.asTolerated(),
  };
};
