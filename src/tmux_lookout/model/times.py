"""Times, in seconds, on which several parts have to agree."""

FULL_PASS = 28.0
"""How often the monitor reads everything again, to mend whatever it missed."""
KEEPALIVE = FULL_PASS + 2
"""A watcher gives a sign of life with each full pass, and so at least this often."""
PRESUMED_STOPPED_AFTER = 2 * KEEPALIVE
"""After this long with no sign of life, readers and the status line give a watcher up."""
CLAIMED_WITHIN = 1.5
"""How long an agent in none of our panes is left for the watcher of its pane to claim."""
YEAR_3000 = 32_503_680_000
"""A later time in a file or from a host is an error, and one that `datetime` may not take."""
