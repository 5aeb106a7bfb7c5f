# NOTE=hello deskhand run examples/steps.yaml --export steps.zip
label: Write a note in Mousepad
defaults: {target: desktop}
steps:
  - {action: exec, command: rm -f note.txt}
  - {action: launch_app, app: mousepad}
  - action: type
    text: {env: NOTE} # a secret: it stays out of the journal
  - {action: key, key: ctrl+shift+s}
  - {action: wait, until: {title: Save As}, durationMs: 10000}
  - {action: fill, element: {role: textbox, name: Name}, value: note.txt}
  - {action: key, key: enter}
  - {action: wait, until: {title: note.txt}, durationMs: 10000}
  - action: exec
    label: The file holds the note
    command: test "$(cat note.txt)" = "$NOTE"
    env: {NOTE: {env: NOTE}}
  - {action: close_window, window: note.txt}
