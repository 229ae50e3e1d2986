import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tmux_lookout.board.intent import ANSWER_KEYS, PAUSE, PROPOSE_AFTER, Intent, Meaning


def answers(events, prefixes=("C-b",)):
    """The places of the events that answer. Each is a pause, and a key or a new dialog's number."""
    intent, now, found = Intent(), 0.0, []
    intent.learn_prefixes(prefixes)
    intent.watch("first", now)
    for index, (pause, event) in enumerate(events):
        now += pause
        if (proposal := intent.proposal) and now >= proposal.pressed_at + PROPOSE_AFTER:
            proposal.drawn_at = proposal.pressed_at + PROPOSE_AFTER
        if isinstance(event, int):
            intent.watch(event, now)
        elif intent.press(event, now) is Meaning.CONFIRM:
            found.append(index)
    return found


def typed(keys, pause):
    return [(pause, key) for key in keys]


KEYS = [
    *"yn13",
    *"yn",
    "enter",
    "enter",
    "enter",
    *"jsqe `/",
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
@given(fresh)
def test_there_is_no_answer_without_a_proposal_and_its_confirmation(events):
    for index in answers(events, ("C-b", "`")):
        (_, proposing), (pause, confirming) = events[index - 1 : index + 1]
        assert proposing in ANSWER_KEYS
        assert confirming == "enter"
        assert pause > PROPOSE_AFTER
        keys_before = [key for _, key in events[: index - 1] if isinstance(key, str)]
        assert keys_before[-1:] not in (["ctrl+b"], ["`"])


@given(fresh, st.sampled_from(sorted(ANSWER_KEYS)), st.sampled_from([0.2, 1, 600]))
def test_a_key_and_then_enter_always_answers(before, key, reading):
    events = [*before, (1, "down"), (1, key), (reading, "enter")]
    assert len(events) - 1 in answers(events)


@given(
    st.text("abcdehilmnopqrstuvwxyz123-. ", min_size=2).filter(lambda word: word[0] != " "),
    st.floats(0, PAUSE - 0.01),
)
def test_a_word_and_its_enter_answer_nothing(word, pause):
    assert not answers([(1, "down"), *typed(word, pause), (pause, "enter"), (5, "enter")])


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
