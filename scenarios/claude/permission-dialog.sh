#!/bin/sh
# A wait shows in a real client, the key lands on it, and an answer clears it.
# Usage: permission-dialog.sh [--record] [VERSION...]
exec "$(dirname "$0")/run.sh" --only permission_dialog "$@"
