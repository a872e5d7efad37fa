#!/bin/sh
# A gate of two checks. Each prints "ok NAME" or "FAIL NAME".
status=0

check() {
  name=$1
  shift
  if "$@"; then
    echo "ok    $name"
  else
    echo "FAIL  $name"
    status=1
  fi
}

json_valid() {
  for file in config/*.json; do
    node -e 'JSON.parse(fs.readFileSync(0, "utf8"))' <"$file" 2>/dev/null || return 1
  done
}

doc_counts() {
  set -- bin/*
  grep -q "$# commands" README.md
}

check 'json valid' json_valid
check 'doc counts' doc_counts
exit $status
