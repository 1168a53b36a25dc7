## Pullwright's settings for this repository. A run reads them from the commit that it starts from.
## To use an example, remove the "# " before its lines.
## The Ollama host and the sandbox's grants cannot be set here. They are inputs of the Action, or flags.
version: 1

## The model. The default is qwen3.5:9b, or qwen3.5:4b where the Action installs Ollama on the runner.
# model: qwen3.5:9b

## Another model for one role (refiner, critic, planner, coder, reviewer), and a stronger one for when it is stuck.
# models:
#   critic: qwen3.5:4b
#   escalation: qwen3.5:27b

## Tests and linters are found without these. Only `setup` has the network.
# setup: make deps
# test: make test
# lint: make lint

## In a monorepo, the checks of one folder.
# projects:
#   - path: services/api
#     test: make test-api

## What the model should know in every run.
# notes: |
#   Money is stored in whole cents.

## Paths that Pullwright may not edit, besides workflows, CODEOWNERS and its own config and skills.
# protected:
#   - migrations/**

## Libraries that new code must use, and ones that it must not.
# libraries:
#   required:
#     - name: httpx
#       usage: every HTTP call
#   prohibited:
#     - name: requests
#       reason: it blocks the event loop

## How much a run may ask of the model: quick, standard (the default) or thorough.
# effort: thorough

## When the model thinks, if it can: auto (the default: for the plan and for corrections), on, off, low, medium or high.
# think: "off"

## When to write a failing test first: auto (the default), always or never.
# write_tests: always

## Wait for `/pullwright approve` after planning.
# approve: true

## The score from 1 to 10 that a refined request needs, and the rounds that it has to get there.
# critic:
#   pass_score: 8
#   rounds: 3

## Corrections for each task, tasks in a plan, and the model's window.
# limits:
#   corrections: 3
#   tasks: 8
#   context_tokens: 32768

## The time that one check may take.
# timeouts:
#   check: 10m
