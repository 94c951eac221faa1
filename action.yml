name: linkaudit
description: Find broken links in Markdown, a built site or a live one, and show each at its line.
branding:
  icon: link
  color: blue

inputs:
  args:
    description: The arguments of linkaudit, quoted as in a shell. Variables and globs are not expanded.
    default: .
  since:
    description: Report only what changed since this commit. auto is the base of a pull request, and off checks all.
    default: auto
  baseline:
    description: An earlier JSON or CSV report. It is used if the file exists.
    default: ""
  comment:
    description: Keep one comment on the pull request up to date. It needs the permission pull-requests write.
    default: "false"
  extras:
    description: The extras to install, such as pdf,s3.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .

outputs:
  exit-status:
    description: 0 if the check passed, 1 for broken links, 2 for a usage error and 3 for an incomplete audit.
    value: ${{ steps.audit.outputs.exit-status }}
  report:
    description: The path of the Markdown report.
    value: ${{ steps.audit.outputs.report }}

# Inputs reach the scripts only as environment variables, so none can be run as code.
# Python's -P keeps the modules of the checked repository from being imported.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - id: install
      name: Install linkaudit
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.extras }}
      run: |
        # The build of Python looks for its library in /opt/hostedtoolcache, where only GitHub's own runners have it.
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        echo "libraries=$LD_LIBRARY_PATH" >>"$GITHUB_OUTPUT"
        "$PYTHON" -P -m venv "$RUNNER_TEMP/linkaudit"
        cd "$GITHUB_ACTION_PATH"
        "$RUNNER_TEMP/linkaudit/bin/pip" install -q --disable-pip-version-check uv==0.14.0
        "$RUNNER_TEMP/linkaudit/bin/uv" pip install -q --system-certs -p "$RUNNER_TEMP/linkaudit" -c requirements.txt ".${EXTRAS:+[$EXTRAS]}"

    - id: base
      name: Find the base of the pull request
      if: inputs.since == 'auto' && github.event_name == 'pull_request'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ github.event.pull_request.base.sha }}
        TOKEN: ${{ github.token }}
      run: |
        give_up() { echo "::notice title=linkaudit::Can't find the base of the pull request, so every link is checked."; exit; }
        fetch() {
          git -c core.hooksPath=/dev/null \
            -c "credential.$GITHUB_SERVER_URL.helper="'!f() { echo username=x-access-token; echo "password=$TOKEN"; }; f' \
            fetch --quiet --no-tags --no-recurse-submodules --no-filter --no-auto-gc "$@" origin "$head" "$BASE"
        }
        head=$(git rev-parse --verify HEAD) || give_up
        # GitHub's merge commit may be made on a later commit than the event's base.
        if [ "$head" = "$GITHUB_SHA" ]; then
          BASE=$(git cat-file commit HEAD | awk '/^$/ { body = 1 } !body && /^parent / && !found++ { print $2 }')
        fi
        for depth in 2 100 2147483647; do
          git merge-base "$BASE" HEAD >/dev/null 2>&1 && break
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then fetch "--depth=$depth"; else fetch; fi || give_up
        done
        commit=$(git merge-base "$BASE" HEAD) || give_up
        echo "commit=$commit" >>"$GITHUB_OUTPUT"

    - id: audit
      name: Check the links
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ runner.temp }}/linkaudit/bin/python
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        ARGS: ${{ inputs.args }}
        SINCE: ${{ steps.base.outputs.commit || inputs.since }}
        BASELINE: ${{ inputs.baseline }}
        GITHUB_TOKEN: ${{ env.GITHUB_TOKEN || github.token }}
      run: |
        report=$(mktemp "$RUNNER_TEMP/linkaudit-report.XXXXXX")
        set -- --markdown-out "$report"
        case "$SINCE" in "" | auto | off) ;; *) set -- "$@" "--since=$SINCE" ;; esac
        if [ -f "$BASELINE" ]; then
          set -- "$@" "--baseline=$BASELINE"
        elif [ -n "$BASELINE" ]; then
          echo "::notice title=linkaudit::The baseline file doesn't exist, so every broken link counts."
        fi
        status=0
        "$PYTHON" -P -c '
        import os, shlex, sys
        try:
            sys.argv += shlex.split(os.environ["ARGS"])
        except ValueError as error:
            print(f"::error title=linkaudit::invalid args: {error}")
            sys.exit(2)
        os.execv(sys.executable, [sys.executable, "-P", "-m", "linkaudit", *sys.argv[1:]])
        ' "$@" || status=$?
        if [ ! -s "$report" ]; then
          printf '## linkaudit: exit status %s\n\nThe log of this step has the details.\n' "$status" >"$report"
        fi
        cat "$report" >>"$GITHUB_STEP_SUMMARY"
        printf 'exit-status=%s\nreport=%s\n' "$status" "$report" >>"$GITHUB_OUTPUT"
        exit "$status"

    - id: comment
      name: Comment on the pull request
      # The token of a pull request from a fork can't write.
      if: >-
        !cancelled() && inputs.comment == 'true' && steps.audit.outputs.report != '' &&
        github.event.pull_request.head.repo.full_name == github.repository
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        GH_ENTERPRISE_TOKEN: ${{ github.token }}
        NUMBER: ${{ github.event.pull_request.number }}
        REPORT: ${{ steps.audit.outputs.report }}
        STATUS: ${{ steps.audit.outputs.exit-status }}
        CHECK: ${{ github.workflow }} ${{ github.job }} ${{ inputs.working-directory }} ${{ inputs.args }}
      run: |
        # The marker finds the comment of this check among those of other checks and workflows.
        MARKER="<!-- linkaudit $(cksum <<<"$CHECK" | cut -d' ' -f1) -->"
        export MARKER
        issues="$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues"
        send() { { echo "$MARKER"; cat "$REPORT"; } | gh api --silent --field body=@- --method "$@"; }
        comment() {
          ids=$(gh api --paginate "$issues/$NUMBER/comments" \
            --jq '.[] | select(.user.type == "Bot" and (.body | startswith(env.MARKER))) | .id') || return
          if [ -n "$ids" ]; then
            send PATCH "$issues/comments/${ids%%$'\n'*}"
          elif [ "$STATUS" != 0 ]; then
            send POST "$issues/$NUMBER/comments"
          fi
        }
        comment || echo "::warning title=linkaudit::Can't comment. The job needs gh, and the permission pull-requests: write."
