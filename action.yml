name: check-state
description: Fails a pull request whose task claims more than its evidence shows, and reports each claim in the job summary
branding:
  icon: check-circle
  color: green

inputs:
  strict:
    description: Fail on warnings too
    default: "true"
  allow-missing:
    description: Pass if the repository has no state files
    default: "true"
  rerun:
    description: Run each cited command again. Install the project's dependencies first
    default: "false"
  prove:
    description: Run each check without the change, with the old tests and with breaks, trusting no entry. Install the project's dependencies first
    default: "false"
  unconfined:
    description: With prove, make the extra runs in a plain copy, for tests that need the network or a service of the job
    default: "false"
  require-done:
    description: Fail while any item is open
    default: "false"
  require-proof:
    description: Fail unless every verified item is proven
    default: "false"
  path:
    description: The project's folder
    default: .
  base:
    description: The branch or commit to compare with. By default, the base of the pull request or merge queue
    default: ""

runs:
  using: composite
  steps:
    - shell: bash
      run: node "$GITHUB_ACTION_PATH/bin/action.cjs"
      env:
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_ALLOW_MISSING: ${{ inputs.allow-missing }}
        INPUT_RERUN: ${{ inputs.rerun }}
        INPUT_PROVE: ${{ inputs.prove }}
        INPUT_UNCONFINED: ${{ inputs.unconfined }}
        INPUT_REQUIRE_DONE: ${{ inputs.require-done }}
        INPUT_REQUIRE_PROOF: ${{ inputs.require-proof }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_BASE: ${{ inputs.base }}
