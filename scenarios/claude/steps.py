"""The steps of the fake model that are particular to Claude Code."""

import json
import re

from scenarios.shared.steps import Refusal, call

LATE = 1.0
"""A gap that keeps the call out of the transcript even when the machine is slow.

From about 10 ms on, Claude Code opens the dialog before it has written the call.
"""


def usage_limit(resets_at):
    """What a subscription gets once it is used up. `resets_at` is in whole seconds."""
    headers = dict.fromkeys(("status", "5h-status", "overage-status"), "rejected")
    headers |= dict.fromkeys(("reset", "5h-reset"), resets_at)
    headers |= {"representative-claim": "five_hour", "5h-utilization": "1.0"}
    named = {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in headers.items()}
    return Refusal(429, "rate_limit_error", headers=named)


def bash(command, gap=0, **arguments):
    return call("Bash", gap, command=command, **{"description": "Run the step", **arguments})


def question(text, header="Choice", labels=("Alpha", "Beta"), several=False):
    options = [{"label": label, "description": f"Use {label}"} for label in labels]
    return {"question": text, "header": header, "options": options, "multiSelect": several}


def ask(*questions, gap=0):
    return call("AskUserQuestion", gap, questions=list(questions))


def plan(text, gap=0):
    """The two steps of a plan: write the file that the request names, then ask for approval."""

    def write(request):
        path = re.findall(r"/[\w/.-]+/plans/[\w-]+\.md", json.dumps(request["messages"]))[-1]
        return call("Write", file_path=path, content=text)

    return write, call("ExitPlanMode", gap)
