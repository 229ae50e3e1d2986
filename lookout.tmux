#!/bin/sh
# For TPM and for run-shell: starts lookout without holding tmux up, and prints nothing.
exec </dev/null >/dev/null 2>&1
cd -- "$(dirname -- "$0")" && mkdir -p .cache || exit 0
# tmux may lack the login shell's PATH, and Python or tmux itself with it.
PATH=$PATH:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin:/usr/bin:$HOME/.pyenv/shims
tmux/lookout start --quiet >.cache/start.log 2>&1 &
