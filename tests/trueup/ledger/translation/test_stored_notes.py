from domain.field.states import IN_DOUBT, SUGGESTION_FAILED
from domain.shop.capacity import UNFIT
from domain.translation.item_checks import _SAME
from domain.translation.shopify_file import ALIKE


def test_the_notes_that_stored_rows_are_known_by_keep_their_words():
    """To reword one, migrate `translations.note` too."""
    remedy = "Approve it to keep it. `trueup shop reclaim` replaces all that is in doubt."
    assert [*IN_DOUBT, SUGGESTION_FAILED, ALIKE, _SAME, UNFIT] == [
        f"After a restore, this may be trueup's text or a person's. {remedy}",
        f"This may be an untranslated copy of the source. {remedy}",
        "The source changed, and the suggestion failed a check.",
        "If they are in one product, a buyer could not tell them apart",
        "A buyer could not tell two variants apart",
        "The shop's column",
    ]
