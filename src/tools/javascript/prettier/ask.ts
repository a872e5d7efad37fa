import path from 'node:path';
import { readArguments, valuesOf } from '../../../base/arguments.js';
import { quote } from '../../../base/words.js';
import type { Questions } from '../../answers.js';
import { absolute, argumentsOf, fromRoot } from '../../asking.js';
import { causesOf, inIgnoreFiles, outOfReach, reachedBy } from '../../causes.js';
import { versionsOf } from '../modules.js';

const VALUED =
  '--config --config-precedence --ignore-path --plugin --log-level --loglevel --cache-location --cache-strategy --parser --print-width --tab-width --trailing-comma --end-of-line --arrow-parens --quote-props --prose-wrap';

export const questions: Questions = {
  async whyMissed(asking, files) {
    const flags = readArguments(argumentsOf(asking), VALUED);
    const paths = [...flags.operands, ...flags.rest];
    const unreached = outOfReach(asking, paths);
    const named = valuesOf(flags, '--ignore-path');
    const isOld = /^[12]\./.test(versionsOf(asking, ['prettier']).prettier ?? '');
    const usual = ['.prettierignore', ...(isOld ? [] : ['.gitignore'])];
    const ignored = inIgnoreFiles(
      asking,
      (named.length > 0 ? named : usual).map((file) => fromRoot(asking, file)),
    );
    const negated = paths
      .filter((one) => one.startsWith('!'))
      .map((one) => ({ one, matches: reachedBy(asking.cwd, [path.normalize(one.slice(1))]) }));
    return causesOf(files, (file) => {
      const argument = negated.find(({ matches }) => matches(absolute(asking, file)))?.one;
      if (argument) return { hint: `the argument ${quote(argument)} leaves these files out` };
      return ignored(file) ?? (asking.isIncomplete ? undefined : unreached(file));
    });
  },
};
