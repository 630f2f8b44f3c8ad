import csv
import io
import tracemalloc
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.catalog.resources import MAX_FIELD_CHARACTERS, MAX_KEY_CHARACTERS, Kind, Origin
from domain.errors import InputError
from trueup.providers.files import ReadOptions, read_catalog, read_glossary
from trueup.providers.files.opening import MAX_FILE_BYTES

ROWS = [
    ["id", "title", "description", "status"],
    ["1", "Café mug – “big”", '<meta charset="utf-8">\n<p>Tall; 5", blue</p>', "active"],
    ["2", "Größe", "", "draft"],
]


def table(rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


AS_SAVED = {
    "bom": (table(), "utf-8-sig"),
    "windows-1252": (table(), "cp1252"),
    "utf-16 with tabs": (table(delimiter="\t"), "utf-16"),
    "utf-16 big-endian": ("\ufeff" + table(), "utf-16-be"),
    "semicolons": (table(delimiter=";"),),
    "sep line": ("sep=;\n" + table(delimiter=";"),),
    "title rows": (table([["Products, by id"], [], ["Status", "all"], *ROWS]),),
    "empty rows": (table([[], ROWS[0], [""] * 4, ROWS[1], [" "], ROWS[2], []]),),
    "header case and spacing": (table([[" ID", "Title ", "DESCRIPTION", "sTaTuS"], *ROWS[1:]]),),
    "crlf, in cells too": (table().replace("\n", "\r\n"),),
    "cr": (table().replace("\n", "\r"),),
    "no last line end": (table().rstrip(),),
    "spaces after commas": (table(quoting=csv.QUOTE_ALL).replace('","', '", "'),),
    "all quoted": (table(quoting=csv.QUOTE_ALL),),
    "columns reversed": (table([row[::-1] for row in ROWS]),),
    "trailing separators": (table([ROWS[0], *([*row, ""] for row in ROWS[1:])]),),
    "rules and fences": (table([["```"], ROWS[0], ["---"] * 4, *ROWS[1:], ["```"]]),),
    "two exports joined": (table([*ROWS[:2], ROWS[0], ROWS[2]]),),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_a_spreadsheet_saves_it_reads_like_the_clean_one(read, form):
    clean = read(table())
    assert [text.text for text in clean["1"].texts] == ROWS[1][1:3]
    assert read(*AS_SAVED[form]) == clean


@pytest.mark.parametrize(
    ("title", "encoding"),
    [("Größe ÄÖÜ", "cp1252"), ("Café", "utf-8"), ("贺豹出矮" * 9, "utf-8"), ("😍" * 9, "utf-16")],
)
def test_the_first_accent_may_come_late_in_the_file(read, title, encoding):
    plain = "".join(f"{n},{'plain words ' * 50}\n" for n in range(300))
    assert read(f"id,title\n{plain}last,{title}\n", encoding)["last"].texts[0].text == title


@pytest.mark.parametrize("text", ["word " * 200_000 + ".", "日本語" * 120_000], ids=["en", "ja"])
def test_a_field_of_a_megabyte_is_read_whole(texts, text):
    assert texts(f"id,title\n1,{text}\n", "1") == {"title": text}


BAD = {
    "empty": (b"", "is empty"),
    "xlsx": (b"PK\x03\x04" + bytes(100), "workbook"),
    "binary": (bytes(range(256)) * 20, "not text"),
    "no id": ("title,description\nHat,Warm\n", "no 'id', 'product id' or 'sku' column.*--key"),
    "no text": ("id,price\n1,2\n", "no 'title' or 'description' column"),
    "no rows": ("id,title\n", "nothing to translate"),
    "two titles": ("id,title,Title\n1,a,b\n", "two columns named 'title'"),
    "magento flag": ("sku,name,product_online\n1,Hat,n/a\n", "row 2: 'product_online' is 'n/a'"),
    "prestashop flag": ("ID,Name,Active (0/1)\n1,Hat,?\n", "row 2: 'Active .0/1.' is"),
    "empty id": ("id,title\n1,Hat\n,Cap\n", "row 3: 'id' is empty"),
    "duplicate": ('id,title\n1,"Hat\nred"\n\n1,Cap\n', "row 4: duplicate id '1', first on row 2"),
    "rounded id": ("id,title\n8.00E+12,Hat\n", "row 2: a spreadsheet has rounded"),
    "locale": ("id,title,title_xx\n1,Hat,Hut\n", "column 'title_xx': unknown language"),
    "open quote": ('id,title\n1,"Hat\n2,Cap\n', "row 2: a quote is never closed"),
    "open quote, later ones": ('id,title\n1,"Hat\n2,"Cap"\n', "row 2: a quote is not closed"),
    "cut off": ("id,title,description\n1,Hat,Warm\n2,Ca", "row 3: the file is cut off"),
    "bare comma": ("id,title\n1,Hat, red\n", "row 2: more cells"),
    "bare comma, blank end": ("id,title,body\n1,Cap,\n2,Hat, red,\n", "row 3: more cells"),
    "nul": ("id,title\n1,Hat\n2,C\0p\n", "row 3: holds a NUL"),
    "long field": (f"id,title\n1,{'a' * (MAX_FIELD_CHARACTERS + 1)}\n", "row 2: a cell is longer"),
    "long line": ("id,title\n1" + "," * 5 * MAX_FIELD_CHARACTERS, "row 2: is longer"),
    "long key": (f"id,title\n{'k' * (MAX_KEY_CHARACTERS + 1)},Hat\n", "row 2: the key"),
}


@pytest.mark.parametrize("fault", BAD)
def test_bad_input_is_refused_by_name_before_anything_is_returned(saved, fault):
    content, message = BAD[fault]
    with pytest.raises(InputError, match=f"^upload.csv.*{message}"):
        read_catalog(saved(content), "upload.csv")


def test_a_path_that_is_no_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_catalog(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="not a regular file"):
        read_catalog(tmp_path)


def test_a_file_past_the_size_limit_is_refused_unread(saved):
    path = saved("id,title\n")
    with path.open("ab") as sparse:
        sparse.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than 1,000 MB"):
        read_catalog(path)


def test_a_file_past_the_row_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr("trueup.providers.files.csv_rows.MAX_ROWS", 2)
    with pytest.raises(InputError, match="more than 2 rows"):
        read_catalog(saved(table()))


def test_any_bytes_give_a_catalog_or_an_input_error(saved):
    headers = [
        b"",
        b"id,title,title_de\n",
        b"Handle,Title,Body (HTML),Image Src,Image Alt Text\n",
        b"ID,SKU,Name,Regular price,Categories\n",
        b"Type,Identification,Field,Locale,Default content,Translated content\nPRODUCT,1,x,de,",
        b"kind,key,field,language,translation,mark\n",
    ]
    pieces = [bytes([byte]) for byte in b",,,;\"'\n\n\r a1[{\\\0\xff\xfe\xc3\xa9\x81"]

    @settings(max_examples=300)
    @given(st.sampled_from(headers), st.lists(st.sampled_from(pieces), max_size=20))
    def check(header, body):
        try:
            found = read_catalog(saved(header + b"".join(body)), "upload.csv")
        except InputError as error:
            message = str(error)
        else:
            assert all(resource.key for resource in getattr(found, "resources", ()))
            return
        assert message.startswith("upload.csv")

    check()


def test_resources_can_be_read_again_and_side_by_side_after_the_file_has_gone(saved):
    path = saved("id,title,category\n1,Hat,Hats\n2,Cap,Hats\n")
    catalog = read_catalog(path)
    path.unlink()
    pairs = zip(catalog.resources, catalog.resources, strict=True)
    assert [(a.key, b.key) for a, b in pairs] == [("Hats", "Hats"), ("1", "1"), ("2", "2")]
    assert catalog.count == 3


def test_a_catalogs_text_is_not_held_in_memory(saved, monkeypatch):
    monkeypatch.setattr("trueup.providers.files.csv_rows.EXAMINED_BYTES", 100_000)
    read_catalog(saved(table()))  # loads the libraries
    rows = "".join(f"hat-{n},Hat,{'warm wool ' * 1000}\n" for n in range(1000))
    path = saved(f"Handle,Title,Body (HTML)\n{rows}")
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_catalog(path).resources) == 1000
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 3


@pytest.mark.parametrize(
    ("name", "origin", "products"),
    [
        ("shopify_apparel.csv", Origin.SHOPIFY_PRODUCTS, 25),
        ("shopify_fashion.csv", Origin.SHOPIFY_PRODUCTS, 997),
        ("shopify_small_jewelery.csv", Origin.SHOPIFY_PRODUCTS, 20),
        ("shopify_live_variants.csv", Origin.SHOPIFY_PRODUCTS, 8),
        ("shopify_new_headers.csv", Origin.SHOPIFY_PRODUCTS, 7),
        ("woo_sample_products.csv", Origin.WOOCOMMERCE, 24),
    ],
)
def test_every_product_of_a_real_export_is_found_with_its_title(samples, name, origin, products):
    catalog = read_catalog(samples / name)
    titles = [each.texts[0] for each in catalog.resources if each.kind is Kind.PRODUCT]
    assert (catalog.origin, len(titles)) == (origin, products)
    assert all(title.field == "title" and title.text for title in titles)


def test_the_example_glossary_speaks_of_the_example_catalog():
    examples = files("trueup") / "examples"
    catalog = read_catalog(examples / "catalog.csv")
    text = " ".join(text.text for resource in catalog.resources for text in resource.texts)
    assert (catalog.count, catalog.notices) == (30, ())
    assert {term.term in text for term in read_glossary(examples / "glossary.csv")} == {True}


def among_plain_rows(*titles):
    plain = b"plain words " * 40
    rows = (b"%d,%s\np%d,%s\n" % (n, title, n, plain) for n, title in enumerate(titles * 30))
    return b"id,title\n" + b"".join(rows)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (among_plain_rows("Тёплая шапка из шерсти".encode("cp1251")), "looks garbled.*--encoding"),
        (among_plain_rows("Ζεστό σκουφί από μαλλί".encode("cp1253")), "looks garbled.*--encoding"),
        (among_plain_rows("Größe".encode()) + b"x,Caf\xe9\n", "looks garbled"),
        (b"id,title\nx,Caf\xe9\n" + among_plain_rows("It’s".encode())[9:], "looks garbled"),
    ],
    ids=["1251", "1253", "a late stray byte", "an early one"],
)
def test_a_file_that_windows_1252_would_garble_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize("title", ["£5", '3½" m³', "„groß“", "¿Niño? ¡Sí!", "Crème brûlée été"])
def test_windows_1252_is_not_mistaken_for_another_encoding(texts, title):
    assert texts(among_plain_rows(title.encode("cp1252")), "0") == {"title": title}
    assert texts(f"id,title\n0,{title}\n".encode("cp1252"), "0") == {"title": title}


