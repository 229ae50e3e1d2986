"""Two Codexes in one folder whose threads have one name, so that only their screens tell of them."""

from scenarios.shared import checks
from scenarios.shared.fake_api import SIDE_ANSWER
from scenarios.shared.steps import Refusal, Reply, call

OPTIONS = [{"label": name, "description": f"Use {name}"} for name in ("Alpha", "Beta")]
QUESTIONS = [
    {"id": name, "header": name, "question": f"Which {name}?", "options": OPTIONS}
    for name in ("database", "queue")
]


def test_neither_gets_the_others_detail(stage, witness):
    # Where the terminal tells its colours, the input box is shaded and has no rules.
    stage.box.tmux("set-option", "-gw", "window-style", "fg=#d0d0d0,bg=#202020")
    first = stage.start("api", size=(80, 24))
    second = stage.shell("api").launch(
        "--model", "gpt-5.5"
    )  # this one calls tools without a script
    second.shows("Use existing model")
    witness.sees_wait(
        second, "awaiting_dialog", reason="start-up", keep="notice", needs_screen=True
    )
    second.keys("2")
    second.ready()
    for agent in (first, second):
        witness.sees(agent, "idle_repl")
        agent.play(Reply(f"Hello from {agent.pane}."))
        agent.until(lambda: SIDE_ANSWER in agent.title)  # noqa: B023
        witness.sees(agent, "idle_repl", group="done", last_message=f"Hello from {agent.pane}.")

    checks.two_in_one_folder(witness, first, second)
    witness.sees(first, "idle_repl", session_id=None, source="screen", keep="unlinked-finished")
    checks.sent_text_stays_text(witness, first, ["!touch ran\n\n/quit"])
    checks.interrupted(witness, first)
    first.play(Refusal(400))
    witness.sees(first, "failed", reason="other", keep="unlinked-failed", needs_screen=True)
    questions(witness, second)

    first.rename("Another name")
    records = [witness.sees(first, "failed", source="files", name="Another name")]
    records.append(second.record(source="files", last_message="Noted.", mode="plan"))
    assert len({each["session_id"] for each in records} - {None}) == 2


def questions(witness, agent):
    agent.toggle_plan_mode()
    results = []

    def note_the_answers(request):
        results.append(request["input"][-1]["output"])
        return Reply("Noted.")

    agent.play(call("request_user_input", questions=QUESTIONS), note_the_answers)
    wait = ("awaiting_user_question", "request_user_input")
    witness.sees_dialog(agent, *wait, "Which database?", keep="question")
    shown = checks.answer(agent, "--choose", "Beta")
    assert [each["description"] for each in shown["choices"]] == ["Use Alpha", "Use Beta"]
    witness.sees_dialog(agent, *wait, "Which queue?")
    checks.answer(agent, "--say", "1. Neither\nof them")
    witness.sees(agent, "idle_repl", group="done", last_message="Noted.")
    assert '["Beta"]' in results[0]
    assert "1. Neither\\nof them" in results[0]
