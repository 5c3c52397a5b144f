site_name: netspace
site_description: Compare networks, and benchmark graph distances on random-graph ensembles
use_directory_urls: false # so that the built pages also open straight from disk

theme:
  name: readthedocs
  highlightjs: false # it would be fetched from the network
  navigation_depth: 2
extra_css: [style.css]

markdown_extensions:
  - codehilite: { guess_lang: false, noclasses: true }
  - toc: { toc_depth: 3 }

exclude_docs: |
  *.py
  __pycache__/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - index.md
  - Start:
      - start/first-steps.md
      - start/choosing.md
      - start/study.md
      - start/netrd.md
      - start/tutorial.md
  - Guides:
      - guides/comparing.md
      - guides/null-models.md
      - guides/explain.md
      - guides/fit.md
      - guides/maps.md
      - guides/datasets.md
      - guides/between.md
      - guides/cohorts.md
      - guides/learning.md
      - guides/temporal.md
      - guides/report.md
      - guides/approximations.md
      - guides/sweeps.md
      - guides/studies.md
      - guides/scorecard.md
      - guides/store.md
      - guides/lab.md
  - Reference:
      - reference/catalogue.md
      - reference/commands.md
      - reference/api.md
      - reference/files.md
      - reference/output.md
      - reference/plugins.md
      - reference/development.md
  - Evidence:
      - evidence/performance.md
      - evidence/calibration.md
      - evidence/accuracy.md
      - evidence/scores.md
      - evidence/paper.md
