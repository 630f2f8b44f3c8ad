"""Lists what people have changed, whichever way it came, and undoes it."""

from dataclasses import dataclass

from domain.errors import InputError
from domain.field.wordings import Change, Via, Wording
from domain.people.users import User
from domain.review.rows import Row
from trueup.app import marking
from trueup.app.services import Services
from trueup.ledger.database import Topic
from trueup.ledger.translation import catalog, items, sweep_record, tables, wordings
from trueup.ledger.translation.editing import owe
from trueup.ledger.translation.marking import retranslations
from trueup.ledger.translation.tasks import Reworded


@dataclass(frozen=True)
class ChangeShown:
    change: Change
    wordings: list[Wording]  # some of them
    resources: dict[catalog.Name, int]  # the ids of those that they were made in


def latest(services: Services, language: str | None, skip: int, most: int | None) -> list[Change]:
    with services.database.read() as connection:
        under_way = retranslations(connection)
        only = [wordings.in_language(language)] if language else []
        # A retranslation is recorded before it knows whether it will find anything.
        only.append((tables.changes.c.sentences > 0) | tables.changes.c.id.in_(under_way))
        return wordings.latest_changes(connection, *only, skip=skip, most=most)


def with_wordings(
    services: Services, changes: list[Change], language: str, skip: int, most: int
) -> list[ChangeShown]:
    with services.database.read() as connection:
        said = [wordings.of_change(connection, it.id or 0, language, skip, most) for it in changes]
    return _shown(services, list(zip(changes, said, strict=True)))


def by_id(services: Services, id_: int, user: User) -> list[Change]:
    """Return that change, if any of it is in a language of theirs."""
    with services.database.read() as connection:
        found = wordings.changes_among(connection, [id_]).values()
    return [each for each in found if any(map(user.works_in, each.language.split(",")))]


def of_row(services: Services, language: str, row: Row) -> list[ChangeShown]:
    """List the changes of one sentence, for every field and in this one, the latest first."""
    with services.database.read() as connection:
        fields = items.fields_of(
            connection, items.load(connection, [row.at.resource_id], [language])
        )
        field = fields.get(fields.items[0], language, row.at.place.field)
        spots = [] if row.whole else [field.cut.units[row.at.position].spot]
        spots += [
            spot for line in field.translation.lines[row.at.position :][:1] for spot in line.was
        ]
        keys = {spot.key for spot in spots}
        said = [
            each
            for each in reversed(field.wordings.rows)
            if each.fingerprint or (each.key in keys and each.context in (None, row.context))
            if each.change and each.is_listed
        ]
        changes = wordings.changes_among(connection, {each.change or 0 for each in said})
    return _shown(services, [(changes[each.change or 0], [each]) for each in said])


def undo(services: Services, id_: int, by: str = "") -> Change:
    """Let a change count no more, and return the change that does so. That can be undone too."""
    with services.database.write(Topic.TRANSLATION) as connection:
        now, change = services.now(), wordings.changes_among(connection, [id_]).get(id_)
        if change is None:
            raise InputError(f"There is no change {id_}.")
        if change.undone_by:
            raise InputError(f"It has been undone already, by change {change.undone_by}.")
        new = Change(Via.UNDO, by, language=change.language, sentences=change.sentences, undoes=id_)
        wordings.record(connection, new, now)
        wordings.set_undone(connection, id_, undone_by := new.id)
        while change.undoes:
            change = wordings.changes_among(connection, [change.undoes])[change.undoes]
            wordings.set_undone(connection, change.id, undone_by := None if undone_by else new.id)
        for language in change.language.split(","):
            owe(connection, Reworded(language, change=change.id), now)
        for heir, parent in sweep_record.read(connection).inherit.items():
            owe(connection, Reworded(heir, change=change.id, parent=parent), now)
    marking.settle(services)
    return new


def _shown(services: Services, found: list[tuple[Change, list[Wording]]]) -> list[ChangeShown]:
    with services.database.read() as connection:
        names = {each.place[:2] for _, said in found for each in said if each.place}
        ids = catalog.ids_of(connection, names)
    return [ChangeShown(change, said, ids) for change, said in found]
