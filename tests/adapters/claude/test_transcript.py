import json
import os
import tracemalloc

import psutil
import pytest

from tmux_lookout.adapters import jsonl
from tmux_lookout.adapters.claude.conversation import Conversation, Turn
from tmux_lookout.adapters.claude.jobs import read_needs
from tmux_lookout.adapters.claude.transcript import Transcript

MIB = 1024 * 1024


def append(agent, *rows):
    agent.transcript.parent.mkdir(parents=True, exist_ok=True)
    with agent.transcript.open("ab") as file:
        for row in rows:
            file.write(row if isinstance(row, bytes) else json.dumps(row).encode() + b"\n")


def run(agent, command):
    return agent.call("Bash", {"command": command})


def open_calls(transcript):
    return [each.call.summary for each in transcript.read().main.calls]


@pytest.fixture
def bytes_parsed(monkeypatch):
    lengths, take = [], Conversation.take

    def counting(self, line, written_at):
        lengths.append(len(line))
        return take(self, line, written_at)

    monkeypatch.setattr(Conversation, "take", counting)
    return lengths


def test_it_follows_a_turn(agent, transcript):
    assert transcript.read() is None
    agent.prompt("Go")
    first, _ = run(agent, "one"), run(agent, "two")
    assert open_calls(transcript) == ["one", "two"]
    agent.result(first, "ok")
    assert open_calls(transcript) == ["two"]
    agent.reply("Done")
    assert (transcript.read().main.turn, open_calls(transcript)) == (Turn.FINISHED, [])


def test_only_what_was_added_is_read_and_no_file_stays_open(agent, transcript, bytes_parsed):
    agent.prompt("Go")
    descriptors = psutil.Process().num_fds()
    before = transcript.read()
    assert transcript.read() == before
    run(agent, "one")
    assert transcript.read() != before
    assert sum(bytes_parsed) == agent.transcript.stat().st_size
    assert psutil.Process().num_fds() <= descriptors


def test_a_gigabyte_costs_what_a_megabyte_does(agent, transcript, bytes_parsed):
    agent.prompt("Long ago")
    os.truncate(agent.transcript, 1024 * MIB)
    append(agent, b"\n")
    agent.prompt("Go")
    run(agent, "one")
    assert open_calls(transcript) == ["one"]
    assert sum(bytes_parsed) < MIB


@pytest.mark.parametrize("is_first_read", [True, False])
def test_a_line_of_many_megabytes(agent, transcript, is_first_read):
    agent.prompt("Go")
    first = run(agent, "one")
    if not is_first_read:
        transcript.read()
    agent.result(first, "x" * 6 * MIB)
    tracemalloc.start()
    agent.call("Write", {"file_path": "/big", "content": "x" * 6 * MIB})
    assert open_calls(transcript) == ["/big"]
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < MIB


def test_a_result_too_long_to_read_leaves_no_call_open(agent, transcript):
    agent.prompt("Go")
    first = run(agent, "one")
    transcript.read()
    agent.result(first, "x" * (jsonl.MAX_LINE_BYTES + 1))
    assert open_calls(transcript) == []
    run(agent, "two")
    assert open_calls(transcript) == ["two"]


def test_a_half_written_row_is_read_when_it_is_whole(agent, transcript):
    agent.prompt("Go")
    run(agent, "one")
    whole = agent.transcript.read_bytes()
    agent.transcript.write_bytes(whole[:-40])
    assert open_calls(transcript) == []
    append(agent, whole[-40:])
    assert open_calls(transcript) == ["one"]


@pytest.mark.parametrize("command", ["x", "two", "longer than the one before" * 20])
@pytest.mark.parametrize("clear", [lambda path: path.unlink(), lambda path: os.truncate(path, 0)])
def test_a_truncated_or_replaced_file_is_read_afresh(agent, transcript, clear, command):
    run(agent, "one")
    os.utime(agent.transcript, (1, 1))
    transcript.read()
    clear(agent.transcript)
    run(agent, command)
    assert [each.call.text for each in transcript.read().main.calls] == [command]


def test_a_bom_crlf_and_broken_rows(agent, transcript):
    run(agent, "one")
    agent.transcript.write_bytes(b"\xef\xbb\xbf" + agent.transcript.read_bytes()[:-1] + b"\r\n")
    append(agent, b"\xff{\n", b"[" * 100_000 + b"\n", [1], {"type": "user", "message": 3})
    append(agent, {"type": "api-request-blob", "message": {"role": "user", "content": "Old"}})
    assert open_calls(transcript) == ["one"]


def test_a_pipe_is_no_transcript(agent, transcript):
    agent.prompt("Go")
    transcript.read()
    agent.transcript.unlink()
    os.mkfifo(agent.transcript)
    assert transcript.read() is None


def test_it_is_found_under_another_folders_name(agent):
    run(agent, "one")
    assert open_calls(Transcript(agent.config_dir, agent.fields["sessionId"], None)) == ["one"]


@pytest.mark.parametrize("session_id", ["*", "../../outside", "a\0b", "", "x" * 5000])
def test_a_session_id_is_only_a_name(agent, session_id):
    run(agent, "one")
    (agent.config_dir / "outside.jsonl").write_bytes(agent.transcript.read_bytes())
    assert Transcript(agent.config_dir, session_id, agent.fields["cwd"]).read() is None


def test_the_mode_and_the_model_are_the_latest(agent, transcript):
    def said_by(model):
        return {"type": "assistant", "message": {"content": [], "model": model}}

    append(agent, {"type": "permission-mode", "permissionMode": "plan"}, said_by("opus"))
    assert transcript.read().context.mode == "plan"
    prompt = {"type": "user", "message": {"content": "Go"}, "permissionMode": "acceptEdits"}
    append(agent, prompt, said_by("haiku"), said_by("<synthetic>"))
    assert (transcript.read().context.mode, transcript.read().context.model) == (
        "acceptEdits",
        "haiku",
    )


def test_half_a_surrogate_pair_in_a_name_can_be_written_out(agent, transcript):
    append(agent, {"type": "assistant", "message": {"content": [], "model": "opus\ud800"}})
    assert transcript.read().context.model.encode().startswith(b"opus")


def test_a_call_whose_result_was_lost_ends_with_the_next_message(agent, transcript):
    for number in "12":
        block = {"type": "tool_use", "id": number, "name": "Bash", "input": {"command": number}}
        append(agent, {"type": "assistant", "message": {"id": number, "content": [block]}})
    assert open_calls(transcript) == ["2"]


def test_a_jobs_needs(tmp_path):
    state = tmp_path / "jobs" / "ab12" / "state.json"
    assert read_needs(tmp_path, "ab12") is None
    state.parent.mkdir(parents=True)
    for text, needs in (('{"needs": "approve"}', "approve"), ('{"needs": 1}', None), ("[", None)):
        state.write_text(text)
        assert read_needs(tmp_path, "ab12") == needs
    state.write_text('{"needs": "approve"}')
    assert read_needs(tmp_path, "../jobs/ab12") is None