@pytest.mark.parametrize(
    ("title", "encoding", "language"),
    [
        ("Teplá čepice z měkké vlny, která dobře chrání uši", "cp1250", "en"),
        ("Тёплая шапка из мягкой шерсти", "cp1251", "en"),
        ("やわらかいウールの帽子です", "shift_jis", "en"),
        ("Lněný", "cp1250", "cs"),
        ('<meta charset="windows-1252">Łyżka', "cp1250", "pl"),
        ("Şal", "cp1254", "tr-TR"),
    ],
)
def test_a_windows_code_page_is_read_right_and_named(saved, title, encoding, language):
    path = saved(table([["id", "title"], ["1", title]]), encoding)
    file = read_catalog(path, options=ReadOptions(language))
    assert next(iter(file.resources)).texts[0].text == title
    assert "is not Unicode, and was read as" in file.notices[0]


def test_an_encoding_that_is_named_is_believed(saved):
    path = saved(among_plain_rows("Тёплая шапка из шерсти".encode("koi8-r")))
    file = read_catalog(path, options=ReadOptions(encoding="KOI8-R"))
    assert (next(iter(file.resources)).texts[0].text, file.notices) == (
        "Тёплая шапка из шерсти",
        (),
    )
    for encoding in ("klingon", "base64"):
        with pytest.raises(InputError, match="unknown encoding"):
            read_catalog(path, options=ReadOptions(encoding=encoding))


