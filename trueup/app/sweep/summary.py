"""How a file's resources stand after `translate`, and what to do next."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from shlex import quote

from domain.catalog.item import Item
from domain.catalog.kinds import describe, kind_and_status, swept_groups
from domain.catalog.shops import bare
from domain.field.states import FAULTS, Hold, State
from domain.notices import Notices
from domain.plurals import count
from domain.settings import SweepSettings

FAILURES_SHOWN = 20

Errors = Mapping[tuple[int, str], str]  # by resource and language


@dataclass
class Summary:
    resources: int = 0
    left_out: int = 0  # resources whose kind or status is not swept
    left_out_by_status: Counter[str] = field(default_factory=Counter)
    undone: int = 0  # jobs
    states: dict[State, int] = field(default_factory=lambda: dict.fromkeys(State, 0))
    drafts: int = 0
    failed_checks: int = 0
    may_be_settings: int = 0
    failed: list[dict[str, str]] = field(default_factory=list)

    def counting(
        self, items: Iterable[Item], settings: SweepSettings, errors: Errors
    ) -> Iterator[Item]:
        """Yield the items, and count each on its way."""
        swept, languages = settings.status_groups, settings.targets
        for item in items:
            self.resources += 1
            if item.status_group in swept:
                for language in languages:
                    self._add(item, language, errors)
            else:
                self.left_out += 1
                self.left_out_by_status[item.status_group] += 1
            yield item

    def _add(self, item: Item, language: str, errors: Errors) -> None:
        is_due = False
        for _, translation in item.fields(language):
            self.states[translation.state] += 1
            is_due = is_due or translation.due
            if translation.state is State.REVIEW:
                first = next(hold for hold in Hold if hold in translation.holds)
                self.drafts += first in (Hold.DRAFT, Hold.ROUGH_DRAFT)
                self.failed_checks += first in FAULTS
                self.may_be_settings += first is Hold.SETTING
        self.undone += is_due
        if is_due and (error := errors.get((item.id, language))):
            name = {"kind": item.kind, "key": item.key, "language": language}
            self.failed.append({**name, "error": error})

    def lines(self, settings: SweepSettings) -> Iterator[str]:
        counts = ", ".join(f"{fields:,} {state}" for state, fields in self.states.items() if fields)
        yield f"Fields: {counts or 'none'}."
        if self.left_out:
            yield _left_out(self.left_out_by_status, settings)
        if self.failed_checks:
            yield f"{count(self.failed_checks, 'field')} failed a check; the note on each says why."
        if self.may_be_settings:
            yield (
                f"{self.may_be_settings:,} short values may be apps' settings, which a translation "
                "breaks. Approve those that are text, by key or on the page of `trueup run`."
            )
        if self.drafts:
            drafts = count(self.drafts, "field is a draft", "fields are drafts")
            yield f"{drafts}, not fit to publish unread."
            yield (
                "For publishable text, run this again with TRUEUP_ENGINE=deepl and DEEPL_AUTH_KEY "
                "(or the openai engine), or correct the drafts on the page of `trueup run`."
            )
        failed = Notices(FAILURES_SHOWN, "{:,} more failed; --json lists them all.".format)
        for each in self.failed:
            failed.add("Not translated: {kind} {key} into {language}: {error}".format(**each))
        yield from failed


def _left_out(groups: Counter[str], settings: SweepSettings) -> str:
    """Name what is left out, with the command that includes it."""
    found = {group: kind_and_status(group) for group in groups}
    lacking: dict[str, list[str]] = {
        "content": [kind for kind, _ in found.values() if kind not in settings.content],
        "statuses": [
            status
            for group, (kind, status) in found.items()
            if bare(group) not in swept_groups(kind, settings.statuses)
        ],
    }
    changes = (
        quote(f"{key}={','.join(dict.fromkeys([*getattr(settings, key), *values]))}")
        for key, values in lacking.items()
        if values
    )
    names = ", ".join(describe(group, count) for group, count in groups.items())
    return f"Left out: {names}. To include them: trueup settings {' '.join(changes)}"
