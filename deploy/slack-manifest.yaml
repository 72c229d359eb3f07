# Paste this at https://api.slack.com/apps: Create New App, From a manifest.
# docs/slack.md says what each scope is for, and how to use HTTP in place of Socket Mode.
display_information:
  name: Goalpost
  description: An AI employee whose goals are checked by a judge
features:
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: goalpost
    always_online: true
  # A workspace gives each command to one app. Any prefix that ends in "-" works
  # as well, such as /sales-goal.
  slash_commands:
    - command: /goal
      description: Start, steer, see or stop goals
      usage_hint: goal || criterion || criterion
      should_escape: true
    - command: /stop
      description: Stop all that is running here
    - command: /new
      description: Start a new conversation
    - command: /compact
      description: Replace the conversation so far with a summary
    - command: /sessions
      description: List, resume, fork or delete conversations
    - command: /usage
      description: Spend, cache rate and context
    - command: /agent
      description: List the agents, or switch to one
      usage_hint: "[id]"
    - command: /schedule
      description: Add, list, pause, run or delete schedules
      usage_hint: daily 09:00 request
      should_escape: true
    - command: /proactive
      description: Show or set where the agent speaks first
      usage_hint: "[here]"
    - command: /board
      description: Show the agents' blackboard
      usage_hint: "[number]"
oauth_config:
  scopes:
    bot:
      - channels:history
      - channels:read
      - chat:write
      - commands
      - files:read
      - files:write
      - groups:history
      - groups:read
      - im:history
      - im:read
      - im:write
      - mpim:history
      - mpim:read
      - users:read
settings:
  event_subscriptions:
    bot_events:
      - message.channels
      - message.groups
      - message.im
      - message.mpim
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
