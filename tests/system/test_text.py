import wcwidth
from hypothesis import given
from hypothesis import strategies as st

from tmux_lookout.system import text


@given(st.text(), st.integers(0, 30), st.booleans())
def test_a_cut_fits_and_is_marked(value, columns, keep_end):
    shown = text.cut(value, columns, keep_end=keep_end)
    assert text.width(shown) <= columns
    assert shown == text.printable(shown)
    assert shown == text.printable(value) or text.CUT in shown or not columns


def test_wide_characters_and_the_end_of_a_command():
    assert text.cut("日本語の名前", 6) == "日本…"
    assert text.cut("git status --short && rm -rf ~", 21, keep_end=True) == "git status -…rm -rf ~"


def test_the_short_cut_for_narrow_text_agrees_with_wcwidth():
    narrow = "".join(filter(text._NARROW.fullmatch, map(chr, range(0x3000))))
    assert wcwidth.wcswidth(narrow) == len(narrow) == len([*wcwidth.iter_graphemes(narrow)])