def test_an_encoding_is_told_by_an_accent_however_late_it_comes(read, monkeypatch):
    monkeypatch.setattr("trueup.providers.files.csv_rows.EXAMINED_BYTES", 10_000)
    plain = "id,title\n" + "".join(f"{number},A plain wool hat\n" for number in range(2_000))
    for encoding in ("utf-8", "cp1252", "utf-16"):
        assert read(f"{plain}last,Café crème\n", encoding)["last"].texts[0].text == "Café crème"


def test_another_encoding_past_what_is_examined_is_refused(saved, monkeypatch):
    monkeypatch.setattr("trueup.providers.files.csv_rows.EXAMINED_BYTES", 10_000)
    rows = "".join(f"{number},Größe\n" for number in range(2_000))
    with pytest.raises(InputError, match="--encoding"):
        read_catalog(saved(f"id,title\n{rows}".encode() + "last,Café\n".encode("cp1252")))


def test_every_problem_is_reported_at_once_in_the_order_of_the_rows(read):
    with pytest.raises(InputError) as refusal:
        read('id,title\n1,Hat\n,Cap\n1,Mug\n4,Pot, red\n8.0E+12,Pan\n6,"Jar\n')
    assert [line.split("row ")[1][:16] for line in str(refusal.value).splitlines()] == [
        "3: 'id' is empty",
        "4: duplicate id ",
        "5: more cells th",
        "6: a spreadsheet",
        "7: a quote is ne",
    ]


def test_the_list_of_problems_has_an_end(read):
    with pytest.raises(InputError, match="more problems than these 50") as refusal:
        read("id,title\n" + ",Hat\n" * 500)
    assert len(str(refusal.value).splitlines()) == 51


@pytest.mark.parametrize("header", ["id,title,price", "Handle,Title,Variant Price"])
@pytest.mark.parametrize("footer", ["Total,,30", ",Grand total:,30", "Exported on Monday,,"])
def test_a_footer_is_no_product(saved, header, footer):
    file = read_catalog(saved(f"{header}\n1,Total,10\ntotal,Totem,20\n{footer}\n"))
    assert [each.key for each in file.resources] == ["1", "total"]
    assert "row 4: skipped: it is a total or a remark" in file.notices[0]


def test_a_failed_formula_is_neither_text_nor_a_cleared_field(saved):
    file = read_catalog(saved("id,title,description\n1,Hat,#N/A\n"))
    assert [text.field for each in file.resources for text in each.texts] == ["title"]
    assert "row 2: its description is skipped" in file.notices[0]


def test_a_full_temporary_folder_is_named(read, monkeypatch):
    monkeypatch.setattr("tempfile.TemporaryFile", lambda: Path("/dev/full").open("r+b"))  # noqa: SIM115
    with pytest.raises(InputError, match=r"temporary folder.*No space left.*TMPDIR"):
        read(table())
