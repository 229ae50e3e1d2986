from tests.adapters import replaying

DEFAULTS = {
    "name": "node",
    "command": ["node", "--max-old-space-size=4096", "/home/dev/.npm/node_modules/.bin/gemini"],
    "environment": {"GEMINI_CLI_NO_RELAUNCH": "true"},
}


def replay(recording, home, process):
    return replaying.replay(recording, home, process, **DEFAULTS)
