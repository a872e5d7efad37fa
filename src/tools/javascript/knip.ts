import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const knip: Tool = {
  name: 'Knip',
  docs: 'https://knip.dev/reference/cli',
  languages: ['javascript'],
  commands: { knip: { catches: [], needsBuild: true } },
  flags: `-c= --config= -t= --tsConfig= --production --strict -W= --workspace= --directory= --cache --cache-location=
    --no-gitignore --include= --exclude= --dependencies --exports --files --include-* --tags= -n --no-progress
    --reporter= --no-config-hints --treat-config-hints-as-errors`,
  settings: /^(\.?knip\.jsonc?|knip\.config\.[jt]s)$/,
  sharedSettings: ['package.json'],
  whyNoCheck: byFlags({ exitsZero: '--no-exit-code', fixes: '--fix' }),
};
