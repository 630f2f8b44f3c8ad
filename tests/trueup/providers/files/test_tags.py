import pytest

from trueup.providers.files import read_catalog

BOTH = ("new", "Tea & cake")


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ('Handle,Title,Body (HTML),Tags\nmug,Mug,,"new, Tea & cake"\nmug,,,\n', BOTH),
        ('ID,Type,SKU,Name,Published,Tags\n1,simple,m,Mug,1,"new, Tea &amp; cake"\n', BOTH),
        ("ID;Active (0/1);Name *;Tags (x,y,z...)\n1;1;Mug;new,Tea & cake\n", BOTH),
        ('id,title,tags\n1,Mug,"new,,Tea & cake"\n', BOTH),
        ("id,title,tags\n1,Mug,\n", ()),
        ("id,title\n1,Mug\n", None),
    ],
)
def test_a_products_tags_are_read(text, tags, tmp_path):
    (tmp_path / "shop.csv").write_text(text)
    (product,) = read_catalog(tmp_path / "shop.csv").resources
    assert product.tags == tags
