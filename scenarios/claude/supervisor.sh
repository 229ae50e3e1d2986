#!/bin/sh
# Of 13 agents, the documented supervisor reports the hung and the looping one.
# Usage: supervisor.sh [--record] [VERSION...]
exec "$(dirname "$0")/run.sh" --only supervisor "$@"
