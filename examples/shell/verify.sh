#!/bin/sh
ok() { echo "ok   $1"; }
fail() { echo "FAIL $1"; status=1; }

if grep -rs 'PRIVATE KEY' src; then fail secrets; else ok secrets; fi
if grep -qx "## $(cat VERSION)" CHANGELOG.md; then ok changelog; else fail changelog; fi
exit "${status:-0}"
