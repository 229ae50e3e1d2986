#!/bin/sh
# A tmux server with real conversations is killed, and lookout restore brings them back.
# Usage: restore.sh [VERSION...]
exec "$(dirname "$0")/run.sh" --only restore "$@"
