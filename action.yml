name: gatepost check
description: Audit the robots.txt and llms.txt of a built site or a live one
branding:
  icon: check-circle
  color: green

inputs:
  target:
    description: A build folder, a file, a domain or a URL
    required: true
  base-url:
    description: Where the folder will be published
  deny:
    description: "The mildest findings that fail the step: errors, warnings or notes"
  ignore:
    description: Rules to leave out, separated by commas
  config:
    description: A settings file in place of ./gatepost.toml

runs:
  using: composite
  steps:
    - id: source
      name: Identify this version
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock crates -type f | LC_ALL=C sort | xargs git hash-object -- | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/gatepost
        key: gatepost-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - name: Build gatepost
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        rust=$(sed -n 's/^rust-version = "\([0-9.]*\)".*/\1/p' Cargo.toml)
        rustup toolchain install "$rust" --profile minimal --no-self-update
        cargo "+$rust" install --locked --path crates/cli --root "$RUNNER_TEMP/gatepost"
    # Saved now, since a check that fails would skip a save at the end of the job.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/gatepost
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - name: Check
      shell: bash
      # Through the environment, so that no input is read as shell.
      env:
        TARGET: ${{ inputs.target }}
        BASE_URL: ${{ inputs.base-url }}
        DENY: ${{ inputs.deny }}
        IGNORE: ${{ inputs.ignore }}
        CONFIG: ${{ inputs.config }}
      run: |
        "$RUNNER_TEMP/gatepost/bin/gatepost" check --format=github \
          ${BASE_URL:+"--base-url=$BASE_URL"} ${DENY:+"--deny=$DENY"} \
          ${IGNORE:+"--ignore=${IGNORE// /}"} ${CONFIG:+"--config=$CONFIG"} -- "$TARGET"
