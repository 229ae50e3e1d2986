#!/bin/sh
# Every kind of dialog gives its state, its tool and its summary.
# Usage: dialog-states.sh [--record] [VERSION...]
exec "$(dirname "$0")/run.sh" --only dialog_states "$@"
