import type { Tool } from '../../tool.js';
import { FLAGS, hooksOf, PRE_COMMIT_CONFIG } from './hooks.js';

export const preCommit: Tool = {
  name: 'pre-commit',
  docs: 'https://pre-commit.com/#pre-commit-run',
  languages: ['any'],
  runsOthers: true,
  commands: { 'pre-commit run': { catches: [], aliases: ['prek run', 'pre_commit run'] } },
  flags: FLAGS,
  settings: /^\.pre-commit-config\.yaml$/,
  formats: { 'pre-commit': { sign: /\.{3}Failed$/m, load: async () => (await import('./format.js')).format } },
  allHooks: { file: PRE_COMMIT_CONFIG, run: 'pre-commit run --all-files' },
  hooksOf,
  actions: {
    'pre-commit/action': {
      inputs: 'extra_args token',
      command: ({ extra_args = '--all-files' }) => `pre-commit run ${extra_args}`,
    },
    'j178/prek-action': {
      inputs: 'extra-args extra_args install-only prek-version working-directory cache token show-verbose-logs',
      command: ({ 'install-only': onlyInstalls = 'false', ...inputs }) =>
        onlyInstalls === 'false'
          ? `pre-commit run ${inputs.extra_args ?? inputs['extra-args'] ?? '--all-files'}`
          : undefined,
    },
  },
};
