name: Pullwright
description: Turn a labelled issue into a pull request of checked commits, with a local model.
branding:
  icon: git-pull-request
  color: green

inputs:
  model:
    description: The Ollama model. By default the one in .pullwright.yml, or else qwen3.5:4b on the runner and qwen3.5:9b on your own host.
  ollama-host:
    description: Your Ollama server, such as http://gpu-box:11434. Without one, Ollama is installed on the runner.
  token:
    description: A token that may write contents, issues and pull requests, and read actions.
    default: ${{ github.token }}
  label:
    description: The label that starts a run.
    default: pullwright
  spec:
    description: For workflow_dispatch, the path of a spec file in the repository. Without one, the job only fills the caches.
  test:
    description: A shell command that runs the tests. By default, the repository's own tests.
  effort:
    description: quick, standard or thorough. By default the one in .pullwright.yml, or else standard.
  timeout-minutes:
    description: The job's timeout-minutes. A run stops and is saved before that.
    default: "360"
  allow-read:
    description: Paths that checks may read, separated by commas or lines.
  allow-env:
    description: Names of variables that checks may see, separated by commas or lines.
  allow-service:
    description: HOST:PORT of services that checks may reach, separated by commas or lines.

outputs:
  outcome:
    description: passed, failed, needs_input, interrupted or error. Empty if there was no run to advance.
    value: ${{ steps.run.outputs.outcome }}
  verdict:
    description: passed, unproven, untested, incomplete or failed. Empty if the run has not finished.
    value: ${{ steps.run.outputs.verdict }}
  branch:
    description: The run's branch.
    value: ${{ steps.run.outputs.branch }}
  pull-request-url:
    description: The pull request's address, if there is one.
    value: ${{ steps.run.outputs.pull-request-url }}
  report-path:
    description: The report's Markdown file on the runner.
    value: ${{ steps.run.outputs.report-path }}

# Values reach the scripts through `env` only, so no input is ever read as shell code.
# Both caches are saved before any generated code runs.
runs:
  using: composite
  steps:
    - name: Look at the runner
      id: prepare
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/prepare.sh"
      env:
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_OLLAMA_HOST: ${{ inputs.ollama-host }}
        INPUT_SPEC: ${{ inputs.spec }}

    - name: Restore Pullwright
      id: program
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.program }}
        key: ${{ steps.prepare.outputs.program-key }}

    - name: Install Go
      if: steps.program.outputs.cache-hit != 'true' && steps.prepare.outputs.has-go != 'true'
      uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
      with:
        go-version-file: ${{ steps.prepare.outputs.go-mod }}
        cache: false

    - name: Build Pullwright
      if: steps.program.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/build.sh"

    - name: Save Pullwright
      if: steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.program }}
        key: ${{ steps.prepare.outputs.program-key }}

    - name: See whether the event needs the model
      id: check
      if: steps.prepare.outputs.caches-only != 'true' && steps.prepare.outputs.own-ollama == 'true'
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/.github/action/run.sh" --check
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_SPEC: ${{ inputs.spec }}

    - name: Install Ollama
      id: install
      if: steps.prepare.outputs.own-ollama == 'true' && (steps.check.outputs.work == 'true' || steps.prepare.outputs.caches-only == 'true')
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/ollama.sh" install

    - name: Restore the model
      if: steps.install.outcome == 'success' && steps.prepare.outputs.has-model != 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.models }}
        key: ${{ steps.prepare.outputs.models-key }}

    - name: Start Ollama
      id: ollama
      if: steps.install.outcome == 'success'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/ollama.sh" start
      env:
        OLLAMA_MODELS: ${{ steps.prepare.outputs.models }}

    - name: Pull the model
      id: pull
      if: steps.install.outcome == 'success'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/ollama.sh" pull
      env:
        OLLAMA_HOST: ${{ steps.ollama.outputs.host }}
        MODEL: ${{ steps.prepare.outputs.model }}

    - name: Save the model
      if: steps.pull.outputs.pulled == 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.models }}
        key: ${{ steps.prepare.outputs.models-key }}

    - name: Run Pullwright
      id: run
      if: steps.prepare.outputs.caches-only != 'true' # some events, such as a stop, need no model
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/.github/action/run.sh"
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        JOB_PATH: ${{ steps.prepare.outputs.path }}
        OWN_OLLAMA: ${{ steps.ollama.outputs.host }}
        INPUT_MODEL: ${{ steps.prepare.outputs.model }}
        INPUT_OLLAMA_HOST: ${{ inputs.ollama-host }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_SPEC: ${{ inputs.spec }}
        INPUT_TEST: ${{ inputs.test }}
        INPUT_TIMEOUT_MINUTES: ${{ inputs.timeout-minutes }}
        INPUT_EFFORT: ${{ inputs.effort }}
        INPUT_ALLOW_READ: ${{ inputs.allow-read }}
        INPUT_ALLOW_ENV: ${{ inputs.allow-env }}
        INPUT_ALLOW_SERVICE: ${{ inputs.allow-service }}

    - name: Stop Ollama
      if: always() && steps.install.outcome == 'success'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/ollama.sh" stop
