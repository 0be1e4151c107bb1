name: geometric-or-not
seed: 1
description: >-
  Which networks are geometric? The fit report on the Internet and on random hyperbolic graphs,
  and on the same graphs rewired at random with their degrees kept.
experiments:
  fit:
    study: fit-report
    sweep:
      graph:
        - {path: as-22july06, label: Internet}
        - {path: as-22july06, transform: rewire, label: Internet rewired}
        - {generator: hyperbolic, nodes: 5000, temperature: 0.2, label: T 0.2}
        - {generator: hyperbolic, nodes: 5000, temperature: 0.5, label: T 0.5}
        - {generator: hyperbolic, nodes: 5000, temperature: 0.9, label: T 0.9}
        - {generator: hyperbolic, nodes: 5000, temperature: 0.5, transform: rewire, label: T 0.5 rewired}
