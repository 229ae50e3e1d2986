from tmux_lookout.board.guard import READING_TAKES, Guard


def test_redrawing_the_same_dialog_keeps_it_open():
    guard = Guard()
    guard.note("first", 0)
    guard.note("first", READING_TAKES)
    assert guard.lets_through(READING_TAKES)


def test_a_key_that_is_held_down_gets_through_once():
    guard = Guard()
    guard.note("first", 0)
    assert [guard.lets_through(10 + repeat / 30) for repeat in range(300)].count(True) == 1
