"""An object store that stops answering."""

import http.server
import os
import signal
import sys
import threading
import time

import pytest

from runner.storage.folder import Folder
from tests.cluster import s3
from tests.cluster.processes import free_port, running, wait_for

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("loopback_only")]


def test_a_run_works_on_through_an_outage(s3_server, desk, caplog):
    relay = s3.Relay(port := free_port())
    begun = []

    def refuses(request):
        if request.startswith(b"PUT") and b"/stages/" in request[:200] and not begun:
            begun.append(time.monotonic())
        return bool(begun) and time.monotonic() - begun[0] < 11

    relay.refuses = refuses
    tables = desk.run(out=s3.address("outage", port), overrides={"items": 20})
    assert relay.refused > 4 and "Waiting for an answer from s3://results/outage" in caplog.text
    desk.computed()
    assert desk.run(out=s3.address("outage"), overrides={"items": 20})["heights"].equals(
        tables["heights"]
    )
    assert not desk.computed()


def test_an_upload_in_parts_goes_on_where_it_stood(s3_server):
    relay, uploads = s3.Relay(port := free_port()), []

    def refuses(request):
        line = request.partition(b"\r\n")[0][:300]
        uploads.extend([line] if line.startswith(b"POST") and b"?uploads" in line else [])
        return b"partNumber=2" in line and relay.refused < 6

    relay.refuses = refuses
    folder = Folder(s3.address("parts", port))
    folder.write("small", b"x")
    folder.write("large", content := os.urandom(25 << 20))
    assert relay.refused == 6 and len(uploads) == 1 and folder.read("large") == content


def test_a_failing_google_store_is_named_and_yields_to_ctrl_c(tmp_path):
    class Unavailable(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.set()
            self.send_error(503)

    asked = threading.Event()
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Unavailable) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        uri = f"gs://anonymous@b/x?scheme=http&endpoint_override=127.0.0.1:{server.server_port}"
        command = [sys.executable, "-m", "runner", "run", "quickstart", "--serial", "--out", uri]
        with running(command, tmp_path / "log") as driver:
            wait_for(
                lambda: "Waiting for an answer from gs://b/x" in (tmp_path / "log").read_text()
            )
            driver.send_signal(signal.SIGINT)
            assert asked.is_set() and driver.wait(30) == 130
        server.shutdown()
    assert "Traceback" not in (tmp_path / "log").read_text()
