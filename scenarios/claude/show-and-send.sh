#!/bin/sh
# lookout show, answer and send, in panes that are too small for their dialogs.
# Usage: show-and-send.sh [--record] [VERSION...]
exec "$(dirname "$0")/run.sh" --only show_and_send "$@"
