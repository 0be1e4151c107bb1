name: greedy-routing
description: >
  How well does routing by the map survive the failure of nodes? The study is a plain function,
  in greedy_routing.py beside this file. The map is made once, before any node fails.
seed: 1
experiments:
  routing:
    study: greedy_routing:route
    graph: as-22july06
    trials: 500
    sweep:
      failed: [0, 0.1, 0.2, 0.3, 0.4, 0.5]
