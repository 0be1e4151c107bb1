"""A real S3 server on loopback."""

import secrets
from contextlib import contextmanager, suppress

from pyarrow import fs

from tests.cluster.processes import listening, running, wait_for

PORT = 18333
ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "tester",
    "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16),
    "AWS_EC2_METADATA_DISABLED": "true",
}


def address(name, port=PORT):
    return f"s3://results/{name}?scheme=http&endpoint_override=127.0.0.1:{port}&region=us-east-1"


@contextmanager
def serving(folder):
    """SeaweedFS with the bucket `results`. `ENVIRONMENT` must be set."""
    command = ["weed", "server", "-s3", f"-s3.port={PORT}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    command += [f"-dir={folder}", "-master.volumeSizeLimitMB=64", "-master.telemetry=false"]

    def created():
        with suppress(OSError):
            files, _ = fs.FileSystem.from_uri(f"{address('')}&allow_bucket_creation=true")
            files.create_dir("results")
            files.open_output_stream("results/probe").close()
            return True

    with running(command, folder / "weed.log", cwd=folder):
        wait_for(lambda: listening("127.0.0.1", PORT) and created())
        yield
