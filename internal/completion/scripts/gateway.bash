_gateway() {
  local word _
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    COMPREPLY+=("${word#*=}") # bash starts a new word after =
  done < <("${1/#\~/$HOME}" complete-line -- "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
}
complete -o default -F _gateway gateway
