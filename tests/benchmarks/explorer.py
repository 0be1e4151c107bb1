"""The time of a frame of the page: python -m tests.benchmarks.explorer [NODES]

The CPU time is that of all the browser's processes, with no GPU, so it includes compositing.
"""

import sys
import tempfile
from pathlib import Path

import psutil

import geodesica
from tests.figures.browser import ask, chromium, open_page

FRAMES = 40
FLIGHT = """(async () => {
    const times = [];
    for (let frame = 0; frame < given.frames; frame++) {
        await new Promise(requestAnimationFrame);
        picture.standpoint = picture.standpoint.stepped(0.02, 1);
        const started = performance.now();
        picture.paint(given.moving);
        picture.context.getImageData(0, 0, 1, 1);
        times.push(performance.now() - started);
    }
    return times.sort((a, b) => a - b)[times.length >> 1];
})()"""


def browser_seconds():
    return sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children(recursive=True))


def main(nodes):
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        graph, truth = geodesica.generate_graph(nodes)
        file = Path(folder, "map.html")
        geodesica.explore(graph, truth).save(file)
        tab = browser.new_page(viewport={"width": 1280, "height": 800})
        before = browser_seconds()
        open_page(tab, file)
        print(f"{graph}: {file.stat().st_size / 1e6:.1f} MB")
        print(f"opening: {browser_seconds() - before:.1f} CPU s")
        ask(tab, FLIGHT, {"frames": 10, "moving": True})
        for name, moving in (("moving", True), ("at rest", False)):
            before = browser_seconds()
            median = ask(tab, FLIGHT, {"frames": FRAMES, "moving": moving})
            each = 1000 * (browser_seconds() - before) / FRAMES
            print(f"a frame {name}: median {median:.1f} ms to paint; {each:.0f} CPU ms in all")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
