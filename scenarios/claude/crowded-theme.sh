#!/bin/sh
# Under a crowded theme at 80 and 120 columns, a wait shows and the key lands on it.
# Usage: crowded-theme.sh [--record] [VERSION...]
exec "$(dirname "$0")/run.sh" --only crowded_theme "$@"
