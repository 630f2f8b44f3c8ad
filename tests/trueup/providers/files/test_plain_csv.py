import pytest

from domain.catalog.resources import Format, ShopText
from domain.errors import InputError
from trueup.providers.files import ColumnChoice, ReadOptions, read_catalog


@pytest.mark.parametrize("heading", ["id", "SKU", "handle"])
def test_any_of_the_id_columns_gives_the_key(read, heading):
    assert read(f"{heading},title\n'007,Hat\n")["007"].status is None


def test_columns_named_for_a_language_are_the_shops_translations(read):
    found = read("id,title,title_de,Title (pt_br),title_fr,title_old\n1,Hat,Hut,Chapéu,,Cap\n")
    assert found["1"].translations == (
        ShopText("title", "de", "Hut"),
        ShopText("title", "pt-BR", "Chapéu"),
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Salt & pepper, <5 cm", Format.PLAIN),
        ("Type <name> here", Format.PLAIN),
        ("Salt &amp; pepper", Format.HTML),
        ("One<br>two", Format.HTML),
        ("<b>Hot</b>", Format.HTML),
    ],
)
def test_text_is_html_only_when_it_has_markup(read, text, expected):
    assert read(f'id,description\n1,"{text}"\n')["1"].texts[0].format is expected


def test_status_vendor_and_category_are_optional_extras(read):
    found = read("id,name,status,vendor,category\n1,Hat,Published,Fern,Men > Hats\n")
    assert list(found) == ["Men", "Hats", "1"]
    assert (found["1"].status, found["1"].vendor) == ("active", "Fern")
    assert found["1"].category == "Men, Hats"


def test_one_heading_of_a_platforms_does_not_make_a_table_its_export(texts):
    assert texts("id,title,product_online\n1,Hat,1\n", "1") == {"title": "Hat"}


CAP = {"title": "Cap", "option:Shade": "Shade", "option:Shade:Moss": "Moss"}
CAP |= {"option:Shade:Rust": "Rust"}
WIX = "handleId,fieldType,name,sku,visible,productOptionName1,productOptionDescription1\n"
SQUARESPACE = (
    "Product ID [Non Editable],Title,SKU,Option Name 1,Option Value 1,Categories,Visible\n"
)


@pytest.mark.parametrize(
    "content",
    [
        f"{WIX}c,Product,Cap,,true,Shade,Moss;Rust\nc,Variant,,C1,false,,Moss\n",
        f"{WIX}c,Product,Cap,,true,Shade,#0a0:Moss;#aa5500:Rust\nc,Variant,,,true,,#0a0:Moss\n",
        f"{WIX}c,Variant,,,true,,Rust\nb,Product,Belt,,true,,\nc,Product,Cap,,true,Shade,Moss\n",
        f"{SQUARESPACE}c,Cap,C1,Shade,Moss,/hats,Yes\n,,C2,SHADE,Rust,,\nb,Belt,B,,,,Yes\n",
        'SKU,TITLE,VARIATION 1 NAME,VARIATION 1 VALUES\nc,Cap,Shade,"Moss, Rust"\n',
        "sku,title,option name,option value\nc,Cap,Shade,Moss\nc-2,,,Rust\n",
        "id,title,option name,option value\nc,Cap,Shade,Moss\nc,Cap,Shade,Rust\n",
    ],
    ids=["wix", "swatches", "sorted", "squarespace", "etsy", "own skus", "repeated text"],
)
def test_variant_rows_give_one_product_its_options(read, texts, content):
    assert texts(content, "c") == CAP
    assert read(content).keys() - {"b"} == {"c"}
    assert read(content)["c"].status in (None, "active")
    assert read(content)["c"].replaces == ("option:",)


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        (",,C2,Shade,Rust,,\nc,Cap,C1,Shade,Moss,,\n", "row 2: no product is above it"),
        (
            "b,Belt,B,Length,Long,,\n,,C2,Shade,Rust,,\n",
            "row 3: its options are not those of row 2",
        ),
        ("c,Cap,C1,Shade,Moss,,\nc,Hat,C2,Shade,Rust,,\n", "row 3: duplicate id 'c'"),
    ],
)
def test_a_variant_is_never_given_to_another_product(read, rows, problem):
    with pytest.raises(InputError, match=problem):
        read(SQUARESPACE + rows)


