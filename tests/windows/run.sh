#!/usr/bin/env bash
# `npm run test:windows [-- VITEST-OPTIONS]`: the kit's end-to-end tests, in Node for Windows under Wine.
set -euo pipefail
cd "$(dirname "$0")/../.."
cache="${AGENT_HANDOFF_WINDOWS_CACHE:-$PWD/.cache/windows}"
tests/windows/set-up.sh "$cache"

export WINEPREFIX="$cache/prefix" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=" WINEPATH='C:\nodejs;C:\git'
kit="$WINEPREFIX/drive_c/kit"
mkdir -p "$kit"
find "$kit" -mindepth 1 -maxdepth 1 ! -name node_modules -exec rm -rf {} +
git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read -T - -c | tar -x -C "$kit"
cd "$kit"
if ! cmp -s package-lock.json node_modules/.installed; then
  npm ci --ignore-scripts --no-audit --no-fund --loglevel=error --os=win32 --cpu=x64
  cp package-lock.json node_modules/.installed
fi

# Node under Wine cannot write to a Unix pipe.
status=0
NO_COLOR=1 wine node node_modules/vitest/vitest.mjs run --config tests/windows/vitest.config.ts --reporter=verbose "$@" \
  </dev/null >"$cache/output.txt" 2>&1 || status=$?
cat "$cache/output.txt"
exit "$status"
