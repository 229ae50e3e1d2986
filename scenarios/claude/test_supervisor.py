"""Thirteen real agents, and the supervisor exactly as the docs print it."""

import re
import sys
from pathlib import Path

from rig import until
from scenarios.claude.steps import LATE, ask, bash, question
from scenarios.shared.steps import Hang, Reply

DOCS = Path(__file__).parents[2] / "docs" / "supervisors.md"
STALL_AFTER = 12


def test_the_documented_supervisor_reports_the_hung_and_the_looping_agent(stage, witness):
    box = stage.box
    box.tmux("set", "-g", "@lookout-stall-after", f"{STALL_AFTER}s")
    box.lookout("start")
    program, report = box.root / "supervisor.py", box.root / "report"
    program.write_text(re.search(r"```python\n(.*?)```", DOCS.read_text(), re.DOTALL)[1])
    with report.open("w") as output:
        supervisor = box.spawn(sys.executable, "-u", program, stdout=output)

    asking = [stage.start(f"asking{n}") for n in range(4)]
    curious = [stage.start(f"curious{n}") for n in range(2)]
    finished = [stage.start(f"finished{n}") for n in range(2)]
    serving, hung, looping = map(stage.start, ("serving", "hanging", "circling"))
    working = [stage.start(f"steady{n}") for n in range(2)]

    for claude in asking:
        claude.play(bash("git push origin main", gap=LATE))
        witness.sees_wait(claude, "awaiting_permission", "Bash", "git push origin main")
    for claude in curious:
        claude.play(ask(question("Which database?")))
        witness.sees_wait(claude, "awaiting_user_question", "AskUserQuestion", "Which database?")
    for claude in finished:
        claude.play(Reply("All done."))
    serving.play(bash("sleep 600", run_in_background=True))
    witness.sees(serving, "background_shell")
    for claude in working:
        claude.play(*(bash(f"sleep 2; echo step {n}") for n in range(100)))
    looping.play(*[bash("echo again", gap=1)] * 100)
    # Last, so that by the time it stalls every other agent has been as it is for longer.
    hung.play(Hang())

    witness.sees(looping, "stalled", reason="loop")
    witness.sees(hung, "stalled", reason="quiet")
    until(lambda: "hanging" in report.read_text(), explain=report.read_text)
    names = {record["name"] for record in box.records()}
    assert len(names) == 13
    assert {name for name in names if name in report.read_text()} == {"hanging", "circling"}
    assert {e["name"] for e in witness.events() if e["group"] == "trouble"} == {
        "hanging",
        "circling",
    }
    assert {claude.record()["group"] for claude in working} == {"working"}
    assert supervisor.poll() is None
