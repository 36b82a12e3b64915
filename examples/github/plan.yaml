# Copy to .github/workflows/. It plans each pull request, keeps one comment up to date, and fails on the effects in --fail-on.
# Set the repository variables PADDOCK_REPOSITORY (owner/name), PADDOCK_VERSION, PLAN_ROLE_ARN, AWS_REGION and MANAGEMENT_CLUSTER.
# The role needs deploy/iam/read-only.json, and read access to the cluster where the controller runs.
# A pull request from a fork gets no credentials, and fails. Do not change the trigger to pull_request_target.
name: Node groups

on: pull_request

permissions: {}

concurrency:
  group: paddock-plan-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  plan:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install paddock
        working-directory: ${{ runner.temp }}
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ vars.PADDOCK_REPOSITORY }}
          VERSION: ${{ vars.PADDOCK_VERSION }}
        run: |
          archive="paddock-$VERSION-linux-amd64.tar.gz"
          gh release download "v$VERSION" --pattern "$archive" --pattern SHA256SUMS
          sha256sum --check --ignore-missing SHA256SUMS
          mkdir bin
          tar -xzf "$archive" -C bin paddock
          echo "$PWD/bin" >> "$GITHUB_PATH"
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.PLAN_ROLE_ARN }}
          aws-region: ${{ vars.AWS_REGION }}
      - name: Reach the management cluster
        env:
          CLUSTER: ${{ vars.MANAGEMENT_CLUSTER }}
        run: aws eks update-kubeconfig --name "$CLUSTER"
      - name: Plan
        run: |
          paddock plan node-groups/ --prune --namespace platform \
            --fail-on roll,remove,replace,delete,hold --output markdown > "$RUNNER_TEMP/plan.md"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: plan
          path: ${{ runner.temp }}/plan.md
          overwrite: true
          retention-days: 1

  # Only this job may write, and it checks nothing out.
  comment:
    needs: plan
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-24.04
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v5
        continue-on-error: true
        with:
          name: plan
      - name: Comment
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          MARKER: <!-- paddock plan -->
        run: |
          run="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
          [ -s plan.md ] || echo "**paddock plan ended with an error.** The log says why." > plan.md
          { echo "$MARKER"; echo; cat plan.md; echo; echo "[Log]($run)"; } > comment.md
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))) | .id'
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field body=@comment.md
          else
            gh api --silent --method POST "$issues/$NUMBER/comments" --field body=@comment.md
          fi
