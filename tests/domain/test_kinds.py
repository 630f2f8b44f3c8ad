import pytest

from domain.catalog.kinds import Kind, describe, kind_and_status, status_group
from domain.catalog.skipping import is_skipped
from domain.settings import SweepSettings


@pytest.mark.parametrize("kind", Kind)
def test_a_group_names_its_kind_and_status(kind):
    status = "active" if kind is Kind.CATEGORY else "on:hold"
    assert kind_and_status(status_group(kind, status)) == (kind, status)


def test_statuses_choose_among_products_and_only_add_to_other_kinds():
    settings = SweepSettings(statuses=("draft",), content=(Kind.PAGE, Kind.PRODUCT, Kind.CATEGORY))
    groups = [describe(group) for group in settings.status_groups]
    assert groups == ["categories", "draft products", "pre-launch products", "pages", "draft pages"]


@pytest.mark.parametrize(
    ("field", "skipped"),
    [("image_alt:7", True), ("alt", True), ("Section.Blog.a:1", True), ("seo_title", False)],
)
def test_a_field_is_skipped_by_its_name_or_a_pattern(field, skipped):
    assert is_skipped(field, ["image_alt", "title", "section.blog.*"]) is skipped
