#!/bin/sh
# lookout answer allows, denies, chooses and refuses.
# Usage: answering.sh [--record] [VERSION...]
exec "$(dirname "$0")/run.sh" --only answering "$@"
