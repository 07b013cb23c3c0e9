# Runs `agent-handoff hook EVENT --host NAME` for a host that was started without Node on its PATH, as from a dock or a
# launcher. It needs nothing but the shell, and like every hook it exits 0.
launcher=agent-handoff
if [ "$1" = --plugin ]; then
  launcher=plugin
  shift
fi

noted=
record=${XDG_STATE_HOME:-$HOME/.local/state}/agent-handoff-kit/node.txt
[ -r "$record" ] && read -r noted <"$record"

found=
for node in "$HOME"/.nvm/versions/node/v[2-9][0-9].*/bin/node "$HOME/.local/share/fnm/aliases/default/bin/node" \
  "$HOME/.volta/bin/node" /usr/local/bin/node /opt/homebrew/bin/node "$noted"; do
  # The last one wins.
  [ -x "$node" ] && found=$node
done

if [ -n "$found" ]; then
  AGENT_HANDOFF_NODE_OFF_PATH=1 "$found" "${0%/*}/$launcher.cjs" "$@"
elif [ "$2" = start ]; then
  text="The agent-handoff hooks are off: node is not on the PATH that this agent was started with. Start it from a shell that has Node 20.19 or later."
  case $4 in
    opencode | pi) echo "$text" ;;
    copilot) echo "{\"additionalContext\":\"$text\"}" ;;
    cursor) echo "{\"additional_context\":\"$text\"}" ;;
    *) echo "{\"systemMessage\":\"$text\"}" ;;
  esac
fi
exit 0
