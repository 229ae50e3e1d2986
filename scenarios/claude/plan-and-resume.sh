#!/bin/sh
# A plan, then /clear, /exit and --resume.
# Usage: plan-and-resume.sh [--record] [VERSION...]
exec "$(dirname "$0")/run.sh" --only plan_and_resume "$@"
