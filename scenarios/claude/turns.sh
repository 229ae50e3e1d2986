#!/bin/sh
# Work, failures, interruptions, hangs and loops.
# Usage: turns.sh [--record] [VERSION...]
exec "$(dirname "$0")/run.sh" --only turns "$@"
