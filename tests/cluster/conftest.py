import shutil

import pytest

from tests.cluster import s3


@pytest.fixture(scope="session")
def s3_server(loopback_only, tmp_path_factory):
    if not shutil.which("weed"):
        pytest.skip("needs SeaweedFS's `weed` on the PATH")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in s3.ENVIRONMENT.items():
            patch.setenv(name, value)
        with s3.serving(tmp_path_factory.mktemp("s3")):
            yield


@pytest.fixture
def bucket(s3_server):
    return s3.address("job")
