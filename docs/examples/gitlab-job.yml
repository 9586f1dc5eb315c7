# Set these in the project's CI/CD variables, and mask the first two:
#   GITLAB_TOKEN       a project access token with the api scope and the Developer role
#   ANTHROPIC_API_KEY  or the key of another model
#   INQUEST_SOURCE     the address of a git repository that holds inquest
# A fork's pipeline runs the fork's own CI file, so no rule here can keep them from it. Set the project's
# ci_allow_fork_pipelines_to_run_in_parent_project to false.
inquest:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
  variables:
    GIT_STRATEGY: none # inquest fetches the request itself, and checks none of it out
  resource_group: inquest-$CI_MERGE_REQUEST_IID
  cache:
    key: inquest-$CI_MERGE_REQUEST_IID
    paths: [.cache/inquest]
    when: always
  script:
    - work=$(mktemp -d)
    - git clone --quiet --depth 1 -- "$INQUEST_SOURCE" "$work/source"
    - go -C "$work/source" build -o "$work/inquest" ./cmd/inquest
    - git init --quiet /tmp/inquest-project && cd /tmp/inquest-project && git config remote.origin.url "$CI_PROJECT_URL"
    - XDG_CACHE_HOME="$CI_PROJECT_DIR/.cache" "$work/inquest" review "$CI_MERGE_REQUEST_PROJECT_URL/-/merge_requests/$CI_MERGE_REQUEST_IID" --post
