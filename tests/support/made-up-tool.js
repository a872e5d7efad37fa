// The module of a linter that does not exist. It is the example of "Adding a tool" in docs/contributing.md.
import { finding, placeAt } from '../../dist/lib/output/diagnostic.js';
import { oneLine } from '../../dist/lib/output/line-reader.js';
import { byFlags } from '../../dist/lib/tools/flags.js';

// It prints: ~~ breakpoint ~~ src/cart.js ~~ 3
const complaint = oneLine(/^~~ (\w+) ~~ (.+) ~~ (\d+)$/, ([line, rule, file, number]) =>
  finding('fussy', rule, 'failed', line, placeAt(file, number)),
);

export const fussy = {
  name: 'Fussy',
  docs: 'https://fussy.example/cli',
  languages: ['javascript'],
  commands: { fussy: { catches: ['lint'] } },
  flags: '--config= --quiet',
  failsWith: { lint: 'breakpoint' },
  settings: /^fussy\.json$/,
  whyNoCheck: byFlags({ disables: '--relax' }),
  output: async () => ({ shapes: [complaint] }),
};
