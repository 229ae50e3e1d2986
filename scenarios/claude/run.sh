#!/bin/sh
# Runs scenarios on the real Claude Code and prints their table.
#
#   run.sh [--record] [--only NAME] [VERSION...]
#
# With no VERSION it runs the tested ones. --record saves fixtures in tests/adapters/claude/recordings/.
# --only runs test_NAME.py alone. PYTHON names an interpreter other than the one in .venv/.
set -eu
cd "$(dirname "$0")/../.."

scenarios=scenarios/claude
versions=
while [ $# -gt 0 ]; do
    case $1 in
    --record) export LOOKOUT_TEST_RECORD=1 ;;
    --only) scenarios=scenarios/claude/test_${2:?--only needs a name}.py && shift ;;
    -*) echo "usage: $0 [--record] [--only NAME] [VERSION...]" >&2 && exit 2 ;;
    *) versions="$versions $1" ;;
    esac
    shift
done

# CI makes a missing npm a failure: a scenario that was asked for by name must not skip.
CI=1 LOOKOUT_TEST_CLAUDE=$versions exec "${PYTHON:-.venv/bin/python}" -m pytest -q -n 2 "$scenarios"
