import csv
import io

import pytest

from domain.catalog.resources import Format, Kind, ShopText
from domain.errors import InputError
from domain.field.states import Entry, State
from trueup.providers.files import ExportFormat, read_catalog, write_export
from trueup.providers.files.shopify_values import format_of

HEADER = "Type,Identification,Field,Locale,Market,Status,Default content,Translated content\n"
FILE = HEADER + (
    "PRODUCT,'1,title,de,,,-20% Hat,\n"
    'PRODUCT,\'1,body_html,de,,outdated,"<p>Warm\r\nwool</p>",<p>Alt</p>\n'
    "PRODUCT,'1,handle,de,,,hat,\n"
    "PRODUCT,'1,title,de,austria,,-20% Hat,Haube\n"
    "COLLECTION,'1,title,de,,,Hats,Hüte\n"
    "PRODUCT,1,title,pt-br,,,-20% Hat,\n"
    "PRODUCT,8.1E+12,title,de,,,Cap,\n"
)


def rows_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.fixture
def give_back(tmp_path):
    """The rows that an export writes when every text of a file has been put through `translate`."""

    def export(path, translate, state=State.FRESH, languages=("de", "pt-BR", "it")):
        catalog = read_catalog(path)
        entries = [
            Entry(
                *(
                    each.kind,
                    each.key,
                    text.field,
                    language,
                    text.text,
                    translate(text.text),
                    state,
                ),
                origin=catalog.origin,
                reference=text.reference,
            )
            for each in catalog.resources
            for text in each.texts
            for language in languages
            if text.text
        ]
        count = write_export(entries, tmp_path / "out.csv", ExportFormat.SHOPIFY)
        header, *rows = rows_of((tmp_path / "out.csv").read_bytes().decode())
        assert ([header], count) == (rows_of(HEADER), len(rows))
        return rows

    return export


def test_rows_become_resources_with_the_shops_own_translations(saved):
    catalog = read_catalog(saved(FILE))
    collection, product = catalog.resources
    assert (collection.kind, collection.key) == (Kind.CATEGORY, "COLLECTION/1")
    assert (product.kind, product.key, product.status) == (Kind.PRODUCT, "PRODUCT/1", "active")
    assert [(text.field, text.text, text.format) for text in product.texts] == [
        ("title", "-20% Hat", Format.PLAIN),
        ("description", "<p>Warm\nwool</p>", Format.HTML),
    ]
    assert product.translations == (ShopText("description", "de", "<p>Alt</p>", outdated=True),)
    assert catalog.languages == ("de", "pt-BR")
    (notice,) = catalog.notices
    assert "row 8: skipped: a spreadsheet has ruined the id 8.1E+12" in notice


def test_changed_rows_come_back_as_they_were_but_for_the_last_column(saved, give_back):
    before = rows_of(FILE)
    rows = give_back(saved(FILE), lambda text: "Hüte" if text == "Hats" else "=neu")
    assert rows == [
        [*before[1][:7], "=neu"],
        [*before[6][:7], "=neu"],
        [*before[2][:7], "=neu"],
    ]


@pytest.mark.parametrize("state", [state for state in State if state is not State.FRESH])
def test_s20_only_fresh_text_is_written(saved, give_back, state):
    assert give_back(saved(FILE), str.upper, state) == []


def test_a_blank_or_a_copy_of_the_source_is_not_written(saved, give_back):
    assert give_back(saved(FILE), lambda _: " ") == []
    assert give_back(saved(HEADER + "PRODUCT_OPTION_VALUE,'2,name,de,,,XL,\n"), str) == []


def test_a_product_export_cannot_become_a_translation_import(saved, give_back, tmp_path):
    with pytest.raises(InputError, match=r"lacks Shopify's ids.*Settings > Languages"):
        give_back(saved("Handle,Title,Body (HTML)\nhat,Hat,\n"), str.upper)
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("PRODUCT,'1,title,xx,,,Hat,", "row 9: unknown language 'xx'"),
        ("PRODUCT,1,title,de,,,-20% Hat,", "row 9: duplicate of row 2"),
        ("PRODUCT,1,title,fr,,,Cap,", "row 9: 'Default content' differs from row 2"),
    ],
)
def test_a_bad_row_is_refused(read, row, message):
    with pytest.raises(InputError, match=message):
        read(f"{FILE}{row}\n")


def test_a_flood_of_notices_is_summed_up(saved):
    notices = read_catalog(saved(FILE + "PRODUCT,8.1E+12,title,de,,,Cap,\n" * 99)).notices
    assert len(notices) == 21
    assert "80 more rows" in notices[-1]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("You have {{ count }} items", Format.PLAIN),
        ("{{ count }} left", Format.PLAIN),
        ("[True Black / Acid Flora]", Format.PLAIN),
        ("<p>Hello {{ name }}</p>", Format.HTML),
        ('["Wool","Linen"]', Format.JSON),
        ('{"type":"root","children":[]}', Format.JSON),
        ('{"value":2.5,"unit":"kg"}', None),
        ('["gid://shopify/Product/1"]', None),
        ("[1,2]", None),
        ("shopify://collections/all", None),
        ("https://example.com/a", None),
        ("/pages/about", None),
        ("#FFAA00", None),
        ("true", None),
        ("Default Title", None),
    ],
)
def test_only_text_is_translated(value, expected):
    assert format_of("METAFIELD", "value", value) is expected


def test_the_sample_comes_back_without_handles_addresses_or_placeholders(samples, give_back):
    path = samples / "synthetic_shopify_translations.csv"
    rows = give_back(path, "+{}".format, languages=["de", "fr"])
    originals = [row[:7] for row in rows_of(path.read_bytes().decode())]
    assert [originals.index(row[:7]) for row in rows] == [1, 2, 3, 6, 7, 9, 11, 12, 15, 16, 17]
    assert all(row[7] == "+" + row[6].replace("\r\n", "\n") for row in rows)


def test_all_of_the_files_problems_come_at_once(read):
    header = "Type,Identification,Field,Locale,Default content,Translated content\n"
    twins = "PRODUCT,3,title,de,Hat,\n" * 2
    with pytest.raises(InputError, match=r"row 2: 'Type'.*\n.*row 3: unknown.*\n.*row 5: dupl"):
        read(f"{header},1,title,de,Hat,\nPRODUCT,2,title,xx,Hat,\n{twins}")
