#!/bin/sh
# The trust question, Ctrl-Z, claude -p, background jobs and a crash.
# Usage: lifecycle.sh [--record] [VERSION...]
exec "$(dirname "$0")/run.sh" --only lifecycle "$@"
