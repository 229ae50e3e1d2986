"""Turns an answer key into the answer that the board proposes."""

from tmux_lookout.board.intent import PROPOSE_AFTER, Intent
from tmux_lookout.board.reading import Reading
from tmux_lookout.errors import LookoutError, Refused
from tmux_lookout.model.answers import Answer, OpenDialog
from tmux_lookout.model.record import Entry, Key


class Proposer:
    """Holds the selected agent's dialog, and keeps the pending proposal true to it."""

    def __init__(self, intent: Intent) -> None:
        self.reading: Reading | None = None
        """The dialog last fetched, as long as it is the one in the selected agent's record."""
        self._intent = intent
        self._fetched: dict[Key, OpenDialog | LookoutError] = {}

    def take(self, key: Key, fetched: OpenDialog | LookoutError) -> None:
        self._fetched = {key: fetched}

    @property
    def due_at(self) -> float | None:
        """When a proposal that is not drawn yet is to be."""
        proposal = self._intent.proposal
        if proposal and self.reading and not proposal.answer:
            return max(proposal.pressed_at, self.reading.began) + PROPOSE_AFTER
        return None

    def update(self, entry: Entry | None, now: float) -> Answer | None:
        """The answer to draw as proposed. Raises the reason if the proposal had to be withdrawn."""
        proposal = self._intent.proposal
        fetched = self._fetched.get(entry.key) if entry else None
        dialog_id = entry.agent.dialog.id if entry and entry.agent.dialog else None
        self._intent.watch((entry and entry.key, dialog_id), now)
        if not isinstance(fetched, OpenDialog) or fetched.dialog_id != dialog_id:
            self.reading = None
        elif self.reading is None or self.reading.dialog != fetched:
            self.reading = Reading(fetched, now)
        if proposal is None:
            return None
        is_early = now < (self.due_at or now)
        is_same_dialog, self._intent.proposal = self._intent.proposal is proposal, None
        if is_same_dialog and dialog_id is None:
            raise Refused("it shows no dialog", "Enter goes there")
        if isinstance(fetched, LookoutError):
            raise fetched.with_traceback(None)
        is_ready = is_same_dialog and not is_early
        answer = self.reading.answer_for(proposal.key) if self.reading and is_ready else None
        if not is_same_dialog or proposal.answer not in (None, answer):
            raise Refused("the dialog has changed", "read it again")
        if answer and not proposal.answer:
            proposal.answer, proposal.drawn_at = answer, now
        self._intent.proposal = proposal
        return answer
