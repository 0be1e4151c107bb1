name: telegram-hijack
seed: 1
description: >-
  Does geometry see a real origin hijack?
  On 16 June 2026 AS18101 and AS45820 announced Telegram's prefixes as their own. These are real
  routes to a wrong origin, which geometry has no reason to see. The records, from RIPE RIS and
  gathered by Pranesh Prakash, start with the incident, so the legitimate paths are concurrent.
experiments:
  telegram:
    study: route-incident
    replicates: 3
    graph:
      path: internet/20250901.as-rel2.txt.bz2
      published: CAIDA AS Relationships, serial 2
    culprits: [18101, 45820]
    origins:
      149.154.160.0/20: [62041]
      95.161.64.0/20: [62041]
      2a0a:f280::/32: [62041]
    routes:
      - path: bgp/telegram-hijack-2026/149.154.160.0_22_full.json
        published: &ris https://github.com/the-solipsist/telegram-bgp-hijack-analysis
      - {path: bgp/telegram-hijack-2026/149.154.160.0_23_full.json, published: *ris}
      - {path: bgp/telegram-hijack-2026/149.154.160.0_24_full.json.gz, published: *ris}
      - {path: bgp/telegram-hijack-2026/149.154.161.0_24_full.json.gz, published: *ris}
      - {path: bgp/telegram-hijack-2026/149.154.162.0_23_full.json, published: *ris}
      - {path: bgp/telegram-hijack-2026/149.154.162.0_24_full.json.gz, published: *ris}
      - {path: bgp/telegram-hijack-2026/149.154.163.0_24_full.json.gz, published: *ris}
      - {path: bgp/telegram-hijack-2026/149.154.164.0_22_full.json, published: *ris}
      - {path: bgp/telegram-hijack-2026/149.154.164.0_23_full.json, published: *ris}
      - {path: bgp/telegram-hijack-2026/149.154.164.0_24_full.json.gz, published: *ris}
      - {path: bgp/telegram-hijack-2026/149.154.165.0_24_full.json.gz, published: *ris}
      - {path: bgp/telegram-hijack-2026/149.154.166.0_23_full.json, published: *ris}
      - {path: bgp/telegram-hijack-2026/149.154.166.0_24_full.json.gz, published: *ris}
      - {path: bgp/telegram-hijack-2026/149.154.167.0_24_full.json.gz, published: *ris}
      - {path: bgp/telegram-hijack-2026/2a0a_f280___32_full.json.gz, published: *ris}
      - {path: bgp/telegram-hijack-2026/2a0a_f280___48_full.json, published: *ris}
      - {path: bgp/telegram-hijack-2026/95.161.64.0_20_full.json, published: *ris}
      - {path: bgp/telegram-hijack-2026/95.161.64.0_21_full.json.gz, published: *ris}
      - {path: bgp/telegram-hijack-2026/95.161.72.0_21_full.json.gz, published: *ris}
