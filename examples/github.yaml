# Store the secrets github-webhook and ci-token, deploy, and give GitHub the URL that the editor shows for `github`.
name: github
description: Routes GitHub's webhooks by kind. Pushes to main start a build, and new issues go to a chat room.
nodes:
  github: { type: webhook, verify: github, secret: secret://github-webhook, keepHeaders: [x-github-event] }
  kind:
    type: router
    code: |
      export default function (message) {
        const event = message.attributes['x-github-event'];
        const { ref, deleted, action } = message.json();
        if (event === 'push' && ref === 'refs/heads/main' && !deleted) return 0b01;
        return event === 'issues' && action === 'opened' ? 0b10 : 0;
      }
    bitNames: [push to main, new issue]
    routes: { "0b01": [commit], "0b10": [headline] }
  commit:
    type: map
    keepOthers: false
    set: { repository: body.repository.full_name, sha: body.after }
  build:
    type: http-request
    url: https://ci.example.com/builds
    auth: { type: bearer, token: secret://ci-token }
  headline:
    type: map
    keepOthers: false
    set: { text: "body.sender.login + ' opened: ' + body.issue.title" }
  chat: { type: http-request, url: https://chat.example.com/rooms/issues/messages }
edges:
  - { from: github, to: kind }
  - { from: kind, to: commit }
  - { from: commit, to: build }
  - { from: kind, to: headline }
  - { from: headline, to: chat }
tests:
  only a push to main starts a build, even if the build server is down at first:
    fetch:
      - { url: https://ci.example.com/builds, status: 503 }
      - { url: https://ci.example.com/builds, status: 201 }
    steps:
      - send: github
        attributes: { x-github-event: push }
        body: { ref: refs/heads/draft, after: 9b1d2c4, repository: { full_name: acme/shop } }
      - send: github
        attributes: { x-github-event: push }
        body: { ref: refs/heads/main, after: 6f1c0aa, repository: { full_name: acme/shop } }
    expect:
      requests:
        - { method: POST, body: { repository: acme/shop, sha: 6f1c0aa } }
        - { method: POST, body: { repository: acme/shop, sha: 6f1c0aa } }
  a new issue is announced, and a closed one is not:
    stubs: { chat: [] }
    steps:
      - send: github
        attributes: { x-github-event: issues }
        body: { action: opened, sender: { login: octocat }, issue: { title: The cart is empty } }
      - send: github
        attributes: { x-github-event: issues }
        body: { action: closed, sender: { login: octocat }, issue: { title: The cart is empty } }
    expect:
      received:
        chat: [{ body: { text: "octocat opened: The cart is empty" } }]
        build: []
