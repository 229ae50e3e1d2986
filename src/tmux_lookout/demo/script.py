"""What the demo's thirteen agents do, and the windows that they are in."""

from math import inf

from tmux_lookout.adapters.claude.simulator.steps import (
    Checkout,
    Script,
    Start,
    command,
    edit,
    plan,
    prompt,
    question,
    rate_limit,
    reply,
)

WINDOWS = {
    ("shop", "api"): ("api", "checkout", "docs"),
    ("shop", "search"): ("search",),
    ("shop", "orders"): ("orders", "emails"),
    ("shop", "auth"): ("login",),
    ("ops", "infra"): ("migrate", "terraform"),
    ("ops", "ci"): ("flaky-tests", "release"),
    ("ops", "home"): ("dotfiles", "blog"),
}
"""The agents by session and window. The first window also has the user's shell."""

_SONNET = "claude-sonnet-5"
CHECKOUTS = {
    "api": Checkout("shop", "main", 64_000),
    "checkout": Checkout("shop", "mobile-form", 112_000, "acceptEdits"),
    "docs": Checkout("shop", "webhooks", 41_000, "acceptEdits", _SONNET),
    "search": Checkout("shop", "facet-cache", 86_000, "plan"),
    "orders": Checkout("shop", "export", 37_000),
    "emails": Checkout("shop", "french", 52_000, "acceptEdits", _SONNET),
    "login": Checkout("shop", "sessions", 29_000),
    "migrate": Checkout("infra", "add-index", 33_000),
    "terraform": Checkout("infra", "new-subnet", 148_000),
    "flaky-tests": Checkout("shop", "nightly", 95_000, "auto"),
    "release": Checkout("shop", "release-2.4", 58_000),
    "dotfiles": Checkout("dotfiles", model=_SONNET),
    "blog": Checkout("blog", "draft", model=_SONNET),
}

SCRIPTS: dict[str, Script] = {
    "api": [
        prompt("Fix the rounding of refunds, then push"),
        command("pytest -q tests/billing", "46 passed in 3.1s"),
        Start(minutes_ago=7),
        command("git push origin main", "4f2a9c1..b7e03d8  main -> main", asks="Push the fix"),
        reply("Refunds now round half to even, and the fix is pushed.", lasts=45),
    ],
    "checkout": [
        prompt("Make the checkout form work on phones"),
        Start(),
        command("npm run test:e2e", "18 passed, 1 failed", lasts=25),
        command("npm install @floating-ui/dom", "added 3 packages", asks="Add a popup library"),
        command("npm run test:e2e", "19 passed", lasts=10),
        reply("The form now fits a screen of 320 px.", lasts=40),
    ],
    "docs": [
        prompt("Document the new webhooks"),
        command("make html", "build succeeded"),
        Start(minutes_ago=3),
        reply(
            "Added `docs/webhooks.md`, with an example for each event.\n\n"
            "| Event | Sent when |\n|---|---|\n"
            "| `order.paid` | The payment has cleared |\n"
            "| `order.refunded` | A refund is made, also in part |\n\n"
            "The retry schedule is **not documented** yet, because staging and production differ.\n\n"
            "Should I describe the one in production?"
        ),
    ],
    "search": [
        prompt("Search is slow on big catalogues. Plan a fix"),
        command("python bench/query.py", "p95 1840 ms"),
        Start(minutes_ago=4),
        plan(
            "Cache the facet counts",
            ("Keep the counts in Redis.", "Drop them when stock changes.", "Measure again."),
        ),
        command("python bench/query.py", "p95 95 ms", lasts=12),
        reply("With the cache, p95 is 95 ms.", lasts=60),
    ],
    "orders": [
        prompt("Add an export of past orders"),
        Start(minutes_ago=2),
        question(
            "Format",
            "Which format should the export use?",
            (("CSV", "Opens in a spreadsheet"), ("JSON Lines", "Keeps nested items")),
        ),
        command("pytest -q tests/export", "9 passed in 0.8s", lasts=10),
        reply("The export is at /orders/export.", lasts=60),
    ],
    "emails": [
        Start(),
        prompt("Translate the receipts into French", lasts=40),
        command("make preview", "12 templates rendered", lasts=6),
        reply("All twelve templates have a French version.", lasts=50),
    ],
    "login": [
        prompt("Sessions expire too soon"),
        Start(minutes_ago=1),
        edit("src/session.py", "MAX_AGE = 15 * 60", "MAX_AGE = 12 * 60 * 60"),
        command("pytest -q tests/session", "21 passed in 1.4s", lasts=8),
        reply("A session now lasts twelve hours.", lasts=75),
    ],
    "migrate": [
        prompt("Apply the index migration to staging"),
        Start(minutes_ago=14),
        command("alembic upgrade head", "Running upgrade 41c2 -> 9be7", lasts=inf),
    ],
    "terraform": [
        prompt("Move the workers to the new subnet"),
        command("terraform plan", "2 to add, 1 to change, 0 to destroy"),
        Start(minutes_ago=5),
        rate_limit(),
        prompt("Go on"),
        reply("The plan is ready for review in plan.txt."),
    ],
    "flaky-tests": [
        prompt("Find out why the nightly run fails"),
        Start(),
        command("pytest --count 50 tests/test_queue.py", "3 failed, 47 passed", lasts=55),
        command("git log -5 --oneline src/queue.py", "e19d4b0 Retry without the lock", lasts=5),
        reply("Two workers race for one job since e19d4b0.", lasts=45),
    ],
    "release": [
        prompt("Draft the notes for 2.4"),
        command("git log --oneline v2.3..", "38 commits"),
        Start(minutes_ago=9),
        reply("The draft is in CHANGELOG.md."),
    ],
    "dotfiles": [
        prompt("Why is my shell slow to start?"),
        Start(minutes_ago=95),
        reply("nvm takes 600 ms. Load it on first use."),
    ],
    "blog": [
        prompt("Check the draft for typos"),
        Start(minutes_ago=190),
        reply("I fixed four, all in the second section."),
    ],
}

WATCHED_FOR_MINUTES = 60
"""Turns that ended within this time show as done, and older ones as idle."""
