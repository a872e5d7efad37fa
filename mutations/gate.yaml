# yaml-language-server: $schema=../dist/schema.json
gate:
  run: node gate/run.js
  focus: node gate/run.js "$GATE_MUTATE_LABEL"
  checks: { files: gate/run.js, pattern: '^  (\w+)[:,]' }
  sources:
    [gate, scripts/build.js, scripts/walkthrough.js, eslint.config.js, tsconfig.json, package.json, .prettierignore]
  versions: { eslint: node_modules/.bin/eslint --version, tsc: node_modules/.bin/tsc --version }
tree:
  exclude: [.ci/tools/node_modules]
rows:
  - label: build
    files: src/cli/main.ts
    mutation: { append: "import './missing.js';\n" }
    also: [types, docs, demo, package, table]

  - label: names
    why: What is particular to one tool belongs in its module.
    files: src/discover/purpose.ts
    mutation: { append: "export const planted = /eslint/;\n" }
    says: names eslint

  - label: docs
    why: A flag that the manual lacks.
    files: src/cli/flags.ts
    mutation: { replace: { find: "'--bail'", with: "'--bale'" } }
    says: lacks --bale
  - label: docs
    why: A key that the manual lacks.
    files: src/table/schema.ts
    mutation: { replace: { find: '  jobs: key(', with: "  colour: key(text, 'A colour.'),\n  jobs: key(" } }
    says: lacks colour
  - label: docs
    why: A key that the schema lacks.
    files: docs/table.md
    mutation: { replace: { find: '| `why` ', with: '| `who` ' } }
    says: has who
  - label: docs
    files: README.md
    mutation: { append: "\n[More](docs/missing.md)\n" }
    says: docs/missing.md
  - label: docs
    why: A link to a heading that has gone.
    files: docs/hooks.md
    mutation: { replace: { find: '## Selection', with: '## Choosing rows' } }
    says: hooks.md#selection

  - label: demo
    why: Output that the README shows, and the command does not print.
    files: README.md
    mutation: { replace: { find: '✗ survived', with: '✓ proven' } }
    says: README.md does not show
  - label: demo
    why: A message that has changed since the guide was written.
    files: src/setup/init/hook.ts
    mutation: { replace: { find: 'now runs:', with: 'will run:' } }
    says: docs/guide.md does not show

  - label: package
    files: package.json
    mutation: { set: { /files/-: gate } }
    says: gate/run.js does not belong
  - label: package
    files: package.json
    mutation: { set: { /exports/.~1test/default: ./dist/lib/gone.js } }
    says: gone.js is not in the package
  - label: package
    files: package-lock.json
    mutation: { set: { /packages/node_modules~1chalk/resolved: https://registry.example/chalk.tgz } }
    says: names a registry

  - label: table
    files: mutations/gate.yaml
    mutation: { prepend: "jbos: 2\n" }
    says: Did you mean "jobs"

  - id: sound-source
    why: A new module that breaks no rule passes.
    expect: green
    files: src/base/planted.ts
    mutation: { create: "export const planted = 1;\n" }
