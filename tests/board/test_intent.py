import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tmux_lookout.board.intent import ANSWER_KEYS, PAUSE, PROPOSE_AFTER, Intent, Meaning


def answers(events, prefixes=("C-b",), ticks=False):
    """The places of the events that answer. Each is a pause, and a key or a new dialog's number."""
    intent, now, found, is_writing = Intent(), 0.0, [], False
    intent.learn_prefixes(prefixes)
    intent.watch("first", now)
    for index, (pause, event) in enumerate(events):
        now += pause
        if (proposal := intent.proposal) and now >= proposal.due_at:
            proposal.drawn_at = proposal.due_at
        if isinstance(event, int):
            intent.watch(event, now)
            continue
        meaning = intent.write(event, now) if is_writing else intent.press(event, now, ticks=ticks)
        if meaning is Meaning.CONFIRM:
            found.append(index)
            is_writing = False
        elif meaning is Meaning.COMMAND and is_writing and event == "enter":
            intent.propose_text(now)
        elif meaning is Meaning.COMMAND and event in ("r", "escape"):
            is_writing = event == "r"
    return found


def typed(keys, pause):
    return [(pause, key) for key in keys]


KEYS = [
    *"yn13",
    *"yn",
    "enter",
    "enter",
    "enter",
    *"jsqerm `/",
    "ctrl+b",
    "escape",
    "down",
    "backspace",
]
pauses = st.sampled_from([0, 0.001, 0.03, 0.2, 0.5, 1, 60])
fresh = st.lists(st.tuples(pauses, st.sampled_from(KEYS) | st.just(None)), max_size=30).map(
    lambda events: [(pause, key or index) for index, (pause, key) in enumerate(events)]
)


@settings(max_examples=1000)
@given(fresh, st.booleans())
def test_there_is_no_answer_without_a_proposal_and_its_confirmation(events, ticks):
    for index in answers(events, ("C-b", "`"), ticks):
        (_, proposing), (pause, confirming) = events[index - 1 : index + 1]
        assert confirming == "enter"
        keys_before = [key for _, key in events[: index - 1] if isinstance(key, str)]
        if proposing == "enter":  # which ends a text
            assert "r" in keys_before
            assert pause > PAUSE
        else:
            assert proposing in ANSWER_KEYS
            assert pause > PROPOSE_AFTER
            assert keys_before[-1:] not in (["ctrl+b"], ["`"])


@given(fresh, st.sampled_from(sorted(ANSWER_KEYS)), st.sampled_from([0.2, 1, 600]))
def test_a_key_and_then_enter_always_answers(before, key, reading):
    events = [*before, (1, "down"), (1, "escape"), (1, key), (reading, "enter")]
    assert len(events) - 1 in answers(events)


@given(
    st.text("abcdehilmnopqrstuvwxyz123-. ", min_size=2).filter(lambda word: word[0] != " "),
    st.floats(0, PAUSE - 0.01),
    st.booleans(),
)
def test_a_word_and_its_enter_answer_nothing(word, pause, ticks):
    events = [(1, "down"), *typed(word, pause), (pause, "enter")]
    assert not answers(events + typed(["enter"] * 30, 0.03), ticks=ticks)
    # After `r` the word is in a field, and that Enter has drawn it as a proposal.
    assert "r" in word or not answers([*events, (5, "enter")], ticks=ticks)


def test_a_text_and_several_ticks_can_be_confirmed():
    assert answers([(1, "r"), *typed("no 1", 0.1), (0.1, "enter"), (1, "enter")]) == [6]
    assert answers([(1, "1"), (0.2, "3"), (1, "enter")], ticks=True) == [2]


@pytest.mark.parametrize("key", "jmsqy ")
def test_the_rest_of_a_word_whose_field_has_closed_is_no_command(key):
    intent = Intent()
    intent.write("a", 1)
    assert intent.press(key, 1.2) is Meaning.TYPING


@pytest.mark.parametrize("pasted", [["y", "enter"], ["y", "ctrl+j"], ["j", "y"], ["tab", "1"]])
def test_a_paste_answers_nothing(pasted):
    assert not answers([*typed(pasted, 0.001), (1, "enter")])


@pytest.mark.parametrize("delay", [0.03, 0.25, 0.66])
def test_a_held_key(delay):
    assert not answers([(1, "y"), (delay, "y"), *typed("y" * 50, 0.03), (1, "enter")])
    intent = Intent()
    times = [1, *(1 + delay + repeat / 30 for repeat in range(50))]
    assert [intent.press("enter", at) for at in times] == [Meaning.COMMAND] + [Meaning.TYPING] * 50


def test_one_answer_can_follow_another_at_once():
    events = [(1, "y"), (0.2, "enter"), (0.1, 2), (0.05, "j"), (0.1, "y"), (0.2, "enter")]
    assert answers(events) == [1, 5]


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("C-a", "ctrl+a"),
        ("C-j", "ctrl+j"),
        ("M-`", "`"),
        ("F12", "f12"),
        ("Tab", "tab"),
        ("§", "§"),
    ],
)
def test_any_prefix_takes_the_next_key_however_late_that_comes(name, key):
    assert not answers([(1, key), (60, "3"), (1, "enter")], [name, "None"])
