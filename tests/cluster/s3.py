"""A real S3 server on loopback, and a relay before it that can be slow or out of order."""

import asyncio
import secrets
import threading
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


class Relay:
    """Forwards connections to the server, holding back each answer by `delay` seconds."""

    def __init__(self, port, delay=0.0):
        self.delay, self.refuses, self.refused = delay, lambda _: False, 0
        self._port = port
        threading.Thread(target=asyncio.run, args=(self._serve(),), daemon=True).start()
        wait_for(lambda: listening("127.0.0.1", port))

    async def _serve(self):
        await (await asyncio.start_server(self._connect, "127.0.0.1", self._port)).serve_forever()

    async def _connect(self, reader, writer):
        answers, requests = await asyncio.open_connection("127.0.0.1", PORT)
        await asyncio.gather(self._pass(reader, requests, writer), self._pass(answers, writer))

    async def _pass(self, source, sink, client=None):
        with suppress(OSError):
            while block := await source.read(1 << 22):
                if client and self.refuses(block):
                    self.refused += 1
                    client.write(b"HTTP/1.1 503 Slow Down\r\nContent-Length: 0\r\n\r\n")
                    break
                await asyncio.sleep(self.delay * block.startswith(b"HTTP/"))
                sink.write(block)
                await sink.drain()
        sink.close()
