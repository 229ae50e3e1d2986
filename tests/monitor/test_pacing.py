"""A flood of progress is read in batches, and loses nothing."""


def test_the_latest_call_shows_after_a_flood_and_so_does_the_end_of_the_turn(client, tmux):
    agent = tmux.agent("api", "busy", where=("split-window", "-d", "-t", "%0"))
    agent.prompt("go")
    for number in range(20):
        call = agent.call("Bash", {"command": f"step {number};"})
        client.shows(f"step {number};")
        agent.result(call, str(number))
    agent.set("idle")
    agent.fail("rate_limit", 429)
    client.shows("▲ failed")
