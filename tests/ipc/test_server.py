from msgspec.structs import replace

from tmux_lookout import doctor
from tmux_lookout.ipc.protocol import Request
from tmux_lookout.ipc.server import Reader
from tmux_lookout.model.record import Entry


def test_a_reader_that_falls_behind_costs_bounded_memory_and_ends_up_true():
    reader, truth = Reader(Request("stream")), {}
    for number in range(20_000):
        entry = Entry(agent=replace(doctor.sample_agent(), pid=number))
        changes = {entry.key: entry, (None, number - 3): None}
        reader.tell(changes, {})
        truth |= changes
    replies, heard = reader.next_replies(), {}
    for reply in replies:
        heard |= reply.changes
    assert len(heard) < 300
    assert {k: e for k, e in heard.items() if e} == {k: e for k, e in truth.items() if e}
