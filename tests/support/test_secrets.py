import pytest

from tasks.support.errors import without_secrets


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("see https://me:a@b@example.org/x?token=1 now", "see https://example.org/x now"),
        ("exceeded with url: /x?token=1 (Caused by", "exceeded with url: /x (Caused by"),
        ("nonnumeric port: 'hunter2@example.org'", "nonnumeric port: 'example.org'"),
        ("Is /data/x.csv there? Set a=1, or ask me@example.org.",) * 2,
        ("/data/run?.csv",) * 2,
    ],
)
def test_an_address_loses_its_credentials_even_in_pieces(text, safe):
    assert without_secrets(text) == safe
