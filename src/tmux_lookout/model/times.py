"""The times that depend on how often the monitor reads everything again. All are in seconds."""

FULL_PASS = 28.0
"""How often the monitor reads everything again, to mend whatever it missed."""
KEEPALIVE = FULL_PASS + 2
"""A watcher gives a sign of life with each full pass, and so at least this often."""
PRESUMED_STOPPED_AFTER = 2 * KEEPALIVE
"""After this long with no sign of life, readers and the status line give a watcher up."""
