name: Nightly

env:
  # What pip installs: git+ and the https URL of scrapewatch's repository, with @ and a tag or commit to pin it.
  SCRAPEWATCH_PACKAGE: ""

on:
  schedule:
    - cron: "23 3 * * *" # UTC. Runs that are due on the hour come latest.
  workflow_dispatch:
    inputs:
      sources:
        description: Scrape only these sources, separated by spaces or commas
        type: string
      accept:
        description: First take the held run of this source as true
        type: string
      reset:
        description: Give up the history and start a new one
        type: boolean
        default: false

permissions: {}

# Two nights at once would both continue the same generation.
concurrency:
  group: scrapewatch-night
  cancel-in-progress: false

defaults:
  run:
    shell: bash

jobs:
  night:
    name: Scrape, test and render
    # Another branch would send the alerts and publish over the default branch's history.
    if: github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-24.04
    timeout-minutes: 330
    permissions:
      contents: read # the project, and the copies in its releases
      actions: read # the artifacts of earlier nights
      pages: read # where the published copy is
    env:
      # A run cannot upload one name twice, and `overwrite` would delete the earlier copy first.
      RERUN: ${{ github.run_attempt != '1' && format('-{0}', github.run_attempt) || '' }}
      # Add a line for each ${NAME} that the sources and scrapewatch.toml use.
      SCRAPEWATCH_SMTP_URL: ${{ secrets.SCRAPEWATCH_SMTP_URL }}
    outputs:
      history: ${{ steps.saved-again.outputs.artifact-id || steps.saved.outputs.artifact-id }}
      site: ${{ steps.site.outcome == 'success' && format('site-{0}', github.run_attempt) || '' }}
    # A failed source or test turns the run red, but the later steps still save and publish.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - name: Refuse a sixth attempt
        if: github.run_attempt > 5
        run: echo "The next night would not find this attempt's history. Start a new run instead." && exit 1

      - name: Install
        id: install
        run: |
          : "${SCRAPEWATCH_PACKAGE:?set it at the top of .github/workflows/nightly.yml}"
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --quiet --no-deps "$SCRAPEWATCH_PACKAGE"
          # The package brings the list of the versions that it was tested with.
          "$RUNNER_TEMP/venv/bin/pip" install --quiet "$SCRAPEWATCH_PACKAGE" pytest \
            --constraint "${PIP_CONSTRAINT:-$RUNNER_TEMP/venv/share/scrapewatch/constraints.txt}"
          echo "$RUNNER_TEMP/venv/bin" >> "$GITHUB_PATH"

      - name: Restore the history
        id: restore
        env:
          GITHUB_TOKEN: ${{ github.token }}
          # Re-running a night that reset the history must not reset it again.
          RESET: ${{ inputs.reset && github.run_attempt == '1' && 'yes' || '' }}
        run: scrapewatch restore ${RESET:+--reset}

      - name: Say that the night stopped
        if: failure() && steps.restore.outcome == 'failure'
        run: echo "The history could not be restored, so nothing was scraped or published. The log says why." >> "$GITHUB_STEP_SUMMARY"

      - name: Say that the report is public
        if: steps.restore.outputs.hosting == 'exposed'
        run: echo "**This repository is private, but its Pages site is public, with the report and the whole history.** To stop that, turn Pages off in the settings." | tee -a "$GITHUB_STEP_SUMMARY"

      - name: Accept a held run
        if: inputs.accept
        env:
          SOURCE: ${{ inputs.accept }}
        run: scrapewatch accept -- "${SOURCE// /}"

      - name: Scrape
        timeout-minutes: 240
        env:
          SOURCES: ${{ inputs.sources }}
        run: |
          read -ra names <<< "${SOURCES//,/ }"
          scrapewatch scrape -- "${names[@]}"

      - name: Copy the history
        id: copy
        if: always() && steps.restore.outcome == 'success'
        run: scrapewatch backup "$RUNNER_TEMP/history"

      - name: Save the history
        id: saved
        if: always() && steps.copy.outcome == 'success'
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: scrapewatch-history${{ env.RERUN }}
          path: ${{ runner.temp }}/history
          if-no-files-found: error
          retention-days: 3 # needed only if the job dies before it saves again

      - name: Run the tests and the live checks
        id: tests
        if: ${{ !cancelled() && steps.copy.outcome == 'success' }}
        timeout-minutes: 45
        env:
          SCRAPEWATCH_SAVE_PAGES: ${{ runner.temp }}/fixtures
        run: pytest -q -m "live or not live" --continue-on-collection-errors --junitxml "$RUNNER_TEMP/junit.xml"

      - name: Render the report
        id: render
        if: ${{ !cancelled() && steps.copy.outcome == 'success' }}
        run: scrapewatch render --junit "$RUNNER_TEMP/junit.xml"

      - name: Render it without test results
        id: render-untested
        if: ${{ !cancelled() && steps.render.outcome == 'failure' }}
        run: scrapewatch render

      - name: Copy the history again
        id: copy-again
        if: ${{ !cancelled() && steps.copy.outcome == 'success' }}
        run: scrapewatch backup "$RUNNER_TEMP/history"

      - name: Save the history again
        id: saved-again
        if: ${{ !cancelled() && steps.copy-again.outcome == 'success' }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: scrapewatch-history-tested${{ env.RERUN }}
          path: ${{ runner.temp }}/history
          if-no-files-found: error
          retention-days: 35 # outlasts a month without runs; lower it if storage runs short

      - name: Upload the report for Pages
        id: site
        if: ${{ !cancelled() && steps.restore.outputs.hosting != 'none' && (steps.render.outcome == 'success' || steps.render-untested.outcome == 'success') }}
        uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          name: site-${{ github.run_attempt }}
          path: public
          retention-days: 1

      - name: Upload the report, where there is no Pages site
        id: report
        if: ${{ !cancelled() && steps.restore.outputs.hosting == 'none' && (steps.render.outcome == 'success' || steps.render-untested.outcome == 'success') }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: report${{ env.RERUN }}
          path: public
          if-no-files-found: error
          retention-days: 3

      - name: Say where the report is
        if: ${{ !cancelled() && steps.report.outcome == 'success' }}
        run: echo "This repository has no Pages site. Download this run's artifact \`report$RERUN\`, and open its index.html." >> "$GITHUB_STEP_SUMMARY"

      - name: Upload the pages that the live checks saved
        if: ${{ !cancelled() && steps.tests.outcome != 'skipped' }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: fixtures${{ env.RERUN }}
          path: ${{ runner.temp }}/fixtures
          if-no-files-found: ignore
          retention-days: 7

      - name: Say what moved and what failed
        if: ${{ !cancelled() && steps.copy.outcome == 'success' }}
        env:
          GENERATION: ${{ steps.restore.outputs.generation }}
        run: scrapewatch summary --after "$GENERATION" >> "$GITHUB_STEP_SUMMARY"

  deploy:
    name: Deploy to Pages
    needs: night
    if: ${{ !cancelled() && needs.night.outputs.site }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write # to deploy
      id-token: write # to prove to Pages where the deployment comes from
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - name: Deploy
        id: deploy
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
        with:
          artifact_name: ${{ needs.night.outputs.site }}

  # A job of its own, so that the one which opens other people's pages cannot write to the repository.
  archive:
    name: Keep a weekly copy
    needs: night
    if: ${{ !cancelled() && needs.night.outputs.history }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write # to publish a release
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - name: Install
        id: install
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --quiet --no-deps "$SCRAPEWATCH_PACKAGE"
          # The package brings the list of the versions that it was tested with.
          "$RUNNER_TEMP/venv/bin/pip" install --quiet "$SCRAPEWATCH_PACKAGE" \
            --constraint "${PIP_CONSTRAINT:-$RUNNER_TEMP/venv/share/scrapewatch/constraints.txt}"
          echo "$RUNNER_TEMP/venv/bin" >> "$GITHUB_PATH"

      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          artifact-ids: ${{ needs.night.outputs.history }}
          path: data

      - name: Attach the history to a release, if one is due
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: scrapewatch archive
