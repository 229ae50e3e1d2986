"""Every hidden variable that we keep in a tmux server. `lookout stop` unsets them all.

They are variables because setting an option repaints every pane. A name that ends in `_` is
followed by the number of a pane, a window, a session or a row, or by a client's pid.
"""

# The watcher's life.
TOKEN = "LOOKOUT_TOKEN"  # names the supervisor that is wanted
COMMAND = "LOOKOUT_COMMAND"  # starts the supervisor
WATCHER = "LOOKOUT_WATCHER"  # its pid
FRESH_UNTIL = "LOOKOUT_FRESH_UNTIL"  # when to say that it has stopped; 0 once it has died
STEADY = "LOOKOUT_STEADY"  # set once it has run for a while

# What one watcher leaves for the next.
SINCE = "LOOKOUT_SINCE"  # when watching began
FOLDERS = "LOOKOUT_FOLDERS"  # the agents' config folders
MEMORY = "LOOKOUT_MEMORY_"  # for each agent: what was seen, snoozed or alerted

# Between tmux's hooks and the watcher.
NEWS = "LOOKOUT_NEWS"  # the changes and requests that the watcher has yet to read
NEW_TITLE = "LOOKOUT_NEW_TITLE"  # a pane and its title, if that is the only title yet to be read
FIRST_TITLES = "LOOKOUT_FIRST_TITLES"  # matches the title of a pane whose agent is starting
SAME_TITLES = (
    "LOOKOUT_SAME_TITLES_"  # set if a pane's titles are news; followed by its id, with the %
)

# The keys: see lookout.conf.
QUEUE = "LOOKOUT_QUEUE"  # a ticket for each agent that needs the user
ROUND = "LOOKOUT_ROUND"  # changes when the queue runs empty
TO = "LOOKOUT_TO"  # the ticket that a jump is trying
LAPPED = "LOOKOUT_LAPPED"  # whether that jump has passed the end of the queue
FROM = "LOOKOUT_FROM_"  # the session and pane where a client's round began
AT = "LOOKOUT_AT_"  # the round and the pane where it last landed
SEEN = "LOOKOUT_SEEN_"  # the tickets that it has visited, as a regular expression
CRAMPED = "LOOKOUT_CRAMPED_"  # set for a pane whose dialog does not fit it
ZOOMED = "LOOKOUT_ZOOMED_"  # the pane that a jump zoomed; followed by its window's id, with the @
ASKED = "LOOKOUT_ASKED_"  # its request, until the watcher has answered
DROPPED = "LOOKOUT_DROPPED_"  # set if it has typed meanwhile
PICKED = "LOOKOUT_PICKED_"  # the key with which it has just chosen an agent
MENU = "LOOKOUT_MENU_"  # the command that opens its picker
ROW = "LOOKOUT_ROW_"  # the text of each of the picker's rows
BOARD = "LOOKOUT_BOARD"  # the command that opens the board
SAYING = "LOOKOUT_SAYING"  # the text of a message

# What is drawn: see formats.conf.
WAITS = "LOOKOUT_WAITS"  # the segment's count of waits
PART = "LOOKOUT_PART_"  # each of its other parts
CHOICE = "LOOKOUT_CHOICE"  # a format that picks the parts for which there is room
LINE = "LOOKOUT_LINE"  # the status line to measure for that room
LOST = "LOOKOUT_LOST"  # the hosts that cannot be reached
LABEL = "LOOKOUT_LABEL_"  # a pane's label
AGE = "LOOKOUT_AGE_"  # the age in it
STATE = "LOOKOUT_STATE_"  # a pane's state
NAME = "LOOKOUT_NAME_"  # matches a pane title that repeats the agent's name
MARK = "LOOKOUT_MARK_"  # a window's mark; followed by its id, with the @

# What was changed, so that it can be put back.
BORDER = "LOOKOUT_BORDER_"  # set if we turned on a window's border row
LENGTH = "LOOKOUT_LENGTH_"  # a session's own status-right-length
TITLE = "LOOKOUT_TITLE_"  # the title that we gave a pane
OLD_TITLE = "LOOKOUT_OLD_TITLE_"  # its own
WAS = "LOOKOUT_WAS"  # while an option is replaced: the value that we read
NEW = "LOOKOUT_NEW"  # and the value to set

PER_CLIENT = (FROM, AT, SEEN, ASKED, DROPPED, PICKED, MENU)
"""To be unset when a client leaves."""
