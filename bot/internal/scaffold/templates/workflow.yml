# Label an issue `pullwright`, and get a pull request. Written by `pullwright init`, and yours to edit.
name: Pullwright

on:
  issues:
    types: [labeled, closed]
  issue_comment:
    types: [created]
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]
  pull_request:
    types: [closed, synchronize]
<%- if .CI %>
  # When one of these fails on its pull request, Pullwright tries to correct the code.
  workflow_run:
    workflows:
<%- range .CI %>
      - <% pattern . | scalar %>
<%- end %>
    types: [completed]
    branches: ["pullwright/**"]
<%- end %>
  workflow_dispatch:
    inputs:
      spec:
        description: The path of a spec file. Leave it empty to fill the caches only.
        type: string

permissions: {}

jobs:
  pullwright:
    # This only spares runners. Pullwright itself checks that a person has write permission.
    # Whatever is closed gets a short job, as another issue may be waiting for it.
    if: >-
      github.event_name == 'workflow_dispatch'
<%- if .CI %>
      || (github.event_name == 'workflow_run'
      && github.event.workflow_run.conclusion == 'failure'
      && github.event.workflow_run.head_repository.full_name == github.repository)
<%- end %>
      || (github.event_name == 'issues'
      && github.event.sender.type != 'Bot'
      && github.event.label.name == 'pullwright')
      || (github.event.action == 'closed' && (github.event_name == 'issues'
      || github.event.pull_request.head.repo.full_name == github.repository))
      || (github.event_name == 'issue_comment'
      && github.event.sender.type != 'Bot'
      && (contains(github.event.comment.body, '/pullwright')
      || contains(github.event.comment.body, '@pullwright')
      || (github.event.issue.user.type == 'Bot' && contains(github.event.comment.body, '@'))
      || contains(github.event.issue.labels.*.name, 'pullwright')))
      || (startsWith(github.event.pull_request.head.ref, 'pullwright/')
      && github.event.pull_request.head.repo.full_name == github.repository
      && (github.event_name == 'pull_request' || github.event.sender.type != 'Bot'))
    runs-on: <% flow .RunsOn %>
    # If you change this, give the same number to Pullwright below: it stops and saves a run before the limit.
    timeout-minutes: 360
    # One job at a time for an issue or a pull request. A running job sees `/pullwright stop` by itself.
    concurrency:
      group: pullwright-${{ github.event.issue.number || github.event.pull_request.number || github.event.workflow_run.pull_requests[0].number || github.run_id }}
      cancel-in-progress: false
    permissions:
<%- if .App %>
      contents: read
<%- else %>
<%- if .CI %>
      actions: read # the logs of failed CI runs
<%- end %>
      contents: write
      issues: write
      pull-requests: write
      statuses: write
<%- end %>
    steps:
      # Always the default branch: the steps before Pullwright have no sandbox, so they must not run a pull request's code.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
<%- if .Submodules %>
          submodules: true
<%- end %>

      # Checks have no network, so install here whatever your tests need.
<%- range .Steps %>
<%- if .Uses %>
      - uses: <% .Uses %>
        with:
<%- range $key, $value := .With %>
          <% $key %>: <% scalar $value %>
<%- end %>
<%- else %>
      - name: <% scalar .Name %>
<%- if ne .Dir "." %>
        working-directory: <% scalar .Dir %>
<%- end %>
        run: |
<%- range .Run %>
          <% . %>
<%- end %>
<%- end %>
<%- end %>
<%- if .App %>

      # With an App's token, CI starts by itself on Pullwright's pull requests, and runs generated code
      # with its secrets before anyone has read it. The token lasts one hour.
      - uses: actions/create-github-app-token@1b10c78c7865c340bc4f6099eb2f838309f1e8c3 # v3.1.1
        id: app
        with:
          client-id: ${{ vars.PULLWRIGHT_APP_CLIENT_ID }}
          private-key: ${{ secrets.PULLWRIGHT_APP_PRIVATE_KEY }}
<%- if .CI %>
          permission-actions: read
<%- end %>
          permission-contents: write
          permission-issues: write
          permission-pull-requests: write
          permission-statuses: write
<%- end %>

      - uses: <% scalar .Action %>
        id: pullwright
        with:
<%- if .App %>
          token: ${{ steps.app.outputs.token }}
<%- end %>
          # Both are optional. Without the secret, Ollama is installed on the runner.
          ollama-host: ${{ secrets.OLLAMA_HOST }}
          model: ${{ vars.PULLWRIGHT_MODEL }}
          spec: ${{ inputs.spec }}
          timeout-minutes: 360
