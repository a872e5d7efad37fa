gate: ./verify.sh
rows:
  - label: json valid
    files: config/*.json
    mutation: { append: '{' }
  - label: doc counts
    files: README.md
    mutation: { replace: { find: 2 commands, with: 99 commands } }
