import pytest

from scenarios.claude.steps import LATE, bash, plan
from scenarios.shared.steps import Reply

PLAN = "# Add a cache\n\n1. Write it.\n2. Test it.\n"


@pytest.mark.parametrize(("gap", "renderer"), [(0, "fullscreen"), (LATE, "default")])
def test_a_plan_is_told_from_a_tool_dialog(stage, witness, gap, renderer):
    stage.configure(tui=renderer)
    claude = stage.start("api", mode="plan")
    claude.play(*plan(PLAN, gap))
    details = ("awaiting_plan_approval", "ExitPlanMode", "Add a cache")
    dialog = witness.sees_dialog(claude, *details, keep=f"plan-{renderer}")["dialog"]
    assert "2. Test it." in dialog["text"]
    claude.reply(str(dialog["choices"].index("Yes, manually approve edits") + 1))
    witness.sees(claude, "idle_repl", group="done")


def test_clear_and_resume_are_never_a_finished_turn(stage, witness):
    claude = stage.start("api")
    claude.play(Reply("Hello."))
    first = witness.sees(claude, "idle_repl", group="done")["session_id"]

    claude.say("/clear")
    second = claude.until(lambda: {claude.file.get("sessionId")} - {first, None}).pop()
    witness.sees(claude, "idle_repl", group="idle", session_id=second)

    claude.say(f"/resume {first}")
    witness.sees(claude, "idle_repl", group="idle", session_id=first)

    claude.say("/exit")
    claude.until(lambda: witness.events(claude)[-1]["event"] == "gone")
    assert "crashed" not in {event["state"] for event in witness.events(claude)}

    for arguments in (("--resume", first), ("--continue",)):
        claude.exited().launch(*arguments).ready()
        witness.sees(claude, "idle_repl", group="idle", session_id=first, pane=claude.pane)
        assert "done" not in {event["group"] for event in witness.events(claude)}
        claude.play(bash("touch resumed"))
        witness.sees_dialog(claude, "awaiting_permission", "Bash", "touch resumed")
        claude.reply("1")
        witness.sees(claude, "idle_repl", group="done")
        claude.say("/exit")
