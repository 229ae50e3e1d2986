import pytest

from tmux_lookout.model import last_words


@pytest.mark.parametrize(
    ("message", "asks"),
    [
        ("Fixed. Shall I push?", True),
        ("Fixed.\n\n**Shall I push?**\n", True),
        ("Shall I push? It is ready.", True),
        ("要推送吗？", True),
        ("Which one?\n\n1. Redis\n2. Postgres", True),
        ("Which one?\n\n- Redis\n\n- Postgres", True),
        ("Why did it fail? The lock.\n\nIt is fixed now.", False),
        ("See https://example.com/a?b=1", False),
        ("It checks `$?` and `a ? b : c`.", False),
        ("Run this:\n\n```sh\necho ready?\n\necho $?\n```", False),
        ("Shall I run this next?\n\n```sh\nmake\n\nmake install\n```\n", True),
        ('Do you mean "A" or "B?"', True),
        ("Which?\n\n**Option A:** Redis\n\n   It is fast.\n\n**Option B:** none", True),
        ("end of code\n```\n\nShall I push?", True),
        ("Why?\n\n```\ncode\n```\n\nThat was the cause.", False),
        ("", False),
    ],
)
def test_what_asks_something(message, asks):
    assert last_words.asks(message) is asks


def test_the_end_is_kept_masked_and_harmless():
    end = last_words.end_of("word " * 500 + "\x1b[2J\nUse API_TOKEN=abcdef123456 now.")
    assert len(end) <= 500
    assert end.startswith("…word ")
    assert end.endswith(" now.")
    assert "abcdef" not in end
    assert "\x1b" not in end


def test_a_secret_is_masked_even_if_its_name_is_cut_off():
    assert "s3cr3t" not in last_words.end_of("API_TOKEN=" + "s3cr3t" * 100)


@pytest.mark.parametrize(
    "line",
    [
        "- **Password:** `{}`",
        "**Password**: {}",
        "- **API key**: `{}`",
        "The token is `{}`",
        "| password | {} |",
        "`DB_PASSWORD`: `{}`",
        "Set `API_TOKEN` to `{}`",
    ],
)
def test_markdown_does_not_hide_a_secret_from_masking(line):
    end = last_words.end_of("I ran `make`.\n" + line.format("Xk29fjq8Lm3p"))
    assert "Xk29" not in end
    assert end.startswith("I ran `make`.\n")
