#!/bin/sh
# Eight agents in small panes are read, answered and replied to from the board.
# Usage: board.sh [--record] [VERSION...]
exec "$(dirname "$0")/run.sh" --only board "$@"
