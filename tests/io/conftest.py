import pytest

from tasks.support.errors import spelling_options


@pytest.fixture
def flags():
    """Messages name options as the command line does."""
    with spelling_options("command"):
        yield
