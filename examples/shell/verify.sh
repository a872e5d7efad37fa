#!/bin/sh
# A gate of two checks. Each prints "ok NAME" or "FAIL NAME".
status=0

report() {
  if [ "$1" -eq 0 ]; then
    echo "ok    $2"
  else
    echo "FAIL  $2"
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

json_valid
report $? 'json valid'
doc_counts
report $? 'doc counts'
exit $status
