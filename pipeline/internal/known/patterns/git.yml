version: 1
issues:
  - id: git.not-a-repository
    severity: error
    match: 'fatal: not a git repository'
    cause: The checks run in a copy of the files that has no .git folder.
    hint: A test that needs a repository must make one, with git init in a temporary folder.
  - id: git.no-identity
    severity: error
    match: '(Author|Committer) identity unknown'
    cause: Git has no user name where the checks run.
    hint: In the test, commit with git -c user.name=Test -c user.email=test@example.com.
  - id: git.unknown-revision
    severity: error
    match: ['fatal: ambiguous argument ''(?P<name>[^'']+)'': unknown revision', 'error: src refspec (?P<name>\S+) does not match any']
    cause: The repository has no ${name}.
    hint: Make a commit first, and name the branch with git init -b, as the default name differs between machines.
  - id: git.foreign-owner
    severity: environment
    match: 'fatal: (?P<phrase>detected dubious ownership) in repository'
    cause: Git refuses a repository that belongs to another user.
    advice: Run Pullwright as that folder's owner, or change its owner.
