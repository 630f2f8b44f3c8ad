import pytest

from domain.errors import InputError
from trueup.config import Environment
from trueup.providers.registry import Provider

ACME = Provider(name="acme", code="copy:copy", needs=("KEY",), takes={"URL": "https://acme.test"})


def test_a_prefix_chooses_its_own_variables_and_never_falls_back_to_the_plain_ones():
    environment = Environment(KEY="main-key", URL="https://main.test", EU_KEY=" eu-key ", US_KEY="")
    variables = ACME.connect(environment, prefix="EU_")
    assert (variables["KEY"], variables["URL"]) == ("eu-key", "https://acme.test")
    assert variables.spelled("KEY") == "EU_KEY"
    assert "eu-key" not in repr(variables) + repr(environment)
    with pytest.raises(InputError, match="acme needs US_KEY"):
        ACME.connect(environment, prefix="US_")


def test_a_provider_sees_only_the_variables_that_it_declares():
    with pytest.raises(KeyError):
        ACME.connect(Environment(KEY="key", OTHER="secret"))["OTHER"]
