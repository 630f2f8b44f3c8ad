import shutil

import pytest

pytest.register_assert_rewrite("tests.black_box.operator")

from tests.black_box.operator import Operator  # noqa: E402


@pytest.fixture(scope="session")
def new_home(tmp_path_factory, warm_python):
    """A home with an empty database, since a copy is quicker than the migrations."""
    folder = tmp_path_factory.mktemp("migrated")
    Operator(folder, warm_python.start).run("migrate")
    return folder / "home"


@pytest.fixture
def install(tmp_path, warm_python, deepl, request):
    install = Operator(tmp_path, warm_python.start, **deepl.variables)
    if not install.is_this_version:  # which copies its own
        shutil.copytree(request.getfixturevalue("new_home"), tmp_path / "home")
    yield install
    install.close()