COLOURS = "id,title,option name,option value,price\n"


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("8,Hat,Colour,Moss,5\n7,Socks,Colour,Red,5\n,,Colour,Blue,5\n", "row 4: the rows seem"),
        ("7,Socks,Colour,Red,5\n8,Tie,Length,Long,5\n,,,Blue,5\n", "row 4: the rows seem"),
        ("7,Socks,Colour,Red,5\n8,Tie,,,5\n,,,Blue,5\n", "row 4: the rows seem"),
        ("8,Hat,Colour,Ash,5\n,,,Blue,5\n7,Socks,Colour,Red,5\n", "row 3: the rows seem"),
        ("8,Hat,Colour,Moss,5\n,,,Blue,9\n7,Socks,Colour,Red,10\n", "row 3: the rows seem"),
        ("8,Hat,Colour,Red,5\n,,,Ash,5\n,,,Red,5\n7,Socks,Colour,Moss,5\n", "row 4: it repeats"),
    ],
    ids=["by title", "by id", "below no option", "by value", "by price", "a value twice"],
)
def test_a_sorted_table_is_refused_where_a_variant_could_be_anothers(read, rows, problem):
    with pytest.raises(InputError, match=f"{problem}.*give each variant's row the key"):
        read(COLOURS + rows)


@pytest.mark.parametrize(
    "rows",
    [
        "7,Socks,Colour,Red,5\n,,,Blue,5\n8,Hat,Colour,Moss,9\n,,,Ash,9\n",
        "8,Tie,,,5\n7,Socks,Colour,Red,5\n,,,Blue,6\n",
        "8,Tie,Length,Long,5\n7,Socks,Colour,Red,5\n,,Colour,Blue,5\n",
        "8,Hat,Colour,Moss,5\n7,Socks,Colour,Red,5\n7,,,Blue,5\n",
    ],
    ids=["not sorted", "no other has options", "no other has this option", "keyed"],
)
def test_a_variant_that_can_only_be_one_products_is_read(texts, rows):
    assert "option:Colour:Blue" in texts(COLOURS + rows, "7")


def test_a_variant_without_its_product_clears_no_text(saved):
    file = read_catalog(saved(f"{WIX}b,Product,Belt,,true,,\nc,Variant,,,true,,Moss\n"))
    assert [each.key for each in file.resources] == ["b"]
    assert "row 3: skipped: it is a variant" in file.notices[0]


@pytest.mark.parametrize(
    ("columns", "cells", "status"),
    [
        ("Visible", "No", "draft"),
        ("visible", "TRUE", "active"),
        ("Visibility", "hidden", "draft"),
        ("Visibility", "Catalog", None),
        ("hidden", "yes", "draft"),
        ("hidden", "0", "active"),
        ("status,visible", "active,false", "draft"),
        ("status,visible", "archived,true", "archived"),
    ],
)
def test_a_hidden_product_is_a_draft(read, columns, cells, status):
    assert read(f"id,title,{columns}\n1,Hat,{cells}\n")["1"].status == status


def test_collections_are_categories_and_the_address_of_a_page_is_none(read):
    found = read('id,title,collection\n1,Hat,Hats;Salt &amp; Sea\n2,Cap,"/hats, /men/caps"\n')
    assert list(found) == ["Hats", "Salt &amp; Sea", "1", "2"]


@pytest.mark.parametrize("sku", ["", ",".join(f"CAP-{n:04}" for n in range(60))])
def test_a_column_that_is_no_key_is_refused_with_a_way_out(saved, sku):
    path = saved(f'TITLE,DESCRIPTION,SKU\nWool cap,Warm and soft.,"{sku}"\n')
    with pytest.raises(InputError, match="such as the title, name it with --key"):
        read_catalog(path)
    (cap,) = read_catalog(path, options=ReadOptions(columns=ColumnChoice("title"))).resources
    assert (cap.key, [text.text for text in cap.texts]) == ("Wool cap", [cap.key, "Warm and soft."])


@pytest.mark.parametrize(("heading", "key"), [("id", "12"), ("Product ID", "12"), ("sku", "12.0")])
def test_an_id_that_was_saved_as_a_fraction_is_the_same_product(read, heading, key):
    assert list(read(f"{heading},title\n12.0,Hat\n")) == [key]
