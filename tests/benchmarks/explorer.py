"""The time of a frame of the page: python -m tests.benchmarks.explorer [NODES]

There is no GPU, so the time of all the browser's processes includes compositing.
"""

import sys
import tempfile
from pathlib import Path

import psutil

import geodesica
from tests.figures.browser import ask, browsers, open_page

FRAMES = {"moving": 60, "at rest": 8}
FLIGHT = """(async () => {
    for (let frame = 0; frame < given.frames; frame++) {
        await new Promise(requestAnimationFrame);
        picture.standpoint = picture.standpoint.stepped(0.02, 1);
        picture.paint(given.moving);
        picture.context.getImageData(0, 0, 1, 1);
    }
})()"""


def browser_seconds():
    return sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children(recursive=True))


def thread_seconds(session):
    metrics = session.send("Performance.getMetrics")["metrics"]
    return next(each["value"] for each in metrics if each["name"] == "ThreadTime")


def main(nodes):
    with tempfile.TemporaryDirectory() as folder, browsers() as named:
        graph, truth = geodesica.generate_graph(nodes)
        file = Path(folder, "map.html")
        geodesica.explore(graph, truth).save(file)
        tab = named("chromium").new_page(viewport={"width": 1280, "height": 800})
        before = browser_seconds()
        open_page(tab, file)
        print(f"{graph}: {file.stat().st_size / 1e6:.1f} MB")
        print(f"opening: {browser_seconds() - before:.1f} CPU s")
        session = tab.context.new_cdp_session(tab)
        session.send("Performance.enable")
        ask(tab, FLIGHT, {"frames": 10, "moving": True})
        for name, frames in FRAMES.items():
            before, own_before = browser_seconds(), thread_seconds(session)
            ask(tab, FLIGHT, {"frames": frames, "moving": name == "moving"})
            each = 1000 * (browser_seconds() - before) / frames
            own = 1000 * (thread_seconds(session) - own_before) / frames
            print(f"a frame {name}: {own:.0f} CPU ms in the page's thread, {each:.0f} in all")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
