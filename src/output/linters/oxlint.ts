import { finding, PARSE_ERROR, placeAt, statusOfSeverity } from '../diagnostic.js';
import { type Shape, TAKEN } from '../line-reader.js';
import { ruleNames } from './located.js';

const HEADER = /^ {2}([x×!⚠]) (?:([\w@/-]+\([\w/-]+\)): )?/;
const FRAME = /^ +(?:,-|╭─)\[(.+?):(\d+):\d+\]/;

/** `× eslint(no-var): Message` over a frame that starts with the place. */
export const oxlint: Shape = () => {
  let inFrame = false;
  return {
    read(line, next) {
      if ((inFrame &&= line.startsWith(' '))) return TAKEN;
      const [, sign, rule] = HEADER.exec(line) ?? [];
      const [, file, number] = (sign && FRAME.exec(next)) || [];
      if (!file) return undefined;
      inFrame = true;
      return [
        {
          ...finding('oxlint', '', statusOfSeverity(sign), line, placeAt(file, number)),
          ...ruleNames(rule ?? PARSE_ERROR),
        },
      ];
    },
  };
};
