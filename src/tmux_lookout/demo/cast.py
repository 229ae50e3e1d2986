"""The demo's thirteen agents, and the windows that they live in."""

from math import inf

from tmux_lookout.demo.steps import Command, Edit, Part, Plan, Prompt, Question, RateLimit, Reply

WATCHED_FOR_MINUTES = 60
"""Turns that ended within this time count as news."""

_API = Part(
    "api",
    "shop/api",
    (
        Prompt("Fix the rounding of refunds, then push"),
        Command("pytest -q tests/billing", "46 passed in 3.1s"),
        Command("git push origin main", "4f2a9c1..b7e03d8  main -> main", asks="Push the fix"),
        Reply("Refunds now round half to even, and the fix is pushed.", lasts=45),
    ),
    opens_at=2,
    minutes_in=7,
)
_CHECKOUT = Part(
    "checkout",
    "shop/web",
    (
        Prompt("Make the checkout form work on phones"),
        Command("npm run test:e2e", "18 passed, 1 failed", lasts=25),
        Command("npm install @floating-ui/dom", "added 3 packages", asks="Add a popup library"),
        Command("npm run test:e2e", "19 passed", lasts=10),
        Reply("The form now fits a screen of 320 px.", lasts=40),
    ),
    opens_at=1,
)
_DOCS = Part(
    "docs",
    "shop/docs",
    (
        Prompt("Document the new webhooks"),
        Command("make html", "build succeeded"),
        Reply("Added webhooks.md, with an example for each event."),
    ),
    opens_at=2,
    minutes_in=3,
)
_SEARCH = Part(
    "search",
    "shop/search",
    (
        Prompt("Search is slow on big catalogues. Plan a fix"),
        Command("python bench/query.py", "p95 1840 ms"),
        Plan(
            "Cache the facet counts",
            ("Keep the counts in Redis.", "Drop them when stock changes.", "Measure again."),
        ),
        Command("python bench/query.py", "p95 95 ms", lasts=12),
        Reply("With the cache, p95 is 95 ms.", lasts=60),
    ),
    opens_at=2,
    minutes_in=4,
)
_ORDERS = Part(
    "orders",
    "shop/orders",
    (
        Prompt("Add an export of past orders"),
        Question(
            "Format",
            "Which format should the export use?",
            (("CSV", "Opens in a spreadsheet"), ("JSON Lines", "Keeps nested items")),
        ),
        Command("pytest -q tests/export", "9 passed in 0.8s", lasts=10),
        Reply("The export is at /orders/export.", lasts=60),
    ),
    opens_at=1,
    minutes_in=2,
)
_LOGIN = Part(
    "login",
    "shop/auth",
    (
        Prompt("Sessions expire too soon"),
        Edit("src/session.py", "MAX_AGE = 15 * 60", "MAX_AGE = 12 * 60 * 60"),
        Command("pytest -q tests/session", "21 passed in 1.4s", lasts=8),
        Reply("A session now lasts twelve hours.", lasts=75),
    ),
    opens_at=1,
    minutes_in=1,
)
_EMAILS = Part(
    "emails",
    "shop/emails",
    (
        Prompt("Translate the receipts into French", lasts=40),
        Command("make preview", "12 templates rendered", lasts=6),
        Reply("All twelve templates have a French version.", lasts=50),
    ),
    opens_at=0,
)
_MIGRATE = Part(
    "migrate",
    "ops/db",
    (
        Prompt("Apply the index migration to staging"),
        Command("alembic upgrade head", "Running upgrade 41c2 -> 9be7", lasts=inf),
    ),
    opens_at=1,
    minutes_in=14,
)
_TERRAFORM = Part(
    "terraform",
    "ops/infra",
    (
        Prompt("Move the workers to the new subnet"),
        Command("terraform plan", "2 to add, 1 to change, 0 to destroy"),
        RateLimit(),
        Prompt("Go on"),
        Reply("The plan is ready for review in plan.txt."),
    ),
    opens_at=2,
    minutes_in=5,
)
_FLAKY = Part(
    "flaky-tests",
    "ops/ci",
    (
        Prompt("Find out why the nightly run fails"),
        Command("pytest --count 50 tests/test_queue.py", "3 failed, 47 passed", lasts=55),
        Command("git log -5 --oneline src/queue.py", "e19d4b0 Retry without the lock", lasts=5),
        Reply("Two workers race for one job since e19d4b0.", lasts=45),
    ),
    opens_at=1,
)
_RELEASE = Part(
    "release",
    "ops/release",
    (
        Prompt("Draft the notes for 2.4"),
        Command("git log --oneline v2.3..", "38 commits"),
        Reply("The draft is in CHANGELOG.md."),
    ),
    opens_at=2,
    minutes_in=9,
)
_DOTFILES = Part(
    "dotfiles",
    "dotfiles",
    (Prompt("Why is my shell slow to start?"), Reply("nvm takes 600 ms. Load it on first use.")),
    opens_at=1,
    minutes_in=95,
)
_BLOG = Part(
    "blog",
    "blog",
    (Prompt("Check the draft for typos"), Reply("I fixed four, all in the second section.")),
    opens_at=1,
    minutes_in=190,
)

BESIDE_THE_GUIDE = (_API, _CHECKOUT, _DOCS)
OTHER_WINDOWS = {
    ("shop", "search"): (_SEARCH,),
    ("shop", "orders"): (_ORDERS, _EMAILS),
    ("shop", "auth"): (_LOGIN,),
    ("ops", "infra"): (_MIGRATE, _TERRAFORM),
    ("ops", "ci"): (_FLAKY, _RELEASE),
    ("ops", "home"): (_DOTFILES, _BLOG),
}
"""By session and name."""
