"""How work is handed to the workers. A message holds ids, and its actor reads the state afresh."""

from enum import StrEnum


class ActorName(StrEnum):
    """Each is the name of a function in `actors`."""

    TICK = "sweep_tick"
    TRANSLATE = "translate_jobs"
    SCHEDULER_BEAT = "scheduler_beat"
    SPEND_PASS = "spend_pass"
    SPEND_REPORT = "spend_report"


class Messages:
    """Sends nothing: the work stays in the ledger, where a running service's watchdog finds it.

    `actors.broker.RedisMessages` is the kind that does send.
    """

    reach_workers = False

    def send(self, actor: ActorName, *arguments: object) -> None:
        """Queue a message, after the commit. The watchdog sends a lost message again."""

    def keep_one_tick(self, *, due: bool) -> None:
        """Make sure that exactly one tick is pending, and send it if it is due."""

    def take_tick(self, token: str) -> bool:
        """Replace the pending tick with its successor. False if `token` is not the pending one."""
        return False

    def check(self) -> None:
        """Raise Unavailable if the queue does not answer."""
